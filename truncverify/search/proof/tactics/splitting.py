"""Chooses cases by sign."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from truncverify.algebra.factoring import factor
from truncverify.algebra.signs import NONNEGATIVE, NONZERO, POSITIVE
from truncverify.algebra.terms import Atom, symbol
from truncverify.checker.goal import Goal
from truncverify.search.proof.plans import Move, Plan, cases, have, plan
from truncverify.search.proof.position import (
    Position,
    bounds,
    linear_parts,
)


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
                    forget = partial(_forget_new, position)
                    steps = cases(inner, NONNEGATIVE, forget, otherwise=forget)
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
                if not side:
                    # The others can wait, rather than be tried in every order.
                    return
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
