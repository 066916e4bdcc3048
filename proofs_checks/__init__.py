"""The two papers: one folder per paper, with a claim file per section and a package of experiments."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from truncverify.solvers.experiment import Experiment

FOLDERS = (Path(__file__).parent / "truncated_samples", Path(__file__).parent / "truncated_losses")


def experiments() -> dict[Path, tuple[Experiment, ...]]:
    """By the paper's folder."""
    return {folder: import_module(f"{__name__}.{folder.name}.experiments").EXPERIMENTS for folder in FOLDERS}
