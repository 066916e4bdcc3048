"""Integrals inside a kernel, by one fixed tanh-sinh rule. Its nodes crowd towards both ends."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from truncverify.evaluate.batch.program import (
    Routine,
    Value,
    as_value,
    call,
    equal,
    is_finite,
    is_number,
    loop,
    select,
    trace,
)

_STEP = 1 / 32
_NODES_PER_SIDE = 128
_AT_THE_END = 1e-7
"""Within this share of the interval from an end, an integrand may break down by rounding alone."""
_LAST_TERM_SHARE = 1e-5
_DISAGREEMENT_SHARE, _SMOOTH_SHARE = 1e-2, 1e-7
_CUTS = 2


@cache
def _half_rule() -> list[tuple[float, ...]]:
    """From the middle of (0, 1) towards 0: the node, its weight, and its sign in the estimate of the error."""
    rows: list[tuple[float, ...]] = []
    for k in range(_NODES_PER_SIDE + 1):
        node = 1 / (1 + math.exp(math.pi * math.sinh(k * _STEP)))
        weight = _STEP * math.pi * math.cosh(k * _STEP) * node * (1 - node)
        rows.append((node, weight if k else weight / 2, (-1.0) ** k))
    return rows


def _place(node: Value, end: Value, other: Value) -> tuple[Value, Value]:
    """The point that lies ``node`` of the way from ``end`` to ``other``, and its speed as the node moves."""
    direction, rest = select(end < other, 1, -1), 1 - node
    outward, inward = node / rest, rest / node
    point = select(
        is_finite(end),
        end + select(is_finite(other), node * (other - end), direction * outward),
        select(is_finite(other), other - direction * inward, direction * (outward - inward)),
    )
    stretch = select(is_finite(end), 0, 1 / (node * node)) + select(is_finite(other), 0, 1 / (rest * rest))
    return point, select(is_finite(end) & is_finite(other), abs(other - end), stretch)


class _Estimate(NamedTuple):
    total: Value
    error: Value
    size: Value
    """The integral of the absolute value."""
    remainder: Value
    """The last terms at both ends, which must have died away."""
    heaviest: Value
    peak: Value
    """The largest term, and its point."""

    def value(self) -> Value:
        settled = self.has_ended() & (abs(self.error) <= _DISAGREEMENT_SHARE * self.size)
        return select(settled, self.total, math.nan)

    def has_ended(self) -> Value:
        return self.remainder <= _LAST_TERM_SHARE * self.size

    def is_rough(self) -> Value:
        return self.has_ended() & (abs(self.error) > _SMOOTH_SHARE * self.size)


def _estimate(add_node: Routine, points: Sequence[Value], fixed: Sequence[Value]) -> _Estimate:
    """The rule on each stretch between the points, which are in order."""
    total = error = size = remainder = heaviest = peak = as_value(0)
    for low, high in pairwise(points):
        for ends in ([low, high], [high, low]):
            start = [total, error, size, as_value(math.nan), heaviest, peak]
            total, error, size, last, heaviest, peak = loop(add_node, _half_rule(), start, [*ends, *fixed])
            remainder = remainder + last
    return _Estimate(total, error, size, remainder, heaviest, peak)


def integrate(
    integrand: Callable[..., Value], low: Value, high: Value, fixed: Sequence[Value], *, hasty: bool = False
) -> Value:
    """The integral of ``integrand(t, *fixed)``. It is NaN where that is undefined, or the rule does not settle.

    Unless ``hasty``, a range on which the rule is rough is cut at its heaviest node, where the nodes then crowd.
    """

    def add_node(node: Value, weight: Value, sign: Value, *carried: Value) -> list[Value]:
        total, error, size, last, heaviest, peak, end, other, *parameters = carried
        point, speed = _place(node, end, other)
        term = weight * speed * integrand(point, *parameters)
        # The terms before a breakdown at an end must have died away, which `last` will show.
        skipped = ~is_finite(term) & ((node < _AT_THE_END) | equal(point, end) | ~is_finite(end))
        term = select(skipped, 0, term)
        heavier = abs(term) > heaviest
        sums = [total + term, error + sign * term, size + abs(term), select(skipped, last, abs(term))]
        return [*sums, select(heavier, abs(term), heaviest), select(heavier, point, peak)]

    def cut(peak: Value, low: Value, high: Value, *fixed: Value) -> list[Value]:
        estimate = _estimate(body, [low, peak, high], fixed)
        return [estimate.value(), select(estimate.is_rough(), estimate.peak, math.nan)]

    body = trace(add_node, 11 + len(fixed))
    estimate = _estimate(body, [low, high], fixed)
    value, peak = estimate.value(), select(estimate.is_rough(), estimate.peak, math.nan)
    if not hasty:
        cutting = trace(cut, 3 + len(fixed))
        for _ in range(_CUTS):
            rough = is_number(peak)
            better, next_peak = call(cutting, peak, low, high, *fixed, where=rough)
            value, peak = select(rough & is_number(better), better, value), select(rough, next_peak, math.nan)
    value = select(is_number(low) & is_number(high), select(high < low, -value, value), math.nan)
    return select(equal(low, high), 0, value)
