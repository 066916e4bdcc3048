"""The ``truncverify`` command as a process of its own, and ``python -m truncverify``."""

import os
import sys


def main() -> int:
    try:
        if sys.argv[1:2] in (["check"], ["verify"]):
            from truncverify.engine.process import DECIDE, start_early

            start_early(DECIDE)
        from truncverify import cli
    except KeyboardInterrupt:
        return 130
    return cli.main()


if __name__ == "__main__":
    # -m puts the current folder first, where a user's random.py would hide the real one.
    if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]
    sys.exit(main())
