"""What callers pass, as text, tables and paths."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from truncverify.errors import InputError
from truncverify.reading.claim import Claim, ClaimText
from truncverify.reading.latex import from_latex

if TYPE_CHECKING:
    from sympy import Basic

    from truncverify.reading.from_sympy import SympyReader

FilePath = str | os.PathLike[str]
Formula: TypeAlias = "str | Basic"


def given_claim(
    statement: object, assumptions: Iterable[object], let: object, define: object, integers: object, latex: object
) -> Claim:
    if not isinstance(latex, bool):
        raise InputError("expected True or False; the LaTeX itself is the first argument", place="latex")
    if _is_sympy(statement) and (latex or (statement.is_Boolean and statement.is_Atom)):
        decided = f"SymPy has already made it {statement}; pass evaluate=False to the relation, or give it as text"
        raise InputError("expected text, since latex=True" if latex else decided, place="statement")
    formulas = _Formulas()
    text = ClaimText(
        formulas.text(statement, "statement"),
        tuple(formulas.text(item, "assumptions") for group in assumptions for item in as_items(group)),
        formulas.table(let, "let"),
        formulas.table(define, "define"),
        tuple(formulas.text(item, "integers") for item in as_items(integers)),
    )
    claim = Claim(formulas.with_assumptions_of_symbols(text))
    return from_latex(claim) if latex else claim


def claim_text(
    statement: object, assumptions: Iterable[object], let: object, define: object, integers: object, latex: object
) -> ClaimText:
    claim = given_claim(statement, assumptions, let, define, integers, latex)
    if claim.error:
        raise claim.error
    return claim.text


def _is_sympy(value: object) -> TypeGuard[Any]:
    """Whoever holds a SymPy expression has imported SymPy, so this never does."""
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Basic)


class _Formulas:
    def __init__(self) -> None:
        self._sympy: SympyReader | None = None
        self._typed: list[str] = []

    def text(self, value: object, name: str) -> str:
        if isinstance(value, bool):
            raise InputError("expected text, not bool; in SymPy, write Eq and Ne for == and !=", place=name)
        if not _is_sympy(value):
            self._typed.append(as_text(value, name))
            return self._typed[-1]
        from truncverify.reading.from_sympy import SympyReader

        self._sympy = self._sympy or SympyReader()
        return self._sympy.read(value, name)

    def table(self, table: object, name: str) -> dict[str, str]:
        if table is None:
            return {}
        if not isinstance(table, Mapping):
            raise InputError(f"expected a dict such as {{'y': 'x/2'}}, not {type(table).__name__}", place=name)
        # A number is read as it prints, so 0.1 is 1/10 here as it is in a claim.
        return {
            self.text(key, name): str(value) if _is_number(value) else self.text(value, name)
            for key, value in table.items()
        }

    def with_assumptions_of_symbols(self, text: ClaimText) -> ClaimText:
        return self._sympy.complete(text, self._typed) if self._sympy else text


def _is_number(value: object) -> bool:
    """As text, nan would pass for a variable."""
    return isinstance(value, Real) and not isinstance(value, bool) and not _is_sympy(value) and value == value


def as_items(value: object) -> list[Any]:
    """One item stands for a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def as_text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"expected text, not {type(value).__name__}", place=name)
    return str(value)


def as_texts(value: object, name: str) -> tuple[str, ...]:
    return tuple(as_text(item, name) for item in as_items(value))


def as_table(table: object, name: str) -> dict[str, str]:
    return _Formulas().table(table, name)


def as_path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in str(value):
        raise InputError(f"expected a path, not {value!r}", place=name)
    return Path(value)
