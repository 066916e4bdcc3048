"""Puts candidates before the checker, and counts the work of a search."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction

from truncverify.checker.witness import Examination, examine
from truncverify.evaluate.precise import Point
from truncverify.expression.graph import Expr, walk
from truncverify.expression.printing import to_text
from truncverify.search.refutation.margins import without_derivatives
from truncverify.search.refutation.region import Region, node_count
from truncverify.search.refutation.settling import Settled, Settler

_NODES_PER_INTEGRAND = 150
_NODES_PER_QUANTITY = 20
_OVERHEAD = 15


def weight(*roots: Expr) -> int:
    """The work of one evaluation in ball arithmetic at low precision, in nodes."""
    total = _OVERHEAD
    for expr in walk(*roots, descend=lambda e: e.op != "integral"):
        total += _NODES_PER_INTEGRAND * weight(expr.args[0]) if expr.op == "integral" else 1
        total += _NODES_PER_QUANTITY * (len(expr.args) > 2 and expr.op != "if")
    return total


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


class OutOfWork(Exception):
    pass


class OutOfTime(Exception):
    pass


class Judge:
    def __init__(self, region: Region, deadline: float = math.inf) -> None:
        """``deadline`` is a reading of ``time.monotonic``."""
        self.region, self.settler, self.deadline = region, Settler(region), deadline
        self.holding: Settled | None = None
        """The first point at which the claim was found to hold."""
        self._allowance = math.inf
        self._seen: dict[tuple[Expr, ...], Examination] = {}
        self._weight = weight(without_derivatives(region.problem.statement), *region.conditions)
        self._settling_weight = node_count(*(bound.value for each in region.ranges for bound in each.bounds))
        self.integrates = any(expr.op == "integral" for expr in walk(region.problem.statement, *region.conditions))

    @contextmanager
    def allowing(self, work: float) -> Iterator[None]:
        """Run a block until it ends or has done this much work."""
        outer, given = self._allowance, min(work, self._allowance)
        self._allowance = given
        try:
            with suppress(OutOfWork):
                yield
        finally:
            self._allowance = outer - (given - self._allowance) if outer < math.inf else outer

    def spend(self, nodes: float, bits: int = 0) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime
        if self._allowance <= 0:
            raise OutOfWork
        self._allowance -= nodes * (1 + (bits / 1500) ** 1.5)

    def most_bits(self, settled: Settled) -> int:
        """Enough to see a margin of the sixth order in the point's smallest part."""
        return 256 + min(settled.bits, 256) if self.integrates else min(1200 + 6 * settled.bits, 100_000)

    def settle(self, wishes: Mapping[str, Fraction | Expr], digits: int = 17, on_ends: bool = False) -> Settled | None:
        self.spend(4 * len(wishes) + 2 * self._settling_weight)
        return self.settler.settle(wishes, digits, on_ends)

    def examine(self, settled: Settled) -> Examination:
        key = tuple(settled.point.values())
        if key not in self._seen:
            self.spend(3 * self._weight, settled.bits)
            self._seen[key] = examine(self.region.problem, settled.point, self.most_bits(settled))
            if self._seen[key].status == "unknown":
                self._allowance -= 20 * self._weight
        return self._seen[key]

    def test(self, settled: Settled | None) -> None:
        """Raises Found if the claim fails at this point, or is undefined there."""
        if settled is None:
            return
        examination = self.examine(settled)
        if examination.status in ("fails", "undefined"):
            raise Found(Finding(settled, examination))
        if examination.status == "holds" and self.holding is None:
            self.holding = settled

    def try_wishes(self, wishes: Mapping[str, Fraction | Expr], digits: int = 17) -> None:
        """Test the point next to these wishes, and the one on the irrational end that stopped it, if there is one."""
        settled = self.settle(wishes, digits)
        self.test(settled)
        if settled is None or settled.pins:
            self.test(self.settle(wishes, digits, on_ends=True))
