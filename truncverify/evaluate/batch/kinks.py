"""Finds the points at which a piecewise expression plainly has no derivative."""

from __future__ import annotations

from functools import lru_cache, partial, reduce
from typing import NamedTuple

from truncverify.expression.derivative import derivative
from truncverify.expression.graph import BINDERS, COMPARISONS, Expr, apply, number, rebuild, walk

_TOLERANCE = number(1e-9)


class Smoothness(NamedTuple):
    ties: list[Expr]
    """For each comparison in the expression, that its sides are equal. These are cheap, and seldom true."""
    sides_agree: Expr
    """Holds where the value and each derivative are the same from the left, from the right and at the point."""


@lru_cache(1 << 10)
def smoothness(body: Expr, name: str, order: int) -> Smoothness | None:
    """The tests for a derivative of this order, or None where there are no branches."""
    derivatives = [body]
    for _ in range(order):
        derivatives.append(derivative(derivatives[-1], name))
    switches = [part for part in _parts(derivatives, name) if _is_switch(part, name)]
    if not switches:
        return None
    agreements = [
        apply("abs", side - centre) <= _TOLERANCE * (1 + apply("abs", centre))
        for direction in (-1, 1)
        for centre, side in zip(derivatives, _just_beside(derivatives, name, direction), strict=True)
    ]
    return Smoothness(list(map(_tie, switches)), reduce(partial(apply, "and"), agreements))


def _parts(roots: list[Expr], name: str) -> list[Expr]:
    return list(walk(*roots, descend=lambda expr: name in expr.free and expr.op not in BINDERS))


def _is_switch(expr: Expr, name: str) -> bool:
    return expr.op in COMPARISONS and name in expr.free


def _tie(switch: Expr) -> Expr:
    return apply("eq", *switch.args)


def _just_beside(roots: list[Expr], name: str, direction: int) -> list[Expr]:
    """The expressions with each tie decided as it is after a small step in the direction."""
    done: dict[Expr, Expr] = {}
    for expr in _parts(roots, name):
        if name not in expr.free or expr.op in BINDERS:
            done[expr] = expr
            continue
        done[expr] = rebuild(expr, tuple(done[arg] for arg in expr.args))
        if _is_switch(expr, name):
            left, right = expr.args
            drift = direction * (derivative(left, name) - derivative(right, name))
            done[expr] = apply(expr.op, apply("if", _tie(expr), drift, done[left] - done[right]), 0)
    return [done[root] for root in roots]
