"""Times batches beside the peers on the same cores, checks that the values agree, and prints ratios.

It exits 1 if values disagree or a target is missed.
"""

import argparse
import os
import platform
from fnmatch import fnmatchcase
from importlib.metadata import version

from truncverify.cores import usable_threads

# JAX would otherwise take most of a card's memory, and numexpr at most 8 cores.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
for setting in ("NUMEXPR_MAX_THREADS", "NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[setting] = str(usable_threads())

ON_CPU = ("first", "small", "variance", "search", "arrays", "sizes")


def main() -> int:
    parser = argparse.ArgumentParser(prog="nox -s bench --", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(ON_CPU)} (the default: all), or gpu")
    parser.add_argument("--only", action="append", metavar="GLOB", help="the cases whose name matches; repeatable")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*ON_CPU, "gpu"}:
        parser.error(f"there is no part '{unknown.pop()}'")
    if "gpu" not in arguments.parts:
        os.environ["JAX_PLATFORMS"] = "cpu"
    elif len(arguments.parts) > 1:
        parser.error("gpu runs alone, since JAX uses one device")

    import measuring
    import on_cpu
    import on_gpu
    from cases import CASES
    from llvmlite.binding import get_host_cpu_name

    cases = [case for case in CASES if any(fnmatchcase(case.name, glob) for glob in arguments.only or "*")]
    if not cases:
        parser.error("no case matches")
    libraries = ("numpy", "scipy", "llvmlite", "jax", "numexpr", "numba", "mpmath")
    print(f"{usable_threads()} cores of {get_host_cpu_name()}, Python {platform.python_version()}", end=", ")
    print(", ".join(f"{name} {version(name)}" for name in libraries))
    for name in arguments.parts or ON_CPU:
        part = getattr(on_gpu if name == "gpu" else on_cpu, name)
        print(f"\n{part.__doc__}")
        part(cases)
    print(f"\nTargets missed: {len(measuring.missed)}")
    return bool(measuring.missed)


raise SystemExit(main())
