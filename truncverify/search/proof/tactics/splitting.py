"""Chooses cases."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.factoring import factor, vanishes
from truncverify.algebra.signs import NONNEGATIVE, NONZERO, POSITIVE
from truncverify.algebra.terms import Term, Unsupported, constant, symbol
from truncverify.search.proof.plans import Move, cases, have, plan
from truncverify.search.proof.position import Position, inside_atoms, linear_parts, over, short_rational

_FEW_VALUES = 4


def few_whole_values(position: Position) -> Iterator[Move]:
    """Take the values of an integer one by one, if it has few; and round its bounds."""
    for name in sorted(position.goal.integers):
        low, high, low_open, high_open = position.context.ranges.of(symbol(name))
        if not any(name in term.free for term in (position.term, *position.context.facts)):
            continue
        for end, side, is_open in ((low, 1, low_open), (high, -1, high_open)):
            if (
                end.is_finite()
                and abs(end) < 1e6
                and (is_open or not end.is_integer() or (side > 0 and 0 < high - low <= _FEW_VALUES))
            ):
                whole = (
                    (short_rational(end, -side) * side).floor()
                    if end.is_integer()
                    else int((end * side).floor().unique_fmpz() or 0)
                )
                yield Move(0, plan("whole", term=symbol(name) * side - int(whole)), forced=True)
                return


def whole_values(position: Position) -> Iterator[Move]:
    """Treat the least value of an integer, or the two sides of 0, on their own."""
    for name in sorted(position.goal.integers & position.term.free):
        low, high = position.context.ranges.of(symbol(name))[:2]
        if low < 0 < high:
            yield Move(1, plan("whole", term=symbol(name)))
        elif low.is_finite() and low.is_integer() and abs(low) < 1e6:
            yield Move(1 if high - low < 40 else 3, plan("whole", term=symbol(name) - short_rational(low, 1)))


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
                yield Move(2 * abs(side) + (not own), cases(inner, NONNEGATIVE), forced=own)
                return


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
    for term, signs in position.inequalities:
        if signs == NONNEGATIVE and len(term) <= 2 and term.free <= position.term.free:
            yield Move(3, cases(term, POSITIVE))
    for name in position.variables:
        for other in position.variables:
            if name < other and len(cloud.signs(symbol(name) - symbol(other))) == 2:
                yield Move(4, cases(symbol(name) - symbol(other), NONNEGATIVE))


def _candidates(position: Position, name: str) -> Iterator[Term]:
    others = [symbol(other) for other in position.variables if other != name]
    yield from (constant(value) for value in (0, 1, Fraction(1, 2), -1))
    yield from (value for other in others for value in (other, -other, 1 - other))
    here = symbol(name).atoms[0]
    arguments = [each.args[0] for each in position.term.all_atoms if each.args and name in each.free]
    slope = derivative(position.term, name)
    if len(slope) < 60:
        arguments += [base for base, _ in factor(slope).factors]
    for argument in arguments:
        if not inside_atoms(argument, name) and (parts := linear_parts(argument, here)):
            yield over(-parts[1], parts[0])
    if not others and position.cloud.points.count:
        points = position.cloud.points
        values = points.values(position.term)
        for index in np.argsort(-np.nan_to_num(values.error))[:3]:
            if abs(x := points.coordinates[name][index]) < 100:
                yield constant(Fraction(x).limit_denominator(12))


def at_zeros(position: Position) -> Iterator[Move]:
    """Split where the target vanishes identically, so that each case has that place as an end."""
    cloud, seen = position.cloud, set()
    for name in position.variables:
        for value in dict.fromkeys(_candidates(position, name)):
            gap = symbol(name) - value
            if (key := factor(gap).factors) in seen or len(cloud.signs(gap)) < 2:
                continue
            seen.add(key)
            position.spend(10 + len(position.term) // 2)
            there = cloud.points.moved(name, cloud.points.floats(value)).values(position.term)
            if np.mean(there.error > 1e-4) > 0.8 or not there.certain.any():
                with suppress(Unsupported):
                    if vanishes(position.context.resolve(substitute(position.term, name, value))):
                        yield Move(0, cases(gap, NONNEGATIVE))
