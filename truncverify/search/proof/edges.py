"""The ends of a variable's range, a term's values there, and what to divide it by before differentiating."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from truncverify.algebra.calculus import substitute
from truncverify.algebra.factoring import factor, factor_power
from truncverify.algebra.limits import limit
from truncverify.algebra.signs import POSITIVE, Signs
from truncverify.algebra.terms import ONE, Term, Unsupported, product, symbol
from truncverify.checker.context import Fact
from truncverify.checker.goal import all_conditions
from truncverify.search.proof.numerics import Array, Points
from truncverify.search.proof.position import REMOVABLE, Position, bounds

_MOST_LEVELS = 4


class Edge(NamedTuple):
    """``side * (x - value)`` has these signs. A value of None is infinite."""

    value: Term | None
    side: int
    signs: Signs


def edges(position: Position, name: str) -> list[Edge]:
    found = [Edge(*bound) for bound in bounds(position.context, symbol(name).atoms[0]) if name not in bound.value.free]
    return found + [Edge(None, side, POSITIVE) for side in (1, -1) if not any(end.side == side for end in found)]


def touches(position: Position) -> bool:
    """Whether the target is known to reach zero, or seems to on a face."""
    if not position.touches and position.cloud.points.count:
        ends = [(name, end.value) for name in position.variables for end in edges(position, name)]
        position.spend(len(ends) * (10 + len(position.term) // 2))
        position.touches = any(value is not None and position.seems_zero_at(name, value) for name, value in ends)
    return position.touches


def is_singular(position: Position, name: str) -> bool:
    return any(needs_limit(position, position.term, name, end) for end in edges(position, name))


def divisors(position: Position, term: Term, name: str) -> list[Term]:
    """The inverses of the coefficients that, once divided out, let a derivative remove an atom or lower its degree."""
    leads = []
    moving = [each for each in term.atoms if name in each.free]
    removable = [each for each in moving if each.kind in REMOVABLE]
    for each in removable or moving:
        parts = term.coefficients(each)
        leads.append(parts[max(parts)])
        if each.kind == "exp":
            leads += [parts[min(parts)], parts[max(parts)] * each.power(max(parts))]
    exponentials = [each for each in moving if each.kind == "exp"]
    levels = [
        product(each.power(-dict(monomial).get(each, 0)) for each in exponentials) for monomial, _ in term.ordered
    ]
    found = list(dict.fromkeys([ONE, *levels]))[:_MOST_LEVELS]
    for lead in leads:
        position.spend(10 + 3 * len(lead))
        factors = [(base, power) for base, power in factor(lead).factors if name in base.free]
        if all(signs := [position.cloud.sign(base) for base, _ in factors]):
            flip = (-1) ** sum(sign < 0 and power % 2 == 1 for sign, (_, power) in zip(signs, factors, strict=True))
            found.append(product(factor_power(base, -power) for base, power in factors) * flip)
    return list(dict.fromkeys(found))


def spread(count: int) -> Array:
    """Numbers between 0 and 1, evenly spread in every part of the list."""
    return (np.arange(count) * 0.618034 + 0.3) % 1


def segment(position: Position, name: str, end: Edge) -> Points:
    """For each sample point, one between it and the end."""
    points = position.cloud.points
    here, share = points.coordinates[name], spread(points.count)
    if end.value is None:
        return points.moved(name, here - end.side * (1 + np.abs(here)) * share / (1 - share))
    return points.moved(name, here + (points.floats(end.value) - here) * share)


def needs_limit(position: Position, function: Term, name: str, end: Edge) -> bool:
    if end.value is None:
        return True
    conditions = [fact for fact in all_conditions(function, smooth=False) if name in fact.term.free]
    try:
        return any(
            position.context.shows(Fact(substitute(term, name, end.value), signs).negated())
            for term, signs in conditions
        )
    except Unsupported:
        return True


def value_at(position: Position, function: Term, name: str, end: Edge) -> tuple[Term, bool]:
    """The value at an end, and whether it is a limit."""
    if end.value is not None and not needs_limit(position, function, name, end):
        return position.context.resolve(substitute(function, name, end.value)), False
    position.spend(200 + 60 * len(function))
    value, infinite = limit(function, name, end.value, end.side, position.context.signs)
    if infinite:
        raise Unsupported("an infinite limit")
    return value, True
