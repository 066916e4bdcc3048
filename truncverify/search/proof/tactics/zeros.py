"""Finds the places where a target vanishes or turns, and splits there."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

import numpy as np

from truncverify.algebra import functions
from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.factoring import factor, vanishes
from truncverify.algebra.signs import NONNEGATIVE, NONZERO
from truncverify.algebra.terms import PI, Monomial, Term, Unsupported, constant, exponent, symbol, total
from truncverify.search.proof.numerics import Array, Points
from truncverify.search.proof.plans import PROGRESS, Move, cases
from truncverify.search.proof.position import (
    Position,
    common_step,
    inside_atoms,
    linear_parts,
    over,
)
from truncverify.search.proof.tactics.constants import seems_to_vanish

_MOST_VALLEYS, _ZOOMS, _SMALL = 6, 5, range(-4, 5)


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
        for place in _touching_places(position, name):
            yield from _closed_forms(place)


def _touching_places(position: Position, name: str) -> Iterator[float]:
    """The minima of a target in one variable at which it is lost in rounding."""
    slope, places = derivative(position.term, name), np.sort(position.cloud.points.coordinates[name])
    for low, high in _valleys(slope, name, places)[:_MOST_VALLEYS]:
        for _ in range(_ZOOMS):
            position.spend(10 + len(slope))
            low, high = next(iter(_valleys(slope, name, np.linspace(low, high, 200))), (low, high))
        if Points({name: np.array([(low + high) / 2])}, 1).values(position.term).error[0] > 1e-4:
            yield (low + high) / 2


def _valleys(slope: Term, name: str, places: Array) -> list[tuple[float, float]]:
    signs = Points({name: places}, len(places)).values(slope).certain
    places, signs = places[signs != 0], signs[signs != 0]
    return [(places[index], places[index + 1]) for index in np.flatnonzero(signs[:-1] < signs[1:])]


def _closed_forms(place: float) -> Iterator[Term]:
    """Simple functions of a short fraction that come close."""
    sign, size = int(np.sign(place)), min(max(abs(place), 1e-9), 100)
    forms: list[tuple[float, Callable[[Term], Term]]] = [
        (size, lambda q: q),
        (size / np.pi, lambda q: q * PI),
        (size * size, lambda q: functions.abs_power(q, functions.HALF)),
        (np.exp(size), functions.log),
        (np.log(size), functions.exp),
        (np.tan(size), functions.atan),
    ]
    for value, form in forms:
        if abs((short := Fraction(value).limit_denominator(48)) - value) < 1e-4 and abs(short) < 1000:
            yield form(constant(short)) * sign
    for lead, middle in product(_SMALL[_SMALL.index(1) :], _SMALL):
        # It may solve a quadratic with small whole coefficients.
        root = 2 * lead * size + middle
        if middle and abs(root * root - (square := round(root * root))) < 1e-6:
            exact = functions.abs_power(constant(square), functions.HALF) * int(np.sign(root))
            yield (exact - middle) * Fraction(sign, 2 * lead)


def _bends(position: Position, name: str) -> Iterator[Term]:
    """Where a higher derivative changes sign, and the mirror images of 0 in those places."""
    rate = derivative(position.term, name)
    for _ in range(2):
        rate = derivative(rate, name)
        position.spend(10 + 4 * len(rate))
        factors = [base for base, power in factor(rate).factors if power > 0] if len(rate) < 60 else []
        for root in _roots(position, name, [base for base in factors if len(position.cloud.signs(base)) == 2]):
            yield from (root, 2 * root)


def at_bends(position: Position) -> Iterator[Move]:
    """Split where the target or its slope vanishes and the curvature turns. Each side may then be concave."""
    for name in position.variables if position.cloud.points.count else ():
        slope = derivative(position.term, name)
        for value in _bends(position, name) if inside_atoms(position.term, name) else ():
            if len(position.cloud.signs(gap := symbol(name) - value)) == 2:
                position.spend(20 + 2 * len(slope))
                with suppress(Unsupported):
                    if any(vanishes(substitute(term, name, value)) for term in (position.term, slope)):
                        yield Move(PROGRESS, cases(gap, NONNEGATIVE))


def _vanishes_at(position: Position, name: str, value: Term) -> bool:
    if not position.seems_zero_at(name, value):
        return False
    return seems_to_vanish(position.context.resolve(substitute(position.term, name, value)))


def at_zeros(position: Position) -> Iterator[Move]:
    """Split where the target vanishes identically or turns, so that each case has that place as an end."""
    cloud, seen = position.cloud, set()
    for name in position.variables if cloud.points.count else ():
        turning = _turning_points(position, name)
        for value in dict.fromkeys([*_likely_zeros(position, name), *turning]):
            gap = symbol(name) - value
            # A turning point may lie far beyond the sample points.
            is_far = value in turning and len(position.variables) == 1 and position.context.signs(gap) >= NONZERO
            if (key := factor(gap).factors) in seen or (len(cloud.signs(gap)) < 2 and not is_far):
                continue
            seen.add(key)
            position.spend(10 + len(position.term) // 2)
            with suppress(Unsupported):
                if _vanishes_at(position, name, value):
                    position.touches = True
                    yield Move(PROGRESS * (len(position.variables) == 1), cases(gap, NONNEGATIVE))
                elif value in turning and inside_atoms(position.term, name):
                    yield Move(1, cases(gap, NONNEGATIVE))
