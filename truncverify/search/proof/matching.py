"""Values for a lemma's variables at which it may bear on a goal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations, islice

import numpy as np

from truncverify.algebra.signs import NONZERO
from truncverify.algebra.terms import ONE, Term, Unsupported, symbol, total
from truncverify.checker.context import Fact
from truncverify.checker.goal import is_whole
from truncverify.checker.rules.instances import at_values
from truncverify.search.proof.lemmas import Hint, Lemma, functions_in
from truncverify.search.proof.numerics import Array, Points
from truncverify.search.proof.position import REMOVABLE, Position, linear_parts, over

_MOST_TRIES, _MOST_MATCHES = 400, 8


def assignments(position: Position, hint: Hint) -> Iterator[dict[str, Term]]:
    """A name that the goal shares is tried as it is. The other variables are matched, or all if none has a value."""
    lemma, ours = hint.lemma, frozenset(position.cloud.names)
    named = {name: symbol(name) for name in lemma.variables if name in ours} | dict(hint.values)
    if not all(value.free <= ours for value in named.values()):
        return
    if is_complete := named.keys() >= set(lemma.variables):
        yield named
    if not (is_complete and hint.values):
        tries = islice(_extended(position, lemma, named if hint.values else {}), _MOST_TRIES)
        yield from islice((each for each in tries if each is not None and each != named), _MOST_MATCHES)


def failures(position: Position, facts: list[Fact], values: Mapping[str, Term]) -> Array:
    """For each fact, whether it certainly fails at each sample point when its variables have these values."""
    points = position.cloud.points
    there = Points({name: points.floats(value) for name, value in values.items()}, points.count)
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
    for each in lemma.functions:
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
    # An exponential may have been divided out of the target, so it counts only where nothing else does.
    telling = [each for each in lemma.functions if each.kind in REMOVABLE] or lemma.functions
    completed = [fact for fact in lemma.facts if name in fact.term.free <= values.keys()]
    try:
        images = [at_values(each.term, values) for each in telling if name in each.free <= values.keys()]
        if any(each not in position.term.all_atoms for image in images for each in functions_in(image)):
            return False
        if failures(position, completed, values).any():
            return False
        return all(0 in signs or at_values(term, values) for term, signs in completed)
    except Unsupported:
        return False
