"""Finds a variable, an end and a divisor such that the target over the divisor is monotone away from that end."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.factoring import factor, vanishes
from truncverify.algebra.limits import SignNeeded
from truncverify.algebra.signs import NONNEGATIVE, NONZERO, NULL, POSITIVE, times
from truncverify.algebra.terms import ONE, Term, Unsupported, constant, symbol
from truncverify.checker.context import Fact
from truncverify.search.proof.edges import Edge, divisors, edges, needs_limit, segment, value_at
from truncverify.search.proof.numerics import Points
from truncverify.search.proof.plans import Move, Next, Plan, cases, have, plan
from truncverify.search.proof.position import Position, inside_atoms, is_exponential, linear_parts


def _is_transcendental(term: Term, name: str) -> bool:
    return any(name in each.free and each.kind not in ("variable", "base") for each in term.all_atoms)


def as_it_stands(position: Position, *, limits: bool) -> Iterator[Move]:
    """The way a target was written often suits differentiation better than its numerator does."""
    factors = factor(position.term).factors
    divided = [base for base, power in factors if power < 0 and not is_exponential(base)]
    unsettled = [base for base, power in position.context.split(position.term)[1] if power > 0]
    for name in sorted(frozenset().union(*(base.free for base in unsettled))):
        if any(name in base.free for base in divided) and any(_is_transcendental(base, name) for base in unsettled):
            yield from _from_each_end(position, name, ONE, limits)


def with_divisors(position: Position, *, limits: bool) -> Iterator[Move]:
    """From the ends at which a limit must be taken, or from the others, which cost less and read better."""
    for name in position.variables:
        carriers = [each for each in position.atoms if name in each.free]
        if len(carriers) > 1 or carriers[0].kind != "variable":
            for divisor in divisors(position, position.term, name):
                yield from _from_each_end(position, name, divisor, limits)


def _from_each_end(position: Position, name: str, divisor: Term, limits: bool) -> Iterator[Move]:
    function = position.term * divisor
    ends = [end for end in edges(position, name) if needs_limit(position, function, name, end) == limits]
    if not ends or not position.cloud.points.count:
        return
    slope = derivative(function, name)
    position.spend(20 + 3 * len(slope))
    seen = position.cloud.signs(slope)
    for end in ends:
        if -end.side in seen:
            continue
        between = segment(position, name, end)
        position.spend(20 + len(slope))
        if (between.values(slope).certain == -end.side).any():
            continue
        try:
            for cost, steps in _from_end(position, name, function, end, between):
                yield Move(cost + limits / 2, steps if divisor == ONE else have(function, position.signs, by=steps))
        except SignNeeded as needed:
            side = position.cloud.sign(needed.term)
            yield Move(2, have(needed.term * side, POSITIVE)) if side else Move(3, cases(needed.term, POSITIVE))
        except Unsupported:
            continue


def _compares_values(term: Term) -> bool:
    """Whether this is ``f(x) - f(y)``, which the order of x and y gives again whenever it is needed."""
    kinds = {each.kind for each in term.atoms}
    return len(term) == len(term.atoms) == len(term.free) == 2 and len(kinds) == 1 and kinds != {"variable"}


def _kept(position: Position, name: str, end: Edge, between: Points) -> tuple[list[Fact], list[Fact]]:
    """The facts about the variable that seem to hold all the way to the end: the linear ones, and the others."""
    linear: list[Fact] = []
    others: list[Fact] = []
    here = symbol(name)
    for term, signs in position.context.facts.items():
        if name not in term.free or signs == NULL or _compares_values(term):
            continue
        is_linear = not inside_atoms(term, name) and linear_parts(term, here.atoms[0]) is not None
        if is_linear and end.value is not None and vanishes(substitute(term, name, end.value)):
            continue
        found = set(np.unique(between.values(term).certain)) - {0}
        if found <= signs and (signs != NONZERO or len(found) == 1):
            # The far end is left out, so a fact that moves with the variable becomes strict.
            strictly = is_linear and len(position.context.signs(derivative(term, name))) == 1
            (linear if is_linear else others).append(Fact(term, signs - NULL if strictly else signs))
    return linear, others


def _from_end(
    position: Position, name: str, function: Term, end: Edge, between: Points
) -> Iterator[tuple[float, Plan]]:
    value, by_limit = value_at(position, function, name, end)
    position.spend(20 + 2 * len(value))
    if not position.cloud.allows(value, NONNEGATIVE):
        return
    is_zero, away = vanishes(value), frozenset([end.side])
    side = POSITIVE if by_limit else end.signs
    # Each choice is the signs of the slope and of the value at the end, and whether to leave out the end itself.
    choices = [(NONNEGATIVE, position.signs, side)] if not (position.strict and is_zero) else []
    if position.strict:
        choices.insert(0 if side == POSITIVE else 1, (POSITIVE, NONNEGATIVE, POSITIVE))
    linear, others = _kept(position, name, end, between)
    for extra, keep in enumerate([linear, linear + others] if others else [linear]):
        for slope, first, gap in choices:
            steps: Next = plan(
                "monotone",
                variable=name,
                start=end.value,
                side=times(gap, away),
                slope=times(slope, away),
                value=first,
                by_limit=by_limit,
                keep=keep,
            )
            assert isinstance(steps, Plan)
            if gap != end.signs and end.value is not None:
                steps = cases((symbol(name) - end.value) * end.side, POSITIVE, then=steps)
            yield (0 if is_zero else 1) + extra / 2 + (gap != end.signs and not by_limit), steps


def constant_along(position: Position) -> Iterator[Move]:
    """An identity holds if it does at one end and its derivative vanishes."""
    for name in position.variables:
        for end in edges(position, name) if position.cloud.points.count else ():
            try:
                value, by_limit = value_at(position, position.term, name, end)
            except Unsupported:
                continue
            if not by_limit or end.signs == POSITIVE:
                keep = _kept(position, name, end, segment(position, name, end))[0]
                side = times(end.signs, frozenset([end.side]))
                steps = plan(
                    "monotone",
                    variable=name,
                    start=end.value,
                    side=side,
                    slope=NULL,
                    value=NULL,
                    by_limit=by_limit,
                    keep=keep,
                )
                yield Move(1 if vanishes(value) else 2, steps)
        if len(position.cloud.signs(symbol(name))) == 2:
            yield Move(2, cases(symbol(name), NONNEGATIVE))


def near_ends(position: Position) -> Iterator[Move]:
    """Cut off a stretch next to each awkward end, on which the target is monotone. Boxes may then do the rest."""
    points = position.cloud.points
    for name in position.variables if len(position.variables) <= 2 and points.count > 20 else ():
        order = np.argsort(points.coordinates[name])
        awkward = {end.side for end in edges(position, name) if _is_awkward(position, name, end)}
        for rank, divisor in enumerate(divisors(position, position.term, name) if awkward else ()):
            slope = derivative(position.term * divisor, name)
            position.spend(20 + 3 * len(slope))
            signs = points.values(slope).certain[order]
            places, signs = points.coordinates[name][order][signs != 0], signs[signs != 0]
            if len(places) < 10:
                continue
            changes = np.flatnonzero(signs[1:] != signs[:-1])
            # With no change of sign a cut can still help, by parting two ends that need different arguments.
            first, last = (changes[0], changes[-1] + 1) if len(changes) else (len(places) * 2 // 3, len(places) // 3)
            stretches = {1: places[first // 2 : first + 1], -1: places[last : (last + len(places)) // 2 + 1]}
            steps: Next = None
            for cut in sorted({_simple_between(stretches[side][0], stretches[side][-1]) for side in awkward}):
                steps = cases(constant(cut) - symbol(name), NONNEGATIVE, then=steps)
            assert isinstance(steps, Plan)
            yield Move(3 * (len(position.variables) - 1) + (rank > 0) / 2 + 1.5 * (not len(changes)), steps)


def _is_awkward(position: Position, name: str, end: Edge) -> bool:
    """Whether boxes cannot reach this end, because it is infinite or the target is zero or singular there."""
    return (
        end.value is None or needs_limit(position, position.term, name, end) or position.seems_zero_at(name, end.value)
    )


def _simple_between(low: float, high: float) -> Fraction:
    """A short binary fraction well inside, and not far beyond the end that is nearer to 0."""
    reach = 4 + 2 * min(abs(low), abs(high)) * (low * high > 0)
    low, high = max(low, -reach), min(high, reach)
    unit = Fraction(2) ** int(np.floor(np.log2(max(high - low, 1e-12) / 2)))
    return round(Fraction((low + high) / 2) / unit) * unit
