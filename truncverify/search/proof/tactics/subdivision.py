"""Covers a region with boxes, on each of which an enclosure shows the target's sign."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from flint import arb

from truncverify.algebra.polynomials import is_polynomial
from truncverify.algebra.taylor import NotAnalytic, slope
from truncverify.algebra.terms import symbol
from truncverify.checker.goal import Goal, Rejected
from truncverify.checker.rules.boxes import Box, apply_step, first_box
from truncverify.search.proof.covering import Covering
from truncverify.search.proof.edges import touches
from truncverify.search.proof.plans import Move, Plan, plan
from truncverify.search.proof.position import Position

_ORDER_IN_ONE_VARIABLE, _SMALL_COVER = 6, 120


class _OfTerm(Covering):
    def __init__(self, goal: Goal, spend: Callable[[int], None]) -> None:
        term = goal.target.term
        super().__init__(first_box(goal), sorted(term.free), any(len(fact.free) > 1 for fact in goal.context.facts))
        self.goal, self.spend = goal, spend

    def look(self, box: Box) -> tuple[str | None, Mapping[str, arb]]:
        term = self.goal.target.term
        effort = (6 + len(term) + 2 * len(term.all_atoms)) * (2 + len(self.names)) // 2
        self.spend(10 + effort // 6 if is_polynomial(term) else effort)
        wide = [name for name in self.names if box.sides[name].low != box.sides[name].high]
        for step in ("range", f"taylor {_ORDER_IN_ONE_VARIABLE if len(wide) == 1 else 2}"):
            with suppress(Rejected):
                apply_step(self.goal, box, step)
                return step, {}
        with suppress(NotAnalytic):
            balls = Box({name: box.sides[name] for name in self.names}).balls
            return None, {name: slope(term, balls, name) for name in wide if len(wide) > 1}
        return None, {}


def _is_bounded(goal: Goal) -> bool:
    return all(goal.context.ranges.of(symbol(name)).bounded for name in goal.target.term.free)


def small_cover(spend: Callable[[int], None], goal: Goal) -> Plan | None:
    """For a goal that is expected to have slack on a bounded region."""
    cover = _OfTerm(goal, spend)
    return plan("boxes", steps=cover.steps) if _is_bounded(goal) and cover.extend(_SMALL_COVER) else None


def _instalment(cover: _OfTerm, most: int, position: Position) -> Iterator[Move]:
    # No box settles a sign next to a place where the target is zero.
    if position.variables and not touches(position):
        if cover.extend(most):
            yield Move(0, plan("boxes", steps=cover.steps), forced=True)
        elif cover.stuck:
            position.touches = True
            position.stubborn_points += cover.stubborn_points


def efforts(position: Position) -> list[tuple[float, Callable[[Position], Iterator[Move]]]]:
    """Ever larger attempts. They come early where the region is bounded and has few dimensions."""
    count = len(position.variables)
    bounded = _is_bounded(position.goal)
    if not bounded and count > 2:
        return []
    first, cover = (count > 1) + 2 * (not bounded), _OfTerm(position.goal, position.spend)
    return [(first + 1.2 * level, partial(_instalment, cover, 60 * 3**level)) for level in range(8)]
