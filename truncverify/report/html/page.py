"""Fills the templates and writes the page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from truncverify.errors import InputError
from truncverify.files import write_whole
from truncverify.reading.claim_file import ClaimFile
from truncverify.report.html.environment import environment
from truncverify.report.html.figures import figures
from truncverify.report.html.legend import legend
from truncverify.report.html.outline import outline
from truncverify.report.html.proofs import set_proofs
from truncverify.report.html.rerun import software
from truncverify.report.html.sheet import Sheet
from truncverify.report.html.standing import Entry, Outcome
from truncverify.result import Result

if TYPE_CHECKING:
    from truncverify.engine.options import Options
    from truncverify.solvers.experiment import ExperimentResult


def write_report(
    files: Sequence[ClaimFile],
    results: Sequence[Result],
    folder: Path,
    options: Options,
    unread: Sequence[InputError] = (),
    experiments: Mapping[Path, Sequence[ExperimentResult]] | None = None,
    command: str = "",
) -> Path:
    """Write ``folder/index.html``, whole or not at all.

    ``results`` may cover only some claims, but ``files`` must keep them all, or a result would be judged by a part of
    its statement. ``unread`` holds the errors of files that could not be read. ``experiments`` are by their paper's
    folder. ``command`` is the shell line that repeats the run.
    """
    path = folder / "index.html"
    write_whole(path, render(files, results, options, unread, experiments or {}, command))
    return path


def render(
    files: Sequence[ClaimFile],
    results: Sequence[Result],
    options: Options,
    unread: Sequence[InputError],
    experiments: Mapping[Path, Sequence[ExperimentResult]],
    command: str,
) -> str:
    parts = outline(files, results, experiments, incomplete=bool(unread))
    entries = [entry for part in parts for entry in part.entries]
    builtins_used: set[str] = set()
    sheets = {entry: Sheet(builtins_used, entry.claim.text) for entry in entries}
    proofs = {entry: entry.result.proof for entry in entries if entry.result is not None and entry.result.proof}
    proofs_as_html = set_proofs([(sheets[entry], steps) for entry, steps in proofs.items()])

    templates = environment(builtins_used)
    templates.globals.update(
        sheets=sheets, proofs=dict(zip(proofs, proofs_as_html, strict=True)), figures=figures(entries, options)
    )
    devices = sorted({result.device for result in results if result.device})
    ran = [result for group in experiments.values() for result in group]
    return templates.get_template("page.html").render(
        parts=parts,
        entries=entries,
        experiments=ran,
        unread=unread,
        file_count=len(files),
        **_needing_attention(entries),
        # Called at the foot of the page, when every formula has been set.
        legend=lambda: legend(builtins_used),
        options=options,
        devices=devices,
        command=command,
        software=software(),
        version=metadata.version("truncverify"),
    )


def _needing_attention(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {"errors": [], "surprises": [], "unproved": []}
    for entry in entries:
        if entry.result is None or entry.result.as_expected:
            continue
        kind = "errors" if entry.outcome is Outcome.ERROR else "surprises" if entry.surprising else "unproved"
        groups[kind].append(entry)
    return groups
