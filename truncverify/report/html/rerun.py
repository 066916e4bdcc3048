"""What a reader needs in order to repeat the run."""

from __future__ import annotations

import platform
import shlex
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from truncverify.engine.options import Options
from truncverify.reading.claim_file import ClaimFile
from truncverify.report.html.standing import Entry

if TYPE_CHECKING:
    from truncverify.solvers.experiment import ExperimentResult

_CATALOGUE = Path(__file__).resolve().parents[3] / "proofs_checks"
_LIBRARIES = ("python-flint", "numpy", "scipy", "llvmlite", "hypothesis")
_MOST_NAMED = 12


class Rerun(NamedTuple):
    command: str
    needs_files: bool
    runs_more: bool
    """Whether the command also checks claims that this run left out."""
    software: str


def rerun(
    files: Sequence[ClaimFile],
    entries: Sequence[Entry],
    experiments: Sequence[ExperimentResult],
    options: Options,
    devices: Sequence[str],
) -> Rerun:
    own = not all(file.path.resolve().is_relative_to(_CATALOGUE) for file in files)
    words = ["truncverify", "verify", *(_shown_paths([file.path for file in files]) if own else [])]
    ran = [entry.claim.id for entry in entries if entry.result is not None] + [each.id for each in experiments]
    partial = any(entry.result is None for entry in entries)
    named = partial and len(ran) <= _MOST_NAMED
    words += [f"--only={name}" for name in ran if named]
    words += ["--seed", str(options.seed), "--device", devices[-1] if devices else options.device]
    words += ["--timeout", f"{options.timeout:g}"]
    words += ["--memory", f"{options.memory:g}"] * (options.memory != Options.memory)
    words += ["--samples", str(options.samples)] * bool(options.samples) + ["--full"] * options.full
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)
    software = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, with {versions}"
    return Rerun(shlex.join([*words, "--report", "out"]), own, partial and not named, software)


def _shown_paths(paths: Sequence[Path]) -> list[str]:
    """The page gets sent to others, so it does not say where on this machine the files are."""
    whole = [path.resolve() for path in paths]
    base = next((up for up in (Path.cwd(), *whole[0].parents) if all(p.is_relative_to(up) for p in whole)), None)
    if base is not None and len(base.parts) == 1:
        base = None
    shown = (path.relative_to(base).as_posix() if base else path.name for path in whole)
    return [f"./{text}" if text.startswith("-") else text for text in shown]
