"""Handles a target that vanishes at an end: near it some derivative has slack, and boxes can show that one's sign."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.signs import NONNEGATIVE, NULL, POSITIVE, Signs, times
from truncverify.algebra.terms import Term, constant, symbol
from truncverify.checker.context import Fact
from truncverify.search.proof.edges import Edge, edges, is_singular, needs_limit, spread
from truncverify.search.proof.plans import PROGRESS, Move, Next, Plan, cases, have
from truncverify.search.proof.position import Position
from truncverify.search.proof.tactics.constants import seems_to_vanish
from truncverify.search.proof.tactics.subdivision import small_cover

_HIGHEST_ORDER, _LONGEST_DERIVATIVE, _MOST_HALVINGS = 14, 400, 24


class _Contact(NamedTuple):
    end: Edge
    order: int
    cut: Fraction
    """From the end to here, the derivative of that order keeps its sign."""


def at_ends(position: Position) -> Iterator[Move]:
    """Cut off a stretch at each such end. What lies between has fewer zeros."""
    for name in position.variables if position.cloud.points.count else ():
        if any(is_singular(position, other) for other in position.variables if other != name):
            continue
        ends = [end for end in edges(position, name) if end.value is not None and not end.value.free]
        contacts = [found for end in ends if (found := _contact(position, name, end))]
        if contacts:
            steps: Next = partial(small_cover, position.spend)
            for end, order, cut in contacts:
                gap = (constant(cut) - symbol(name)) * end.side
                near = _descent(position, name, end, order, Fact(gap, POSITIVE), POSITIVE)
                steps = cases(gap, NONNEGATIVE, near, otherwise=steps)
            assert isinstance(steps, Plan)
            yield Move(PROGRESS, steps)


def _contact(position: Position, name: str, end: Edge) -> _Contact | None:
    assert end.value is not None
    rate, order = position.term, 0
    if not position.seems_zero_at(name, end.value) or (position.strict and end.signs != POSITIVE):
        return None
    while order <= _HIGHEST_ORDER and len(rate) <= _LONGEST_DERIVATIVE and not needs_limit(position, rate, name, end):
        position.spend(20 + 4 * len(rate))
        if not seems_to_vanish(position.context.resolve(substitute(rate, name, end.value))):
            cut = _reach(position, name, end, rate) if order else None
            return None if cut is None else _Contact(end, order, cut)
        rate, order = derivative(rate, name) * end.side, order + 1
    return None


def _reach(position: Position, name: str, end: Edge, rate: Term) -> Fraction | None:
    """A short number up to which, and a little beyond, the rate seems to be positive."""
    assert end.value is not None
    points, values = position.cloud.points, position.context.ranges.of(symbol(name))
    start, width = float(points.floats(end.value)[0]), float(values.high - values.low)
    shares = np.where(np.arange(points.count) % 16, spread(points.count), 0)
    step = Fraction(2) ** int(np.floor(np.log2(min(width / 2.5, 2))))
    for _ in range(_MOST_HALVINGS):
        position.spend(10 + len(rate))
        if (points.moved(name, start + 1.5 * end.side * float(step) * shares).values(rate).certain > 0).all():
            return round(4 * Fraction(start) / step) * step / 4 + end.side * step
        step /= 2
    return None


def _descent(
    position: Position, name: str, end: Edge, order: int, keep: Fact, signs: Signs, first: bool = True
) -> Next:
    """The mean value theorem, once for each derivative that vanishes. ``signs`` are the present one's."""
    if not order:
        cover = partial(small_cover, position.spend)
        return cover if signs == POSITIVE else lambda goal: have(-goal.target.term, POSITIVE, by=cover)
    away = frozenset([end.side])
    slope, side = times(signs, away), times(end.signs, away) if first else away
    rest = _descent(position, name, end, order - 1, keep, slope, first=False)
    arguments = {"variable": name, "start": end.value, "side": side, "slope": slope, "value": NULL}
    return Plan("monotone", arguments | {"by_limit": False, "keep": [keep]}, {-2: rest})
