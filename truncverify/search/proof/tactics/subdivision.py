"""Covers a region with boxes, on each of which an enclosure shows the target's sign."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import inf

from flint import fmpq

from truncverify.algebra.interval import Interval, exact_rational
from truncverify.algebra.polynomials import is_polynomial
from truncverify.algebra.taylor import NotAnalytic, slope
from truncverify.algebra.terms import symbol
from truncverify.checker.goal import Goal, Rejected
from truncverify.checker.rules.boxes import Box, apply_step, first_box
from truncverify.search.proof.edges import touches
from truncverify.search.proof.plans import Move, Plan, plan
from truncverify.search.proof.position import Position

_DEEPEST_PER_VARIABLE = 36
_ORDER_IN_ONE_VARIABLE, _SMALL_COVER = 6, 120


class _Cover:
    """One subdivision, carried on in ever larger instalments."""

    def __init__(self, goal: Goal, spend: Callable[[int], None]) -> None:
        self.goal, self.spend = goal, spend
        self.steps: list[str] = []
        self.waiting = [(first_box(goal), 0)]
        self.stuck: Box | None = None

    def extend(self, most: int) -> Plan | None:
        term = self.goal.target.term
        count = len(term.free)
        effort = (6 + len(term) + 2 * len(term.all_atoms)) * (2 + count) // 2
        effort = 10 + effort // 6 if is_polynomial(term) else effort
        while self.waiting and len(self.steps) < most and self.stuck is None:
            self.spend(effort)
            box, depth = self.waiting.pop()
            for step in _steps(self.goal, box) if depth <= _DEEPEST_PER_VARIABLE * count else ():
                with suppress(Rejected):
                    self.waiting += [(part, depth + 1) for part in reversed(apply_step(self.goal, box, step))]
                    self.steps.append(step)
                    break
            else:
                self.stuck = box
        return None if self.waiting or self.stuck else plan("boxes", steps=self.steps)


def small_cover(spend: Callable[[int], None], goal: Goal) -> Plan | None:
    """For a goal that is expected to have slack on a bounded region."""
    bounded = all(goal.context.ranges.of(symbol(name)).bounded for name in goal.target.term.free)
    return _Cover(goal, spend).extend(_SMALL_COVER) if bounded else None


def _instalment(cover: _Cover, most: int, position: Position) -> Iterator[Move]:
    # No box settles a sign next to a place where the target is zero.
    if position.variables and not touches(position):
        if steps := cover.extend(most):
            yield Move(0, steps, forced=True)
        elif cover.stuck:
            position.touches = True
            position.stubborn_points.append({name: float(_cut(side)) for name, side in cover.stuck.sides.items()})


def _steps(goal: Goal, box: Box) -> Iterator[str]:
    yield "range"
    term, variables = goal.target.term, sorted(goal.target.term.free)
    names = [name for name in variables if box.sides[name].low != box.sides[name].high]
    widths = {name: float(box.sides[name].high - box.sides[name].low) for name in names}
    with suppress(NotAnalytic):
        balls = Box({name: box.sides[name] for name in variables}).balls
        rates = {name: slope(term, balls, name) for name in names} if len(names) > 1 else {}
        yield f"taylor {_ORDER_IN_ONE_VARIABLE if len(names) == 1 else 2}"
        coupled = any(len(fact.free) > 1 for fact in goal.context.facts) and box.use_facts
        yield from (f"face {name}" for name, rate in rates.items() if (rate >= 0 or rate <= 0) and not coupled)
        widths = {
            name: width * float(rates[name].abs_upper()) if rates and not coupled else width
            for name, width in widths.items()
        }
    if widths:
        name = max(widths, key=lambda name: _urgency(box.sides[name], widths[name]))
        yield f"split {name} {_cut(box.sides[name])}"


def _urgency(side: Interval, width: float) -> float:
    """Sides with no end come first, until they are far out."""
    nearest = min(abs(float(end)) for end in side[:2])
    return width if side.bounded else 8 / (1 + nearest * (side.low >= 0 or side.high <= 0)) if nearest < inf else inf


def _cut(side: Interval) -> fmpq:
    """Near the middle, or one step further out on a side with no end."""
    if not side.bounded:
        return (
            2 * exact_rational(side.low) + 1
            if side.low >= 0
            else 2 * exact_rational(side.high) - 1
            if side.high <= 0
            else fmpq(0)
        )
    low, high = map(exact_rational, side[:2])
    if low == high:
        return low
    unit = fmpq(2) ** ((high - low).p.bit_length() - (high - low).q.bit_length() - 4)
    return unit * ((low + high + unit) / 2 / unit).floor()


def efforts(position: Position) -> list[tuple[float, Callable[[Position], Iterator[Move]]]]:
    """Ever larger attempts. They come early where the region is bounded and has few dimensions."""
    count = len(position.variables)
    bounded = all(position.context.ranges.of(symbol(name)).bounded for name in position.variables)
    if not bounded and count > 2:
        return []
    first, cover = (count > 1) + 2 * (not bounded), _Cover(position.goal, position.spend)
    return [(first + 1.2 * level, partial(_instalment, cover, 60 * 3**level)) for level in range(8)]
