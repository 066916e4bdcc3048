"""Which claims and experiments a run takes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from truncverify.api.values import FilePath, as_items, as_path
from truncverify.engine.options import Options
from truncverify.errors import InputError, suggestion
from truncverify.reading.claim import Claim

if TYPE_CHECKING:
    from truncverify.reading.claim_file import ClaimFile
    from truncverify.solvers.experiment import Experiment


def claim_paths(paths: Sequence[FilePath | Iterable[FilePath]]) -> list[Path]:
    if paths:
        return [as_path(path, "file") for group in paths for path in as_items(group)]
    from proofs_checks import FOLDERS

    return list(FOLDERS)


def paper_experiments() -> dict[Path, tuple[Experiment, ...]]:
    """The only source of experiments. They are code, so no file or folder that a user names can bring any."""
    from proofs_checks import experiments

    return experiments()


def select(
    files: Sequence[ClaimFile], patterns: Sequence[str], options: Options, *, papers: bool
) -> tuple[list[Claim], list[Experiment]]:
    """The claims, and with ``papers`` the experiments, whose id matches. Checking nothing must not pass for success."""
    claims = [claim for file in files for claim in file.claims]
    if not claims:
        raise InputError("there are no claims to check")
    experiments = [each for group in paper_experiments().values() for each in group] if papers else []
    ids = [*(claim.id for claim in claims), *(experiment.id for experiment in experiments)]
    chosen = set() if patterns else set(ids)
    for pattern in patterns:
        matches = {name for name in ids if name == pattern or fnmatchcase(name, pattern)}
        if not matches:
            raise InputError(f"no claim's id matches '{pattern}'{suggestion(pattern, ids)}", place="only")
        chosen |= matches
    experiments = [experiment for experiment in experiments if experiment.id in chosen]
    if options.full and not experiments:
        raise InputError("it applies to the papers' experiments, and this run has none", place="full")
    return [claim for claim in claims if claim.id in chosen], experiments
