"""Fills the templates and writes the page."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib import metadata, resources
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from truncverify.errors import InputError
from truncverify.files import write_whole
from truncverify.reading.claim_file import ClaimFile
from truncverify.report.html.legend import legend
from truncverify.report.html.outline import outline
from truncverify.report.html.plot import plots
from truncverify.report.html.proofs import lines, set_proofs
from truncverify.report.html.sheet import Sheet, code
from truncverify.report.html.standing import OURS, Entry, Outcome, tally
from truncverify.result import Result
from truncverify.result_text import counted

if TYPE_CHECKING:
    from truncverify.engine.options import Options
    from truncverify.solvers.experiment import ExperimentResult

_PACKAGE = "truncverify.report.html"


def write_report(
    files: Sequence[ClaimFile],
    results: Sequence[Result],
    folder: Path,
    options: Options,
    unread: Sequence[InputError] = (),
    experiments: Mapping[Path, Sequence[ExperimentResult]] | None = None,
) -> Path:
    """Write ``folder/index.html``, whole or not at all.

    ``results`` may cover only some claims, but ``files`` must keep them all, or a result would be judged by a part of
    its statement. ``unread`` holds the errors of files that could not be read. ``experiments`` are by their paper's
    folder.
    """
    path = folder / "index.html"
    write_whole(path, render(files, results, options, unread, experiments or {}))
    return path


def render(
    files: Sequence[ClaimFile],
    results: Sequence[Result],
    options: Options,
    unread: Sequence[InputError],
    experiments: Mapping[Path, Sequence[ExperimentResult]],
) -> str:
    parts = outline(files, results, experiments, incomplete=bool(unread))
    entries = [entry for part in parts for entry in part.entries]
    builtins_used: set[str] = set()
    sheets = {entry: Sheet(builtins_used, entry.claim.text) for entry in entries}
    proofs = {entry: entry.result.proof for entry in entries if entry.result is not None and entry.result.proof}
    proofs_as_html = set_proofs([(sheets[entry], steps) for entry, steps in proofs.items()])

    environment = Environment(
        loader=PackageLoader(_PACKAGE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(prose=Sheet(builtins_used).prose, code=code, tally=tally, lines=lines, counted=counted)
    environment.globals.update(
        sheets=sheets, proofs=dict(zip(proofs, proofs_as_html, strict=True)), Outcome=Outcome, OURS=OURS, plots=plots
    )
    return environment.get_template("page.html").render(
        parts=parts,
        entries=entries,
        experiments=[result for group in experiments.values() for result in group],
        unread=unread,
        file_count=len(files),
        **_needing_attention(entries),
        # Called at the foot of the page, when every formula has been set.
        legend=lambda: legend(builtins_used),
        options=options,
        devices=sorted({result.device for result in results if result.device}),
        version=metadata.version("truncverify"),
        font=b64encode(resources.files(_PACKAGE).joinpath("font", "math.woff2").read_bytes()).decode(),
    )


def _needing_attention(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {"errors": [], "surprises": [], "unproved": []}
    for entry in entries:
        if entry.result is None or entry.result.as_expected:
            continue
        kind = "errors" if entry.outcome is Outcome.ERROR else "surprises" if entry.surprising else "unproved"
        groups[kind].append(entry)
    return groups
