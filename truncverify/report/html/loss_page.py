"""The page for one truncation function."""

from __future__ import annotations

from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from truncverify.assessment import MEANINGS, Assessment
from truncverify.files import write_whole
from truncverify.reading.claim import ClaimText
from truncverify.report.html.environment import environment
from truncverify.report.html.legend import legend
from truncverify.report.html.proofs import set_proofs
from truncverify.report.html.sheet import Sheet
from truncverify.report.html.standing import Entry

if TYPE_CHECKING:
    from truncverify.engine.options import Options


def write_loss_report(assessment: Assessment, folder: Path, options: Options) -> Path:
    """Write ``folder/index.html``, whole or not at all."""
    builtins_used: set[str] = set()
    entries = {name: Entry(result.claim, result, f"claim-{name}") for name, result in assessment.results.items()}
    sheets = {entry: Sheet(builtins_used, entry.claim.text) for entry in entries.values()}
    steps = {entry: entry.result.proof for entry in entries.values() if entry.result is not None and entry.result.proof}
    text = ClaimText("phi(x, alpha) >= 0", define={"phi(x, alpha)": assessment.expression})
    sheet = Sheet(builtins_used, text)
    proofs = set_proofs(
        [
            *((sheets[entry], proof) for entry, proof in steps.items()),
            *((sheet, bracket.proof) for bracket in assessment.constants.values()),
        ]
    )
    templates = environment(builtins_used)
    templates.globals.update(sheets=sheets, proofs=dict(zip(steps, proofs, strict=False)))
    html = templates.get_template("loss.html").render(
        loss=assessment,
        sheet=sheet,
        entries=entries,
        meanings=MEANINGS,
        bounds=dict(zip(assessment.constants, proofs[len(steps) :], strict=True)),
        # Called at the foot of the page, when every formula has been set.
        legend=lambda: legend(builtins_used),
        options=options,
        version=metadata.version("truncverify"),
    )
    write_whole(folder / "index.html", html)
    return folder / "index.html"
