"""Recognising zero, which no amount of precision can do."""

from __future__ import annotations

from truncverify.algebra.conversion import Converter, positive_base_power
from truncverify.algebra.factoring import vanishes
from truncverify.algebra.ranges import Ranges, resolve_abs
from truncverify.algebra.signs import POSITIVE, Signs
from truncverify.algebra.terms import Term, Unsupported
from truncverify.expression.graph import Expr, walk


class _SignAware(Converter):
    """Uses the signs that hold whatever the variables are."""

    def __init__(self) -> None:
        super().__init__()
        self._ranges = Ranges({})

    def signs(self, term: Term) -> Signs:
        return self._ranges.of(term).signs

    def power(self, base: Term, power: Term) -> Term:
        return positive_base_power(base, power) if self.signs(base) == POSITIVE else super().power(base, power)

    def _convert(self, expr: Expr) -> Term:
        return resolve_abs(super()._convert(expr), self.signs)


def is_zero(expr: Expr) -> bool:
    """True only if the expression is zero wherever it is defined. False says nothing."""
    if any(part.op == "integral" for part in walk(expr)):
        return False
    try:
        return vanishes(_SignAware().term(expr))
    except Unsupported:
        return False
