"""The list of notation, from the table of formulas."""

from __future__ import annotations

from typing import NamedTuple

from markupsafe import Markup

from truncverify.formulas import FORMULAS, QUANTITIES, Formula
from truncverify.report.html.notation import FUNCTION_SYMBOLS
from truncverify.report.html.sheet import Sheet

_UNFAMILIAR = {*FUNCTION_SYMBOLS, *QUANTITIES, "softplus", "loggamma", "polygamma"} - {"log2", "asin", "acos", "atan"}


class Meaning(NamedTuple):
    row: Formula
    formula: Markup
    """The symbol with its parameters, and its definition where that helps."""


def legend(builtins_used: set[str]) -> list[Meaning]:
    """The functions that were typeset, and those that their definitions use."""
    used = set(builtins_used)
    meanings: dict[str, Meaning] = {}
    while missing := used & _UNFAMILIAR - meanings.keys():
        row = FORMULAS[missing.pop()]
        text = f"{row.name}({', '.join(row.parameters)})"
        # Cases for infinite ends would bury a definition that the summary gives in a few words.
        if row.definition and "oo" not in row.definition:
            text += f" == ({row.definition})"
        meanings[row.name] = Meaning(row, Sheet(used).formula(text, display=True))
    return [meanings[name] for name in FORMULAS if name in meanings]
