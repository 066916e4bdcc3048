"""Results as LaTeX. Only formulas and fixed words go in, so no title or id can be taken for a command."""

from __future__ import annotations

from collections.abc import Sequence

from truncverify.bracket import Bracket
from truncverify.errors import InputError
from truncverify.reading.claim import ClaimText
from truncverify.reading.latex.printing import claim_latex
from truncverify.repairs import Repairs, Suggestion
from truncverify.result import Result, Verdict
from truncverify.result_text import one_line, status

MOST_ROWS = 60

Shown = Result | Sequence[Result] | Bracket | Repairs | Suggestion


def bracket_statement(bracket: Bracket) -> str:
    """What is known of the extreme, in the claim language with ``sup`` or ``inf`` as a function."""
    extreme = f"{bracket.kind}({one_line(bracket.expression)})"
    if bracket.status == "unbounded":
        return f"{extreme} == {'oo' if bracket.kind == 'sup' else '-oo'}"
    if bracket.status in ("undefined", "vacuous"):
        return extreme
    if bracket.closed_form_proved:
        return f"{extreme} == {bracket.closed_form}"
    return f"{bracket.lower_text} <= {extreme} <= {bracket.upper_text}"


def as_latex(value: Shown) -> str | None:
    """None where the plain text says it better: for an error, or for nothing."""
    try:
        rows = _rows(value)
    except InputError:
        return None
    return r"$\displaystyle \begin{array}{ll} " + r" \\ ".join(rows) + r" \end{array}$" if rows else None


def _rows(value: Shown) -> list[str]:
    match value:
        case Result(verdict=Verdict.ERROR):
            return []
        case Result():
            point = (claim_latex(ClaimText(f"{name} == {text}")) for name, text in (value.witness or {}).items())
            return [
                _row(status(value), value.claim.text),
                *[r"\text{at} & " + r",\ ".join(point)] * bool(value.witness),
            ]
        case Bracket():
            return [_row(value.status, ClaimText(bracket_statement(value), value.assume, integers=value.integers))]
        case Suggestion():
            return _rows(value.result)
        case Repairs():
            return _rows([value.result, *(each.result for each in value)])
    rows = [row for result in value[:MOST_ROWS] for row in _rows(result) or [r"\textbf{error} &"]]
    return rows + [rf"& \text{{and {len(value) - MOST_ROWS:,} more}}"] * (len(value) > MOST_ROWS)


def _row(words: str, text: ClaimText) -> str:
    return rf"\textbf{{{words}}} & \displaystyle {claim_latex(text)}"
