"""The margin at one exact point, with digits that are certain."""

from __future__ import annotations

from contextlib import suppress
from decimal import Decimal, InvalidOperation

from flint import arb

from truncverify.evaluate.precise import Evaluator, Point, Undefined, Unknown, precisions
from truncverify.expression.graph import COMPARISONS, UNDEFINED, Expr, bit_size, walk
from truncverify.reading.claim import Problem
from truncverify.report.margins.section import Sample
from truncverify.search.refutation.margins import margin, without_derivatives, without_not
from truncverify.search.refutation.work import Weight

_FIRST_BITS, _CORRECT_BITS, _DIGITS = 64, 24, 7
_LARGEST_POWER = 10**12


class Meter:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # A statement such as ``f(x) < oo`` says only that something is defined, and not by how much.
        parts = walk(problem.statement, descend=lambda part: part.op in ("and", "or", "not"))
        compares = any(part.op in (*COMPARISONS, "is_integer") for part in parts)
        self._margin = margin(without_not(problem.statement)) if compares else UNDEFINED
        self._sides = problem.statement.args if problem.statement.op in COMPARISONS else ()
        self._weight = Weight(without_derivatives(problem.statement), *problem.assumptions)
        self.cost = self._weight.at(_FIRST_BITS)

    def admits(self, point: Point, only_on: str = "") -> bool:
        """Whether the assumptions certainly hold. ``only_on`` keeps those that involve no other variable."""
        wanted = [each for each in self.problem.assumptions if not only_on or each.free == {only_on}]
        with suppress(Undefined, Unknown):
            return all(map(Evaluator(point, 2 * _FIRST_BITS).holds, wanted))
        return False

    def sample(self, point: Point) -> Sample:
        size = max((bit_size(value.value) for value in point.values() if value.op == "number"), default=0)
        for bits in precisions(_FIRST_BITS, self._weight.most_bits(size)):
            with suppress(Unknown):
                return self._sample(Evaluator(point, bits))
        return Sample("unknown")

    def _sample(self, evaluator: Evaluator) -> Sample:
        try:
            admitted = all(map(evaluator.holds, self.problem.assumptions))
        except Undefined:
            admitted = False
        if not admitted:
            return Sample("excluded")
        try:
            holds = evaluator.holds(self.problem.statement)
        except Undefined:
            return Sample("undefined")
        try:
            height = _certain(evaluator, self._margin)
        except Undefined:
            # The margin can need a part that the statement never reaches.
            return Sample("holds" if holds else "fails")
        # The sides are no less accurate than their difference, which is all that a plot of both can show.
        sides = [_decimal(evaluator.ball(side)) for side in self._sides]
        return Sample("holds" if holds else "fails", height, (sides[0], sides[1]) if sides else None)


def _certain(evaluator: Evaluator, expr: Expr) -> Decimal:
    value = evaluator.ball(expr)
    if value.rel_accuracy_bits() >= _CORRECT_BITS:
        return _decimal(value)
    if evaluator.sign(expr) == 0:
        return Decimal(0)
    raise Unknown("too few digits are certain")


def _decimal(value: arb) -> Decimal:
    """Unlike a float, it neither overflows at 1e309 nor turns 1e-400 into zero."""
    with suppress(InvalidOperation):
        if abs((decimal := Decimal(value.mid().str(_DIGITS, radius=False))).adjusted()) < _LARGEST_POWER:
            return decimal
    raise Unknown("the value is beyond any axis")
