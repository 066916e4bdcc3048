"""``python -m truncverify``."""

import os
import sys

if __name__ == "__main__":
    # -m puts the current folder first, where a user's random.py would hide the real one.
    if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]

    from truncverify.cli import main

    sys.exit(main())
