"""Hunts for wrong verdicts. Each finding is a line of JSON on standard output, and the exit status is then 1."""

import argparse
import faulthandler
import gc
import json
import multiprocessing
import os
import pkgutil
import resource
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from claims import from_files
from trials import HAS_Z3, Fuzzer, load_libraries

from truncverify.checker.rules import RULES

_BATCH, _BATCH_SECONDS, _MOST_BYTES = 50, 120, 4 << 30


def run_batch(fuzzer: Fuzzer, seeds: range) -> tuple[Counter, Counter]:
    """In a process of its own, which a native call that never returns can only end."""
    resource.setrlimit(resource.RLIMIT_CPU, (_BATCH_SECONDS, _BATCH_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
    faulthandler.enable()
    for seed in seeds:
        _current.value = seed
        fuzzer.trial(seed)
        fuzzer.counts["findings"] += len(fuzzer.findings)
        while fuzzer.findings:
            print(json.dumps(fuzzer.findings.pop(0)), flush=True)
    return fuzzer.counts, fuzzer.rules


_current = multiprocessing.RawValue("q")


def main() -> int:
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    add, files = parser.add_argument, sorted((Path(__file__).parents[1] / "claims").glob("*.toml"))
    add("files", nargs="*", type=Path, default=files, help="true claims to mutate, besides the generated ones")
    add("--minutes", type=float, default=1, help="of CPU; the last batch of 50 seeds is finished (default: 1)")
    add("--seed", type=int, default=0, help="the first seed (default: 0)")
    add("--judge", type=pkgutil.resolve_name, default="judge:status", metavar="MODULE:FUNCTION")
    arguments = parser.parse_args()
    if not HAS_Z3:
        print("z3-solver is NOT INSTALLED, so polynomial claims get the judge alone", file=sys.stderr)
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    load_libraries()
    gc.freeze()
    gc.set_threshold(100_000, 50, 100)
    fuzzer = Fuzzer(arguments.judge, known=list(from_files(arguments.files)))
    counts, rules, seed, seconds = Counter(), Counter(), arguments.seed, 0.0
    while seconds < 60 * arguments.minutes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
            try:
                more_counts, more_rules = child.submit(run_batch, fuzzer, range(seed, seed + _BATCH)).result()
                counts, rules = counts + more_counts, rules + more_rules
            except BrokenProcessPool:
                counts["findings"] += 1
                print(json.dumps({"seed": _current.value, "finding": "the process crashed or hung"}), flush=True)
        seed, seconds = _current.value + 1, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        totals = ", ".join(f"{counts[name]:,} {name}" for name in sorted({*counts, "findings"}))
        print(f"{seconds:.0f} s of CPU, seeds {arguments.seed} to {seed - 1}: {totals}", file=sys.stderr, flush=True)
    print("accepted certificates by rule:", ", ".join(f"{name} {rules[name]:,}" for name in RULES), file=sys.stderr)
    return int(counts["findings"] > 0)


if __name__ == "__main__":
    sys.exit(main())
