"""Chooses cases."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np

from truncverify.algebra import functions
from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.factoring import factor, vanishes
from truncverify.algebra.signs import NONNEGATIVE, NONZERO, POSITIVE
from truncverify.algebra.terms import Atom, Monomial, Term, Unsupported, constant, exponent, symbol, total
from truncverify.checker.context import Fact
from truncverify.checker.goal import Goal, is_whole
from truncverify.search.proof.plans import Move, Plan, cases, have, plan
from truncverify.search.proof.position import (
    Position,
    bounds,
    common_step,
    exact_rational,
    inside_atoms,
    linear_parts,
    over,
)

_FEW_VALUES = 4


def few_whole_values(position: Position) -> Iterator[Move]:
    """Round the bounds of whole numbers, and take the values of an integer one by one if it has few."""
    integers = position.goal.integers
    gaps = [term for term, signs in position.inequalities if signs == POSITIVE and is_whole(term, integers)]
    for term in gaps:
        if not position.context.shows(Fact(term - 1, NONNEGATIVE)):
            yield Move(0, plan("whole", term=term), forced=True)
            return
    for name in sorted(integers & position.term.free.union(*(term.free for term in position.context.facts))):
        low, high, low_open, high_open = position.context.ranges.of(symbol(name))
        for end, side, is_open in ((low, 1, low_open), (high, -1, high_open)):
            is_few = side > 0 and 0 < high - low <= _FEW_VALUES
            if abs(end) < 1e9 and (is_open or not end.is_integer() or is_few):
                yield Move(
                    0, plan("whole", term=symbol(name) * side - int((exact_rational(end) * side).floor())), forced=True
                )
                return


def whole_values(position: Position) -> Iterator[Move]:
    """Treat the least value of an integer, or the two sides of 0, on their own."""
    for name in sorted(position.goal.integers & position.term.free):
        low, high = position.context.ranges.of(symbol(name))[:2]
        if low < 0 < high:
            yield Move(1, plan("whole", term=symbol(name)))
        elif (near := low if low >= 0 else high).is_integer() and abs(near) < 1e6:
            away = (symbol(name) - exact_rational(near)) * (1 if low >= 0 else -1)
            yield Move(1 if high - low < 40 else 3, plan("whole", term=away))


def remove_abs(position: Position) -> Iterator[Move]:
    """Innermost first, and the target's before those of the facts that bear on it."""
    context, cloud = position.context, position.cloud
    related = [term for term in context.facts if term.free & position.term.free]
    for term in (position.term, *related):
        for each in term.all_atoms:
            if each.kind == "abs":
                (inner,), own = each.args, term is position.term
                if side := cloud.sign(inner):
                    yield Move(0, have(inner * side, NONNEGATIVE))
                steps = cases(inner, NONNEGATIVE)
                if own and _bounds_it_above(position, each) and any(other.kind != "variable" for other in inner.atoms):
                    # Both p <= u and -p <= u must hold everywhere, so knowing the sign of p would be no help.
                    steps = Plan(steps.rule, steps.arguments, dict.fromkeys((-2, -1), partial(_forget_new, position)))
                yield Move(2 * abs(side) + (not own), steps, forced=own)
                return


def _bounds_it_above(position: Position, each: Atom) -> bool:
    parts = linear_parts(position.term, each)
    return parts is not None and position.cloud.sign(parts[0]) == -sum(position.signs) != 0


def _forget_new(position: Position, goal: Goal) -> Plan:
    return plan("forget", terms=[term for term in goal.context.facts if term not in position.context.facts])


def on_facts(position: Position) -> Iterator[Move]:
    """Split a fact that is a product, or that only says "not zero"."""
    context, cloud = position.context, position.cloud
    for term, signs in context.facts.items():
        if not term.free & position.term.free:
            continue
        if signs == NONZERO:
            side = cloud.sign(term)
            if len(context.signs(term)) > 1 and (not side or set(term.atoms) <= set(position.term.all_atoms)):
                yield Move(2, have(term * side, POSITIVE)) if side else Move(1, cases(term, POSITIVE))
        elif len(factors := factor(term).factors) > 1:
            base = next((base for base, _ in factors if len(context.signs(base)) > 1), None)
            if base is not None:
                side = cloud.sign(base) or 1
                yield Move(1, cases(base * side, POSITIVE))


def on_signs(position: Position) -> Iterator[Move]:
    """Split a variable at 0, take a closed end on its own, or order two variables."""
    cloud = position.cloud
    for name in position.variables:
        if len(cloud.signs(symbol(name))) == 2:
            yield Move(2, cases(symbol(name), NONNEGATIVE))
    for name in position.variables if len(position.variables) > 1 else ():
        for value, side, signs in bounds(position.context, symbol(name).atoms[0]):
            if signs == NONNEGATIVE and len(value) <= 1:
                yield Move(3, cases((symbol(name) - value) * side, POSITIVE))
    for name in position.variables:
        for other in position.variables:
            if name < other and len(cloud.signs(symbol(name) - symbol(other))) == 2:
                yield Move(4, cases(symbol(name) - symbol(other), NONNEGATIVE))


def by_symmetry(position: Position) -> Iterator[Move]:
    """Order two variables that play the same part in a polynomial, since it is often tight where they are equal."""
    points, term = position.cloud.points, position.term
    if points.count and all(each.kind == "variable" for each in position.atoms):
        for name, other in combinations(position.variables, 2):
            swapped = points.moved(name, points.coordinates[other]).moved(other, points.coordinates[name])
            position.spend(10 + len(term) // 2)
            gap = symbol(name) - symbol(other)
            if (
                np.allclose(swapped.values(term).size, points.values(term).size, atol=1e-3)
                and len(position.cloud.signs(gap)) == 2
            ):
                yield Move(0, cases(gap, NONNEGATIVE))
                return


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
                if position.seems_zero_at(name, value) and vanishes(
                    position.context.resolve(substitute(position.term, name, value))
                ):
                    position.touches = True
                    yield Move(0, cases(gap, NONNEGATIVE))
                elif value in turning and inside_atoms(position.term, name):
                    yield Move(1, cases(gap, NONNEGATIVE))
