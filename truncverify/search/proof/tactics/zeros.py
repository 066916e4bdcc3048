"""Finds the places where a target vanishes or turns, and splits there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from truncverify.algebra import functions
from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.factoring import factor, vanishes
from truncverify.algebra.signs import NONNEGATIVE
from truncverify.algebra.terms import Monomial, Term, Unsupported, constant, exponent, symbol, total
from truncverify.search.proof.plans import Move, cases
from truncverify.search.proof.position import (
    Position,
    common_step,
    inside_atoms,
    linear_parts,
    over,
)


def _root(term: Term, name: str) -> Term | None:
    """Where a term vanishes, if the variable is inside one atom and the steps can be undone one by one."""
    carriers = [each for each in term.atoms if name in each.free]
    if len(carriers) > 1:
        return _root_of_two_products(term, name)
    if not carriers or (parts := linear_parts(term, each := carriers[0], step := common_step(each, term))) is None:
        return None
    value = over(-parts[1], parts[0])
    if each.kind == "exp":
        return _root(each.args[0] * step - functions.log(value), name)
    value = value if step == 1 else functions.abs_power(value, exponent(1 / Fraction(step)))
    if each.kind == "log":
        return _root(each.args[0] - functions.exp(value), name)
    return value if each.kind == "variable" else _root(each.args[0] - value, name) if each.kind == "base" else None


def _root_of_two_products(term: Term, name: str) -> Term | None:
    """``a*x**p == b*x**q`` is linear in ``log(x)``."""
    groups: dict[Monomial, list[Term]] = {}
    for part in term.monomials():
        groups.setdefault(frozenset(pair for pair in part.ordered[0][0] if name in pair[0].free), []).append(part)
    if len(groups) != 2:
        return None
    first, second = (functions.log(total(parts)) for parts in groups.values())
    return _root(first - second, name) if sum(name in each.free for each in (first - second).atoms) == 1 else None


def _roots(position: Position, name: str, terms: list[Term]) -> Iterator[Term]:
    for term in terms:
        with suppress(Unsupported):
            if (root := _root(term, name)) is not None:
                yield position.context.resolve(root)


def _turning_points(position: Position, name: str) -> list[Term]:
    slope = derivative(position.term, name)
    position.spend(10 + 4 * len(slope))
    factors = [base for base, power in factor(slope).factors if power > 0] if len(slope) < 60 else []
    return list(_roots(position, name, [slope, *factors]))


def _likely_zeros(position: Position, name: str) -> Iterator[Term]:
    others = [symbol(other) for other in position.variables if other != name]
    yield from (constant(value) for value in (0, 1, Fraction(1, 2), -1))
    yield from (value for other in others for value in (other, -other, 1 - other))
    yield from _roots(position, name, position.arguments)
    if not others:
        points = position.cloud.points
        for index in np.argsort(-np.nan_to_num(points.values(position.term).error))[:3]:
            if abs(x := points.coordinates[name][index]) < 100:
                yield constant(Fraction(x).limit_denominator(12))


def _vanishes_at(position: Position, name: str, value: Term) -> bool:
    if not position.seems_zero_at(name, value):
        return False
    return vanishes(position.context.resolve(substitute(position.term, name, value)))


def at_zeros(position: Position) -> Iterator[Move]:
    """Split where the target vanishes identically or turns, so that each case has that place as an end."""
    cloud, seen = position.cloud, set()
    for name in position.variables if cloud.points.count else ():
        turning = _turning_points(position, name)
        for value in dict.fromkeys([*_likely_zeros(position, name), *turning]):
            gap = symbol(name) - value
            if (key := factor(gap).factors) in seen or len(cloud.signs(gap)) < 2:
                continue
            seen.add(key)
            position.spend(10 + len(position.term) // 2)
            with suppress(Unsupported):
                if _vanishes_at(position, name, value):
                    position.touches = True
                    yield Move(0, cases(gap, NONNEGATIVE))
                elif value in turning and inside_atoms(position.term, name):
                    yield Move(1, cases(gap, NONNEGATIVE))
