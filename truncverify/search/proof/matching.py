"""Values for a lemma's variables at which it may bear on a goal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations, islice

import numpy as np

from truncverify.algebra.signs import NONZERO
from truncverify.algebra.terms import ONE, Atom, Term, Unsupported, symbol, total
from truncverify.checker.context import Fact
from truncverify.checker.goal import is_whole
from truncverify.checker.rules.instances import at_values
from truncverify.search.proof.lemmas import Hint, Lemma, functions_in
from truncverify.search.proof.numerics import Array, Points, Values
from truncverify.search.proof.position import Position, linear_parts, over

_MOST_TRIES, _MOST_MATCHES = 200, 8


class _Image(Points):
    """The points that some values take the sample points to. It keeps their rounding errors."""

    def __init__(self, points: Points, values: Mapping[str, Term]) -> None:
        super().__init__({name: points.floats(value) for name, value in values.items()}, points.count)
        self._values = {name: points.values(value) for name, value in values.items()}

    def _function(self, each: Atom) -> Values:
        return self._values[each.label] if each.kind == "variable" else super()._function(each)


def assignments(position: Position, hint: Hint) -> Iterator[dict[str, Term]]:
    """The values given, with the names that the goal shares. Matching fills gaps, or stands in if those miss."""
    lemma, ours = hint.lemma, frozenset(position.cloud.names)
    named = {name: symbol(name) for name in lemma.variables if name in ours} | dict(hint.values)
    if any(not value.free <= ours for value in named.values()):
        return
    if named.keys() >= set(lemma.variables):
        if any(met := _functions_met(position, functions_in(lemma.fact.term), named)) or not met:
            yield named
        is_apt = lemma.telling and all(_functions_met(position, lemma.telling, named))
        if hint.values or (is_apt and not failures(position, lemma.facts, named).any(axis=0).all()):
            return
    if not {each.kind for each in lemma.telling} <= {each.kind for each in position.term.all_atoms}:
        return
    inside = frozenset().union(*(each.free for each in lemma.telling))
    kept = {name: value for name, value in named.items() if hint.values or (inside and name not in inside)}
    tries = islice(_extended(position, lemma, kept), _MOST_TRIES)
    yield from islice((each for each in tries if each is not None and each != named), _MOST_MATCHES)


def _functions_met(position: Position, functions: list[Atom], values: dict[str, Term]) -> list[bool]:
    """Whether each function, at these values, is in the target. One that becomes a constant is left out."""
    try:
        images = [image for each in functions for image in functions_in(at_values(each.term, values))]
    except Unsupported:
        return [False]
    return [each in position.term.all_atoms for each in images]


def failures(position: Position, facts: list[Fact], values: Mapping[str, Term]) -> Array:
    """For each fact, whether it certainly fails at each sample point when its variables have these values."""
    points = position.cloud.points
    there = _Image(points, values)
    position.spend(sum(1 + len(term) for term, _ in facts))
    rows = [np.isin(there.values(term).certain, list(NONZERO - signs)) for term, signs in facts]
    return np.array(rows, dtype=bool).reshape(len(facts), points.count)


def _extended(position: Position, lemma: Lemma, values: dict[str, Term]) -> Iterator[dict[str, Term] | None]:
    """Gives None for each dead end, so that they can be counted."""
    name = next((name for name in lemma.variables if name not in values), None)
    if name is None:
        yield values
        return
    for value in _candidates(position, lemma, name, values):
        position.spend(3)
        further = values | {name: value}
        yield from _extended(position, lemma, further) if _fits(position, lemma, name, further) else [None]


def _candidates(position: Position, lemma: Lemma, name: str, values: dict[str, Term]) -> list[Term]:
    """What makes an argument of the lemma an argument of the goal; or else the goal's variables."""
    found: list[Term] = []
    known, here = values.keys() | {name}, symbol(name).atoms[0]
    for each in lemma.telling:
        parts = linear_parts(each.args[0], here) if each.free <= known else None
        if parts and name not in parts[0].free | parts[1].free:
            with suppress(Unsupported):
                slope, rest = (at_values(part, values) for part in parts)
                found += [over(argument - rest, slope) for argument in _arguments(position.term, each.kind)]
    return list(dict.fromkeys(found)) or [symbol(each) for each in position.cloud.names]


def _arguments(term: Term, kind: str) -> list[Term]:
    """The normal form takes out signs, and splits logarithms of products and exponentials of sums. This undoes that."""
    atoms = [each for each in functions_in(term) if each.kind == kind]
    inner = [each.args[0] for each in atoms]
    if kind == "log":
        inner += [both for first, second in combinations(inner, 2) for both in (over(first, second), first * second)]
        inner += [over(ONE, each) for each in inner]
    elif kind == "exp":
        inner += [total(each.args[0] * power for each, power in part if each in atoms) for part, _ in term.ordered]
    return [each * sign for each in inner if each for sign in (1, -1)]


def _fits(position: Position, lemma: Lemma, name: str, values: dict[str, Term]) -> bool:
    """Whether the functions and the hypotheses that the latest value completes are the goal's, and hold in it."""
    if name in lemma.integers and not is_whole(values[name], position.goal.integers):
        return False
    if not all(
        _functions_met(position, [each for each in lemma.telling if name in each.free <= values.keys()], values)
    ):
        return False
    completed = sorted(
        (fact for fact in lemma.facts if name in fact.term.free <= values.keys()), key=lambda f: len(f.term)
    )
    try:
        is_degenerate = any(0 not in signs and not at_values(term, values) for term, signs in completed)
    except Unsupported:
        return False
    return not (is_degenerate or any(failures(position, [fact], values).any() for fact in completed))
