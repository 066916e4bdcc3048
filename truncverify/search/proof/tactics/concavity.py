"""Finds a variable in which the target rises and then falls, so that only the two ends are left."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from truncverify.algebra.calculus import derivative
from truncverify.algebra.factoring import vanishes
from truncverify.algebra.signs import NONNEGATIVE, POSITIVE
from truncverify.algebra.terms import ONE, Term, Unsupported
from truncverify.checker.rules.calculus import End
from truncverify.search.proof.edges import Edge, divisors, edges, segment, value_at
from truncverify.search.proof.plans import PROGRESS, Move, have, plan
from truncverify.search.proof.position import Position

_MOST_DIVISORS = 3


def between_ends(position: Position) -> Iterator[Move]:
    cloud = position.cloud
    for name in position.variables if cloud.points.count else ():
        ends = edges(position, name)
        lows, highs = ([end for end in ends if end.side == side][:2] for side in (1, -1))
        pairs = list(product(lows, highs))
        for divisor in divisors(position, position.term, name)[:_MOST_DIVISORS]:
            function = position.term * divisor
            slope = derivative(function, name)
            position.spend(10 + len(slope))
            if _rises_first(position, slope, name, pairs[0]):
                for cost, steps, *_ in _moves(position, function, name, pairs):
                    yield Move(cost, steps if divisor == ONE else have(function, position.signs, by=steps))


def _rises_first(position: Position, slope: Term, name: str, pair: tuple[Edge, Edge]) -> bool:
    """Whether the slope takes both signs, and never goes from negative to positive."""
    if len(position.cloud.signs(slope)) < 2:
        return False
    here = position.cloud.points.values(slope).certain
    for end in pair:
        position.spend(10 + len(slope))
        if ((here == end.side) & (segment(position, name, end).values(slope).certain == -end.side)).any():
            return False
    return True


def _moves(position: Position, function: Term, name: str, pairs: list[tuple[Edge, Edge]]) -> Iterator[Move]:
    slope = derivative(function, name)
    for weight in divisors(position, slope, name):
        bend = -derivative(weight * slope, name)
        position.spend(20 + 3 * len(bend))
        if not position.cloud.allows(bend, NONNEGATIVE):
            continue
        for pair in pairs:
            position.spend(20 + 2 * len(bend))
            if not any((segment(position, name, end).values(bend).certain < 0).any() for end in pair):
                with suppress(Unsupported):
                    yield from _from_values(position, function, name, pair, weight)
                    return


def _from_values(
    position: Position, function: Term, name: str, pair: tuple[Edge, Edge], weight: Term
) -> Iterator[Move]:
    values = [value_at(position, function, name, end) for end in pair]
    if all(position.cloud.allows(value, NONNEGATIVE) for value, _ in values):
        zeros = sum(vanishes(value) for value, _ in values)
        low, high = (End(end.value, by_limit) for end, (_, by_limit) in zip(pair, values, strict=True))
        bend, value = (POSITIVE, NONNEGATIVE) if position.strict and zeros else (NONNEGATIVE, position.signs)
        steps = plan("concave", variable=name, low=low, high=high, weight=weight, bend=bend, value=value)
        yield Move((1, 0.5, 2 * PROGRESS)[zeros], steps)
