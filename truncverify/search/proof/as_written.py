"""Covers each part of a claim with boxes, as it was written. This runs beside the search by algebra."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property

from flint import arb

from truncverify.algebra.enclosures import Enclosures, Unsettled
from truncverify.algebra.interval import Interval
from truncverify.checker.rules.boxes import Box
from truncverify.checker.rules.cover import admissible_box, is_closed
from truncverify.expression.graph import BINDERS, Expr, conjuncts, walk
from truncverify.reading.claim import Problem
from truncverify.search.proof.covering import Covering

_MOST_UNBOUNDED, _HEAD_START = 2, 3000


class PartCovering(Covering):
    def __init__(self, problem: Problem, condition: Expr, first: Box, spend: Callable[[int], None]) -> None:
        coupled = [each for each in problem.assumptions if len(each.free) > 1 or not _is_bound(each)]
        super().__init__(first, sorted(condition.free.union(*(each.free for each in coupled))), bool(coupled))
        self._first = first
        self.problem, self.condition, self.spend = problem, condition, spend

    @cached_property
    def handicap(self) -> tuple[int, float]:
        """The work that algebra gets before the first box, and then for each unit of work on boxes.

        Its proofs say more, and it goes first unless there are several variables and the claim seems to have slack.
        """
        if not all(self._first.sides[name].bounded for name in self.names):
            return _HEAD_START, 8
        if len(self.names) == 1:
            return _HEAD_START, 1
        return (-_HEAD_START, 0.5) if all(map(self._has_slack, (False, True))) else (_HEAD_START, 4)

    def _has_slack(self, is_high: bool) -> bool:
        """At the highest or the lowest corner, which is where most lemmas are tight or undefined."""
        ends = {name: side.high if is_high else side.low for name, side in self._first.sides.items()}
        corner = Box({name: Interval(end, end) for name, end in ends.items()})
        found = Enclosures(corner.sides)
        is_tight = False
        with suppress(Unsettled):
            is_tight = self.condition.op == "le" and 0 in found.margin(self.condition).values.signs
        return not is_tight and is_closed(self.problem, self.condition, corner, found)

    def look(self, box: Box) -> tuple[str | None, Mapping[str, arb]]:
        found, rates = Enclosures(box.sides), dict[str, arb]()
        step = "range" if is_closed(self.problem, self.condition, box, found) else None
        if step is None and self.condition.op in ("lt", "le"):
            with suppress(Unsettled):
                rates = dict(zip(box.sides, found.margin(self.condition).slopes.entries(), strict=True))
        self.spend(6 + len(found))
        return step, rates


def _is_bound(assumption: Expr) -> bool:
    return assumption.op in ("lt", "le") and all(each.op == "variable" or not each.free for each in assumption.args)


def coverings(problem: Problem, spend: Callable[[int], None]) -> list[PartCovering]:
    """One for each part that boxes have a chance with."""
    first = admissible_box(problem) if problem.variables else Box({})
    if not first.sides or (len(first.sides) > _MOST_UNBOUNDED and not all(s.bounded for s in first.sides.values())):
        return []
    parts = [each for each in conjuncts(problem.statement) if each.op != "eq"]
    plain = [each for each in parts if not any(inner.op in BINDERS for inner in walk(each))]
    return [PartCovering(problem, each, first, spend) for each in plain]
