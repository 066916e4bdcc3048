"""Runs the two experiments, and writes them on a page beside the claims and experiments about the listings."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import truncverify as tv
from proofs_checks.truncated_samples.networks import classes, rotation
from proofs_checks.truncated_samples.networks.setups import Setup
from truncverify.engine.options import Options
from truncverify.reading.claim_file import PaperResult, read_claim_files
from truncverify.report.html import write_report
from truncverify.solvers.experiment import Experiment, ExperimentResult

PAPER = Path(__file__).parents[1]
TOPICS = (
    PaperResult(
        "rotation", "Rotation prediction", "A network learns angles from labels cut to an interval.", "Appendix D.2"
    ),
    PaperResult("classes", "Class truncation", "A network learns two classes, one of them cut short.", "Appendix D.3"),
)
_MODULES = {"rotation": rotation, "classes": classes}
_LIMITS = (
    "The appendix gives no architecture, noise scale, values of `C` or results, so this reproduces none of the paper's "
    "numbers. The settings were not tuned for each loss. The intervals cover the seeds, not the choice of test images. "
    "A difference is clear if its 95% interval, shared among the levels, leaves out 0."
)


def run(name: str, setup: Setup, seeds: Sequence[int]) -> ExperimentResult:
    topic, module = next(topic for topic in TOPICS if topic.id == name), _MODULES[name]
    about = Experiment(
        id=f"ts-net-{name}",
        title=f"{topic.title} on {setup.name}",
        result=name,
        prediction="ours",
        shows=(
            "Whether the listing's loss and the exact one beat the standard loss on test images that were not cut. "
            "Each has its own check, and the worst gives the outcome."
        ),
        limits=_LIMITS,
        code=f"{module.__name__}:experiment",
    )
    start = time.perf_counter()
    parts = tuple(module.experiment(setup, seeds))
    return ExperimentResult(about, parts, seconds=time.perf_counter() - start)


def write_page(networks: Sequence[ExperimentResult], folder: Path, seed: int, command: str) -> Path:
    (file,) = read_claim_files([PAPER / "e_listings.toml"])
    results = tv.verify(only=[*(claim.id for claim in file.claims), "ts-exp-listing?"], seed=seed, jobs=1)
    assert file.paper is not None
    experiments = [*networks, *results.experiments]
    shown = {each.experiment.result for each in experiments}
    topics = tuple(topic for topic in (*TOPICS, *file.paper.results) if topic.id in shown)
    file = replace(file, paper=replace(file.paper, results=topics))
    return write_report([file], results, folder, Options(seed=seed), experiments={PAPER: experiments}, command=command)
