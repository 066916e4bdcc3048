"""Puts candidates before the checker."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from truncverify.checker.witness import Examination, examine
from truncverify.evaluate.precise import Point
from truncverify.expression.graph import TRUE, Expr
from truncverify.expression.printing import to_text
from truncverify.search.refutation.margins import without_derivatives
from truncverify.search.refutation.region import Region, node_count
from truncverify.search.refutation.settling import Settled, Settler
from truncverify.search.refutation.work import Budget, Weight


def point_text(point: Point) -> dict[str, str]:
    return {name: to_text(point[name]) for name in sorted(point)}


@dataclass(frozen=True)
class Finding:
    """A point at which the checker found that the claim fails, or is undefined."""

    settled: Settled
    examination: Examination


class Found(Exception):
    """Ends a search, from however deep within it."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class Judge:
    def __init__(self, region: Region, budget: Budget) -> None:
        self.region, self.budget, self._settler = region, budget, Settler(region)
        self.holding: Settled | None = None
        """The first point at which the claim was found to hold."""
        self.admissible: Settled | None = None
        """That point or, until there is one, the first that was found to satisfy the assumptions."""
        self.weight = Weight(without_derivatives(region.problem.statement), *region.conditions)
        self._seen: dict[tuple[Expr, ...], Examination] = {}
        bounds = [bound.value for each in region.ranges for bound in each.bounds if bound.value.free]
        self._settling_work = 6 * len(region.ranges) + 10 * len(bounds) + 2 * node_count(*bounds)

    def settle(self, wishes: Mapping[str, Fraction | Expr], digits: int = 17, on_ends: bool = False) -> Settled | None:
        self.budget.check()
        settled = self._settler.settle(wishes, digits, on_ends)
        self.budget.charge(self._settling_work * (1 + (settled.bits if settled else 0) / 1000))
        return settled

    def examine(self, settled: Settled) -> Examination:
        key, most_bits = tuple(settled.point.values()), self.weight.most_bits(settled.bits)
        if key not in self._seen:
            self.budget.spend(2 * self.weight.at(min(settled.bits, most_bits)))
            self._seen[key] = examine(self.region.problem, settled.point, most_bits)
            if self._seen[key].status == "unknown":
                self.budget.charge(self.weight.at(most_bits))
        return self._seen[key]

    def test(self, settled: Settled | None) -> None:
        """Raises Found if the claim fails at this point, or is undefined there."""
        if settled is None:
            return
        examination = self.examine(settled)
        if examination.status in ("fails", "undefined"):
            raise Found(Finding(settled, examination))
        if examination.status == "holds" and self.holding is None:
            self.holding = self.admissible = settled
        if self.admissible is None and self.admits(settled):
            self.admissible = settled

    def admits(self, settled: Settled) -> bool:
        """Whether the point certainly satisfies the assumptions."""
        status = self.examine(settled).status
        if status == "unknown":
            status = examine(replace(self.region.problem, statement=TRUE), settled.point, 1024).status
        return status not in ("inadmissible", "unknown")

    def try_wishes(self, wishes: Mapping[str, Fraction | Expr], digits: int = 17) -> None:
        """Test the point next to these wishes, and the one on the irrational end that stopped it, if there is one."""
        settled = self.settle(wishes, digits)
        self.test(settled)
        if settled is None or settled.beside_closed_end:
            self.test(self.settle(wishes, digits, on_ends=True))
