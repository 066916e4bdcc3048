"""An aim's margin at exact points, with the precision that its sign needs."""

from __future__ import annotations

from flint import arb

from truncverify.evaluate.precise import Evaluator, Undefined, Unknown, precisions
from truncverify.expression.graph import Expr
from truncverify.search.refutation.judge import Judge
from truncverify.search.refutation.line import INFINITE
from truncverify.search.refutation.margins import Aim
from truncverify.search.refutation.settling import Settled
from truncverify.search.refutation.work import Weight

_ACCURACY = 40
_NEAR_WALL = 1e-3


class Gauge:
    def __init__(self, judge: Judge, aim: Aim) -> None:
        self.judge, self.aim = judge, aim
        self._weight = Weight(aim.margin)
        # A parabola fits the square of a distance.
        self._heights = [h * h if aim.is_distance else h for h in (aim.margin, aim.relative)]
        self._limits = [Aim.at(condition) for condition in judge.region.unsolved]
        self._limits_weight = Weight(*(limit.margin for limit in self._limits))

    def _limit_values(self, settled: Settled, exprs: list[Expr]) -> list[arb]:
        precision = min(256 + settled.bits, self._limits_weight.most_bits(settled.bits))
        self.judge.budget.spend(self._limits_weight.at(precision))
        evaluator = Evaluator(settled.point, precision)
        try:
            return [evaluator.ball(expr) for expr in exprs]
        except (Undefined, Unknown):
            return [-INFINITE] * len(exprs)

    def shortfall(self, settled: Settled) -> arb:
        """How far a point is from meeting the assumptions that the ranges leave out. Zero if it meets them."""
        margins = self._limit_values(settled, [limit.margin for limit in self._limits]) if self._limits else []
        if not all(margin.is_finite() for margin in margins):
            return INFINITE
        return sum((margin * margin for margin in margins if margin < 0), arb(0)).mid()

    def wall(self, settled: Settled) -> Aim | None:
        """An assumption that the ranges leave out, and that this point only just meets or misses."""
        walls = (limit for limit in self._limits if not limit.is_distance)
        return next((limit for limit in walls if abs(self.clearance(limit, settled)) < _NEAR_WALL), None)

    def clearance(self, wall: Aim, settled: Settled) -> arb:
        return self._limit_values(settled, [wall.margin / wall.scale])[0]

    def height(self, settled: Settled, relative: bool) -> arb:
        """What a descent minimises: zero if the margin cannot be told from zero, and infinite if there is none.

        A point that breaks the aim is put before the judge.
        """
        aim, judge = self.aim, self.judge
        found = INFINITE
        for precision in precisions(160 + min(settled.bits, 1000), self._weight.most_bits(settled.bits)):
            judge.budget.spend(self._weight.at(precision))
            evaluator = Evaluator(settled.point, precision)
            try:
                margin = evaluator.ball(aim.margin)
                found = evaluator.ball(self._heights[relative]).mid() if margin < 0 or margin > 0 else arb(0)
                if margin.is_zero() or margin.rel_accuracy_bits() >= _ACCURACY:
                    break
            except Undefined:
                judge.test(settled)
                return INFINITE
            except Unknown:
                continue
        if found < 0 or (aim.breaks_at_zero and found.is_zero()):
            judge.test(settled)
        return found
