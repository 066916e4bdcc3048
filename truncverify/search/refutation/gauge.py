"""An aim's margin at exact points, with the precision that its sign needs."""

from __future__ import annotations

from flint import arb

from truncverify.evaluate.precise import Evaluator, Undefined, Unknown, precisions
from truncverify.search.refutation.judge import Judge
from truncverify.search.refutation.line import INFINITE
from truncverify.search.refutation.margins import Aim
from truncverify.search.refutation.settling import Settled
from truncverify.search.refutation.work import Weight

_ACCURACY = 40


class Gauge:
    def __init__(self, judge: Judge, aim: Aim) -> None:
        self.judge, self.aim = judge, aim
        self._weight = Weight(aim.margin)
        # A parabola fits the square of a distance.
        self._heights = [h * h if aim.is_distance else h for h in (aim.margin, aim.margin / aim.scale)]
        self._limits = [Aim.at(condition) for condition in judge.region.unsolved]
        self._limits_weight = Weight(*(limit.margin for limit in self._limits))

    def shortfall(self, settled: Settled) -> arb:
        """How far a point is from meeting the assumptions that the ranges leave out. Zero if it meets them."""
        total = arb(0)
        if self._limits:
            precision = min(192 + 2 * settled.bits, self._limits_weight.most_bits(settled.bits))
            self.judge.budget.spend(self._limits_weight.at(precision))
            evaluator = Evaluator(settled.point, precision)
            try:
                for limit in self._limits:
                    margin = evaluator.ball(limit.margin)
                    if margin < 0:
                        total += margin * margin
            except (Undefined, Unknown):
                return INFINITE
        return total.mid()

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
