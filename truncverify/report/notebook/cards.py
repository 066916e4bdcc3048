"""Results as pieces of HTML that need nothing from the page around them, and change nothing on it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from truncverify.bracket import Bracket
from truncverify.repairs import Repairs, Suggestion
from truncverify.report.html.environment import environment
from truncverify.report.html.legend import legend
from truncverify.report.html.proofs import set_proofs
from truncverify.report.html.sheet import Sheet
from truncverify.report.html.standing import Entry
from truncverify.report.notebook.formulas import MOST_ROWS, Shown, bracket_statement
from truncverify.result import ProofStep, Result
from truncverify.result_text import brief

_BYTES_FOR_PROOFS = 200_000


def as_html(value: Shown) -> str:
    match value:
        case Result():
            return card("result", str(value), [value])
        case Suggestion():
            return as_html(value.result)
        case Repairs():
            return card("repairs", str(value), [value.result, *(each.result for each in value)], repairs=value)
        case Bracket():
            return card("bracket", str(value), proof=value.proof, bracket=value, statement=bracket_statement(value))
    kept = sorted(sorted(range(len(value)), key=lambda index: value[index].as_expected)[:MOST_ROWS])
    shown, left_out = [value[index] for index in kept], len(value) - len(kept)
    lines = [f"{result.id}: {brief(result)}" for result in shown] + [f"and {left_out:,} more"] * bool(left_out)
    every = [Entry(result.claim, result, "") for result in value]
    return card("results", "\n".join(lines), shown, every=every, experiments=getattr(value, "experiments", ()))


def card(
    kind: str, plain: str, results: Sequence[Result] = (), proof: Sequence[ProofStep] = (), **names: object
) -> str:
    """``plain`` is shown by a viewer that strips styles and MathML. ``proof`` is one that belongs to no result."""
    builtins_used: set[str] = set()
    entries = [Entry(result.claim, result, "") for result in results]
    sheets, blank = {entry: Sheet(builtins_used, entry.claim.text) for entry in entries}, Sheet(builtins_used)
    steps = {entry: result.proof for entry, result in zip(entries, results, strict=True) if result.proof}
    *proofs, own_proof = set_proofs(
        [*((sheets[entry], steps[entry]) for entry in steps), (blank, proof)], _BYTES_FOR_PROOFS
    )
    templates = environment(builtins_used)
    templates.globals.update(sheets=sheets, proofs=dict(zip(steps, proofs, strict=True)))
    return templates.get_template("notebook.html").render(
        names,
        kind=kind,
        plain=plain,
        entries=entries,
        sheet=blank,
        proof=own_proof,
        legend=partial(legend, builtins_used),
    )
