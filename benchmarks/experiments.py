"""Runs the papers' experiments over many seeds: their CPU time, their slopes, and whether any outcome changes.

Run it with the Python in which truncverify is installed. It exits 1 unless every run is as expected.
"""

import argparse
import os
import statistics
import sys
import time
from fnmatch import fnmatchcase

from proofs_checks import experiments
from truncverify.solvers.findings import Rate


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="how many, from 0 (default: %(default)s)")
    parser.add_argument("--only", default="*", metavar="GLOB")
    parser.add_argument("--full", action="store_true")
    arguments = parser.parse_args()
    # As in a worker. NumPy reads this when an experiment first imports it.
    os.environ["OMP_NUM_THREADS"] = "1"
    chosen = [each for group in experiments().values() for each in group if fnmatchcase(each.id, arguments.only)]
    if not chosen or arguments.seeds < 1:
        parser.error("there is nothing to run")
    total, failures = 0.0, 0
    for experiment in chosen:
        experiment.load()
        results, times = [], []
        for seed in range(arguments.seeds):
            start = time.process_time()
            results.append(experiment.run(seed, full=arguments.full))
            times.append(time.process_time() - start)
        total += (seconds := statistics.median(times))
        good = sum(result.as_expected for result in results)
        failures += len(results) - good
        print(f"{experiment.id}: {good} of {len(results)} as expected, {seconds:.2f} s of CPU")
        for checks in zip(*(result.checks for result in results), strict=True):
            for findings in zip(*([check.finding, *check.controls.values()] for check in checks), strict=True):
                if isinstance(findings[0], Rate):
                    slopes = [rate.slope for rate in findings]
                    role = checks[0].title if findings[0] is checks[0].finding else "  control"
                    print(f"  {role}: slopes {min(slopes):z.2f} to {max(slopes):z.2f}")
        for seed, result in enumerate(results):
            if not result.as_expected:
                print(f"  seed {seed}: {result.trouble}")
        sys.stdout.flush()
    print(f"{total:.1f} s of CPU for one seed; {failures} runs were not as expected")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
