"""Integrals inside a kernel, by one fixed tanh-sinh rule. Its nodes crowd towards both ends."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache

from truncverify.evaluate.batch.program import Value, equal, is_finite, is_number, loop, select, trace

_STEP = 1 / 32
_NODES_PER_SIDE = 128
_AT_THE_END = 1e-7
"""Within this share of the interval from an end, an integrand may break down by rounding alone."""
_LAST_TERM_SHARE = 1e-5
_DISAGREEMENT_SHARE = 1e-2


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


def integrate(integrand: Callable[..., Value], low: Value, high: Value, fixed: Sequence[Value]) -> Value:
    """The integral of ``integrand(t, *fixed)``. It is NaN where that is undefined, or the rule does not settle."""

    def add_node(node: Value, weight: Value, sign: Value, *carried: Value) -> list[Value]:
        total, error, size, last, end, other, *parameters = carried
        point, speed = _place(node, end, other)
        term = weight * speed * integrand(point, *parameters)
        # The terms before a breakdown at an end must have died away, which `last` will show.
        skipped = ~is_finite(term) & ((node < _AT_THE_END) | equal(point, end) | ~is_finite(end))
        term = select(skipped, 0, term)
        return [total + term, error + sign * term, size + abs(term), select(skipped, last, abs(term))]

    body = trace(add_node, 9 + len(fixed))
    *sums, last_low = loop(body, _half_rule(), [0, 0, 0, math.nan], [low, high, *fixed])
    total, error, size, last_high = loop(body, _half_rule(), [*sums, math.nan], [high, low, *fixed])
    settled = (last_low + last_high <= _LAST_TERM_SHARE * size) & (abs(error) <= _DISAGREEMENT_SHARE * size)
    value = select(settled & is_number(low) & is_number(high), select(high < low, -total, total), math.nan)
    return select(equal(low, high), 0, value)
