"""Trains the networks of D.2 and D.3 with the standard loss, the listing's and ours, and writes a report."""

import argparse
import logging
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from proofs_checks.truncated_samples.networks import page, setups
from truncverify.api.outputs import output_folder
from truncverify.errors import InputError
from truncverify.solvers.experiment import ExperimentResult
from truncverify.solvers.findings import Table

FEWEST_SEEDS, LARGEST_SEED = 5, 10**9
NAMES = [topic.id for topic in page.TOPICS]


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="nox -s networks --", description=__doc__)
    parser.add_argument("--cifar10", type=Path, metavar="FOLDER", help="use CIFAR-10 and Table 1, not the digits")
    parser.add_argument("--only", choices=NAMES, help="run one experiment")
    parser.add_argument("--seeds", type=int, default=10, metavar="N", help="how many, 5 or more (default: 10)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the first one (default: 0)")
    parser.add_argument("--epochs", type=int, metavar="N", help="train for this many, to try a set-up")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--report", default="reports/networks", metavar="DIR", help="default: %(default)s")
    options = parser.parse_args(arguments)
    for name, least in ("seeds", FEWEST_SEEDS), ("seed", 0), ("epochs", 1):
        if (value := getattr(options, name)) is not None and not least <= value <= LARGEST_SEED:
            parser.error(f"--{name} must be from {least} to {LARGEST_SEED:,}, not {value}")
    if options.device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch finds no CUDA device; use --device cpu")
    return options


def choose_setup(options: argparse.Namespace) -> setups.Setup:
    device = torch.device(options.device)
    setup = setups.cifar10(options.cifar10, device) if options.cifar10 else setups.digits(device)
    if options.epochs is None:
        return setup
    rotation, classification = (replace(each, epochs=options.epochs) for each in (setup.rotation, setup.classification))
    return replace(setup, rotation=rotation, classification=classification)


def show(result: ExperimentResult) -> None:
    print(f"\n{result.experiment.title}: {result.outcome}")
    for table in (part for part in result.parts if isinstance(part, Table)):
        print(f"\n{table.title}")
        for row in table.columns, *table.rows:
            print("  ".join(f"{cell:>{max(12, len(name))}}" for cell, name in zip(row, table.columns, strict=True)))
    print("", *(f"{check.outcome}: {check.title}" for check in result.checks), sep="\n")


def main(arguments: Sequence[str]) -> int:
    """The status is 0 whatever the experiments show."""
    options = parse(arguments)
    try:
        setup, folder = choose_setup(options), output_folder(options.report, "report")
    except InputError as error:
        print(f"networks: {error}", file=sys.stderr)
        return 2
    assert folder is not None
    if options.cifar10 is None:
        # These networks are too small to gain from threads, and so the figures do not depend on the cores.
        torch.set_num_threads(1)
    results, command = [], shlex.join(["nox", "-s", "networks", *(["--", *arguments] if arguments else [])])
    for name in [options.only] if options.only else NAMES:
        results.append(page.run(name, setup, range(options.seed, options.seed + options.seeds)))
        show(results[-1])
        # After each, since the next may take hours.
        print(f"\nReport: {page.write_page(results, folder, options.seed, command)}", flush=True)
    return 0


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
