"""Covers a region with boxes, on each of which an enclosure shows the target's sign."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import inf

from flint import fmpq

from truncverify.algebra.interval import Interval
from truncverify.algebra.taylor import NotAnalytic, slope
from truncverify.checker.goal import Rejected
from truncverify.checker.rules.boxes import Box, apply_step, first_box
from truncverify.search.proof.plans import Move, plan
from truncverify.search.proof.position import Position, exact_rational

_DEEPEST_PER_VARIABLE = 36
_ORDER_IN_ONE_VARIABLE = 6


def _boxes(position: Position, most: int) -> Iterator[Move]:
    goal, start = position.goal, first_box(position.goal)
    unbounded = [name for name in position.variables if not start.sides[name].bounded]
    if position.touches or not position.variables or (unbounded and len(position.variables) > 1 + (most > 100)):
        return
    effort = 6 + len(position.term) + 2 * len(position.term.all_atoms)
    steps: list[str] = []
    waiting = [(start, 0)]
    while waiting and len(steps) < most:
        box, depth = waiting.pop()
        if depth > _DEEPEST_PER_VARIABLE * len(position.variables):
            position.touches = True
            position.stubborn_points.append({name: float(_cut(side)) for name, side in box.sides.items()})
            return
        position.spend(effort * (2 + len(position.variables)) // 2)
        for step in _steps(position, box):
            with suppress(Rejected):
                waiting += [(part, depth + 1) for part in reversed(apply_step(goal, box, step))]
                steps.append(step)
                break
    if not waiting:
        yield Move(0, plan("boxes", steps=steps), forced=True)


def _steps(position: Position, box: Box) -> Iterator[str]:
    yield "range"
    names = [name for name in position.variables if box.sides[name].low != box.sides[name].high]
    widths = {name: float(box.sides[name].high - box.sides[name].low) for name in names}
    with suppress(NotAnalytic):
        balls = Box({name: box.sides[name] for name in position.variables}).balls
        rates = {name: slope(position.term, balls, name) for name in names} if len(names) > 1 else {}
        yield f"taylor {_ORDER_IN_ONE_VARIABLE if len(names) == 1 else 2}"
        coupled = any(len(term.free) > 1 for term in position.context.facts) and box.use_facts
        yield from (f"face {name}" for name, rate in rates.items() if (rate >= 0 or rate <= 0) and not coupled)
        widths = {
            name: width * float(rates[name].abs_upper()) if rates and not coupled else width
            for name, width in widths.items()
        }
    if widths:
        name = max(widths, key=lambda name: _urgency(box.sides[name], widths[name]))
        yield f"split {name} {_cut(box.sides[name])}"
    else:
        raise Rejected("the target's sign is wrong at a corner")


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
    unit = fmpq(2) ** ((high - low).p.bit_length() - (high - low).q.bit_length() - 4)
    return unit * ((low + high + unit) / 2 / unit).floor()


TACTICS: list[tuple[int, Callable[[Position], Iterator[Move]]]] = [
    (cost, partial(_boxes, most=most)) for cost, most in ((1, 60), (3, 600), (6, 6000), (9, 100_000))
]
