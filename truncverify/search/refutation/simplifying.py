"""Turns a witness into one that is easier to read and to check by hand."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial

from truncverify.expression.graph import Expr, bit_size, number
from truncverify.search.refutation.conics import rational_neighbours
from truncverify.search.refutation.judge import Finding, Judge
from truncverify.search.refutation.settling import Settled
from truncverify.search.refutation.short_numbers import complexity, decade, power_of_ten, recognise, rounded, simpler

_DIGITS = (1, 2, 3, 4, 6, 9, 13, 17, 25, 40, 80)
_PASSES = 3
_SIMPLEST, _SIMPLE_ENOUGH = 3, 4.5


def _cost(settled: Settled) -> float:
    return sum(map(complexity, settled.point.values()))


class Simplifier:
    """``finding`` is always a confirmed one, so the work may be stopped at any time."""

    def __init__(self, judge: Judge, finding: Finding) -> None:
        self._judge, self.finding = judge, finding

    def run(self) -> None:
        steps: list[Callable[[], None]] = [self._all_at_once]
        steps += [partial(self._one, name) for name in self._judge.region.names]
        idle = 0
        for step in steps * _PASSES:
            if idle == len(steps) or max(map(complexity, self.finding.settled.point.values()), default=0) <= _SIMPLEST:
                return
            before = self.finding
            step()
            idle = idle + 1 if self.finding is before else 0

    def _accepts(self, settled: Settled | None) -> bool:
        if settled is None or _cost(settled) >= _cost(self.finding.settled):
            return False
        examination = self._judge.examine(settled)
        if examination.status == self.finding.examination.status:
            self.finding = Finding(settled, examination)
        return self.finding.settled is settled

    def _tries(self, wishes: Mapping[str, Fraction | Expr], digits: int) -> bool:
        return self._accepts(self._judge.settle(wishes, digits))

    def _all_at_once(self) -> None:
        values = self.finding.settled.values
        if not self.finding.settled.is_rational:
            any(self._tries(wishes, 17) for wishes in rational_neighbours(self._judge.region, values))
        # Drawing every exponent towards 0 by the same factor keeps the order of the sizes.
        sizes = {name: decade(value) for name, value in values.items() if value}
        for tenths in (1, 3, 5, 7, 9) if any(abs(size) > 2 for size in sizes.values()) else ():
            shifts = {name: power_of_ten(round(size * tenths / 10) - size) for name, size in sizes.items()}
            if self._tries({name: value * shifts.get(name, 1) for name, value in values.items()}, 3):
                break
        values = self.finding.settled.values
        for digits in _DIGITS:
            wishes = {name: rounded(value, digits) for name, value in values.items()}
            if self._tries(wishes, digits) or wishes == values:
                return

    def _one(self, name: str) -> None:
        settled = self.finding.settled
        present, value = complexity(settled.point[name]), settled.values[name]
        if present <= _SIMPLE_ENOUGH:
            return
        close = [other for other, near in settled.values.items() if 9 * abs(near - value) < abs(value)]
        if settled.point[name].op != "number" and (constant := recognise(value)) is not None:
            self._tries({**settled.point, name: constant}, 17)
        self._judge.budget.spend(bit_size(value))
        ends = settled.ends[name]
        sides_tried = set()
        for candidate in simpler(value):
            if complexity(number(candidate)) >= present:
                return
            # Candidates beyond the same end would all be moved back to the same point.
            if beyond := tuple(end for end in ends if (candidate < end <= value) or (value <= end < candidate)):
                if beyond in sides_tried and len(close) < 2:
                    continue
                sides_tried.add(beyond)
            if self._tries({**settled.point, name: candidate}, 2):
                return
            # The witness may rest on a small difference, so values that are close move together.
            together = {other: settled.values[other] + candidate - value for other in close}
            if len(close) > 1 and self._tries({**settled.point, **together}, 2):
                return
