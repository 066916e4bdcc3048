"""Wall time and peak memory of the whole catalogue, and the time of one claim by each way in.

Run it with the Python in which truncverify is installed. It exits 1 if a run fails or a target is missed.
"""

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import truncverify as tv

ROOT = Path(__file__).parents[1]
BUDGET_SECONDS, BUDGET_GIGABYTES = 120, 2
COMMAND = [sys.executable, "-m", "truncverify"]
FALSE_CLAIM = ("log(1 + x) >= x - x**2", "x >= -0.7")
TRUE_CLAIM = ("log(1 + x) <= x", "x > -1")
EASY_SECONDS, MOST_GROWTH = 0.5, 11
CATALOGUE_CLAIM = "tl-prop1-log"
REPEATS = 5


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    gigabytes: float


def measure(command: list[str], status: int = 0) -> Cost:
    """Memory is the peak of the resident sizes summed over the process tree, sampled 20 times a second."""
    peak, cpu, start = 0, {}, time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        root = psutil.Popen(command, cwd=ROOT, stdout=log, stderr=log)
        while root.poll() is None:
            with suppress(psutil.Error):
                tree = [root, *root.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in tree))
                cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in tree}
            time.sleep(0.05)
        if root.returncode != status:
            log.seek(0)
            sys.exit(f"{log.read()[-3000:]}\n{' '.join(command)} gave exit status {root.returncode}")
    return Cost(time.perf_counter() - start, sum(cpu.values()), peak / 1e9)


def median_seconds(action) -> float:
    """After one call to warm up."""
    action()
    return statistics.median(timeit.repeat(action, number=1, repeat=REPEATS))


def process(command: list[str], status: int = 0):
    def action():
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        if done.returncode != status:
            sys.exit(f"{done.stderr}\n{' '.join(command)} gave exit status {done.returncode}")

    return action


def meets(value: float, target: float, what: str) -> bool:
    print(f"{what}: {value:.3g} (target {target:g}: {'met' if value <= target else 'MISSED'})")
    return value <= target


def easy_claims() -> list[bool]:
    return [
        meets(
            median_seconds(process([*COMMAND, "check", statement, "-a", assumption, "--no-cache"], status)),
            EASY_SECONDS,
            f"seconds for the whole process of truncverify check '{statement}'",
        )
        for status, (statement, assumption) in enumerate([TRUE_CLAIM, FALSE_CLAIM])
    ]


def one_claim(report: str) -> None:
    only = ["--only", CATALOGUE_CLAIM, "--no-cache", "--report", report]
    ways = {
        "a false claim, tv.check with a warm worker": lambda: tv.check(*FALSE_CLAIM, cache=False),
        "a true claim, tv.check with a warm worker": lambda: tv.check(*TRUE_CLAIM, cache=False),
        "Proposition 1, tv.verify with a warm worker": lambda: tv.verify(only=CATALOGUE_CLAIM, cache=False),
        "Proposition 1, truncverify verify --report": process([*COMMAND, "verify", *only]),
    }
    if nox := shutil.which("nox", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])):
        ways["Proposition 1, nox -s verify"] = process([nox, "-s", "verify", "--", *only])
    else:
        print("nox is not installed, so it is not timed")
    for name, action in ways.items():
        print(f"{name}: {median_seconds(action):.3f} s")


def many_claims(folder: Path, options: list[str]) -> bool:
    seconds = []
    for count in (300, 3000):
        path = folder / f"{count}.toml"
        path.write_text("".join(f'[[claim]]\nstatement = "x**2 > {n}"\nexpect = "false"\n' for n in range(count)))
        cost = measure([*COMMAND, "verify", str(path), *options])
        print(f"{count:,} easy claims: {cost.seconds:.1f} s ({cost.cpu_seconds:.1f} s of CPU), {cost.gigabytes:.2f} GB")
        seconds.append(cost.seconds)
    return meets(seconds[1] / seconds[0], MOST_GROWTH, "time of 3,000 claims over that of 300")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", default="2", help="worker processes (default: 2, as in the budget)")
    parser.add_argument("--skip", action="append", default=[], choices=["catalogue", "one", "many"])
    arguments = parser.parse_args()
    options = ["--no-cache", "--jobs", arguments.jobs]
    print(f"{platform.platform()}, Python {platform.python_version()}, load {psutil.getloadavg()[0]:.1f}")
    met = []
    with tempfile.TemporaryDirectory() as folder:
        if "one" not in arguments.skip:
            met += easy_claims()
            one_claim(folder)
        if "many" not in arguments.skip:
            met.append(many_claims(Path(folder), options))
        if "catalogue" not in arguments.skip:
            cost = measure([*COMMAND, "verify", "--report", folder, *options])
            met.append(meets(cost.seconds, BUDGET_SECONDS, f"catalogue, seconds ({cost.cpu_seconds:.1f} of CPU)"))
            met.append(meets(cost.gigabytes, BUDGET_GIGABYTES, "catalogue, gigabytes"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
