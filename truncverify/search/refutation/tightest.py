"""The smallest margin seen so far, confirmed in ball arithmetic."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb

from truncverify.evaluate.precise import Undefined, Unknown, enclose
from truncverify.expression.graph import conjuncts
from truncverify.search.refutation.judge import Judge, point_text
from truncverify.search.refutation.margins import Aim
from truncverify.search.refutation.settling import Settled

_BITS = 20
_LEAST_LOGARITHM = -1e6
# Far in a tail both sides vanish, and a margin such as 1e-1000000 tells a reader nothing.
_LEAST_REPORTED = arb(10) ** -300


class Tightest:
    def __init__(self, judge: Judge, aims: Sequence[Aim]) -> None:
        self._judge, self._aims = judge, aims
        self._is_identity = any(part.op == "eq" for part in conjuncts(judge.region.problem.statement))
        self._best: tuple[arb, Settled] | None = None

    def slack(self, settled: Settled) -> float | None:
        """Test a point. Returns the logarithm of its margin, or None if it is not admissible."""
        judge = self._judge
        judge.test(settled)
        if judge.examine(settled).status != "holds":
            return _LEAST_LOGARITHM if judge.admits(settled) else None
        if self._is_identity:
            self._best = self._best or (arb(0), settled)
            return _LEAST_LOGARITHM
        judge.budget.charge(judge.weight.nodes)
        most_bits = judge.weight.most_bits(settled.bits)
        try:
            margin = min(enclose(aim.margin, settled.point, _BITS, most_bits).mid() for aim in self._aims)
        except (Undefined, Unknown):
            return _LEAST_LOGARITHM
        if (margin.is_zero() or margin > _LEAST_REPORTED) and (self._best is None or margin < self._best[0]):
            self._best = margin, settled
        return max(_LEAST_LOGARITHM, min(float(margin.log()), -_LEAST_LOGARITHM)) if margin > 0 else _LEAST_LOGARITHM

    def as_text(self) -> tuple[str | None, dict[str, str] | None]:
        """The margin and its point."""
        if self._best is None:
            return None, None
        margin, settled = self._best
        if arb("1e-4") < margin < 10**6 or margin.is_zero():
            return f"{float(margin):.3g}".replace("e+0", "e"), point_text(settled.point)
        return str(margin.str(3, radius=False)).replace("e+", "e"), point_text(settled.point)
