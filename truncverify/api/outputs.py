"""Writes a run's report and certificates."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from truncverify.api.selection import paper_experiments
from truncverify.api.values import FilePath, as_path
from truncverify.engine.run import Run
from truncverify.errors import InputError

if TYPE_CHECKING:
    from truncverify.reading.claim_file import ClaimFile


class Given(NamedTuple):
    """What the user asked for. No path means the papers."""

    paths: Sequence[Path]
    only: Sequence[str]


def output_folder(path: FilePath | None, content: str) -> Path | None:
    """Make the folder and try writing in it, so that a long run does not end with nowhere to put its output."""
    if path is None:
        return None
    from tempfile import TemporaryFile

    folder = as_path(path, content)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(folder, content, error) from None
    return folder


def save_report(
    files: Sequence[ClaimFile], run: Run, folder: Path, given: Given, unread: Sequence[InputError] = ()
) -> Path:
    """``files`` keep the claims that were not selected, or a paper's result would be judged by a part of it."""
    from truncverify.report.html import write_report
    from truncverify.report.html.rerun import verify_command

    ran = run.experiment_results
    papers = paper_experiments() if ran else {}
    experiments = {paper: [each for each in ran if each.experiment in group] for paper, group in papers.items()}
    command = verify_command(*given, run.options, on_gpu=any(result.device == "gpu" for result in run.results))
    try:
        return write_report(files, run.results, folder, run.options, unread, experiments, command)
    except OSError as error:
        raise _unwritable(folder, "report", error) from None


def save_certificates(files: Sequence[ClaimFile], run: Run, folder: Path | None) -> list[InputError]:
    """Bring the folder up to date for the claims that have finished. Returns what could not be done."""
    if folder is None:
        return []
    from truncverify.report.certificates import write_certificates

    # Of two claims with one id, the second is an error and must not remove the first one's certificate.
    current = dict.fromkeys(claim.id for index, claim in enumerate(run.claims) if index in run.outcomes)
    current |= {result.id: result.certificate for result in run.results if result.certificate}
    ids = [*current, *(claim.id for file in files for claim in file.claims)]
    return write_certificates(current, ids, folder)


def _unwritable(folder: Path, content: str, error: OSError) -> InputError:
    cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
    return InputError(f"cannot write the {content} here: {cause}", place=str(folder))
