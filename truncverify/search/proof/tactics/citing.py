"""Subtracts multiples of instances of cited lemmas from the target."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np

from truncverify.algebra.factoring import lowest_terms
from truncverify.algebra.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Signs
from truncverify.algebra.terms import Term, Unsupported, symbol
from truncverify.checker.context import Fact
from truncverify.checker.rules.instances import Value, at_values
from truncverify.search.proof.lemmas import Lemma, upwards
from truncverify.search.proof.matching import assignments, failures
from truncverify.search.proof.plans import PROGRESS, Move, Next, Plan, cases, have, have_all, increasing, plan
from truncverify.search.proof.position import Position
from truncverify.search.proof.tactics.targets import turn
from truncverify.search.proof.weights import cancelling, exact_ratio, weights

_MOST_INSTANCES, _MOST_MOVES = 8, 3
_FINISHING = -12.0
"""The cost of a move that leaves only hypotheses. They can look hard, but they hold at the sample points."""

_Entry: TypeAlias = tuple[float, Callable[[Position], Iterable[Move]]]


class _Instance(NamedTuple):
    fact: Fact
    by: Plan
    edges: list[Fact]
    """Hypotheses that are strict where the goal is not. Their boundaries need proofs of their own."""


class _Sum(NamedTuple):
    """The target is ``rest`` plus each weight times its instance."""

    parts: list[tuple[Term, _Instance]]
    rest: Term


def placed(position: Position, first: list[_Entry]) -> list[_Entry]:
    """After the tactics that remove variables, unless the claim's general form is at hand: that needs them all."""
    if not position.hints:
        return first
    own: list[_Entry] = [(0, by_order), (0, by_lemmas)]
    return [*first, *own] if position.hints[0].lemma.label else [*own, *first]


def by_order(position: Position) -> Iterator[Move]:
    """Instances bring in denominators ``f(a) - f(b)``, among so many facts that sorting those out would cost more."""
    term = position.term
    if len(term) == len(term.atoms) == 2 and term.atoms[0].kind == term.atoms[1].kind in ("normal_cdf", "exp", "atan"):
        high, low = term.atoms[:: position.cloud.sign(term.atoms[0].term - term.atoms[1].term) or 1]
        if position.signs == NONZERO and term in (high.term - low.term, low.term - high.term):
            yield Move(_FINISHING / 4, increasing(high.kind, high.args[0], low.args[0], POSITIVE, inverse=False))


def by_lemmas(position: Position) -> Iterator[Move]:
    instances: dict[Fact, _Instance] = {}
    for hint in position.hints if position.cloud.points.count and position.term else ():
        for values in assignments(position, hint):
            if position.signs in (NEGATIVE, NONPOSITIVE):
                # At once, since other tactics would first drop facts that the lemma may need.
                yield from turn(position)
                return
            with suppress(Unsupported):
                for found in _applied(position, hint.lemma, values):
                    if isinstance(found, Move):
                        yield found
                    elif found.fact.term:
                        instances.setdefault(found.fact, found)
    for fact, each in instances.items():
        if NONZERO in (fact.signs, position.signs) and position.goal.given(fact).evident:
            yield Move(0, have(*fact, by=each.by))
    if position.signs != NONZERO:
        # An absolute value that an instance lacks hides what the two share, so it has to be removed first.
        hiding = {each for each in position.atoms if each.kind == "abs"}
        signed = [each for fact, each in instances.items() if fact.signs != NONZERO and hiding <= set(fact.term.atoms)]
        yield from _subtractions(position, signed[:_MOST_INSTANCES])


def _applied(position: Position, lemma: Lemma, values: dict[str, Term]) -> Iterator[_Instance | Move]:
    """The instance if its hypotheses seem to hold, and splits into cases if they may hold only in part."""
    context, failing = position.context, failures(position, lemma.facts, values)
    shaky, never = np.flatnonzero(failing.any(axis=1)), failing.any(axis=0).all()
    if never and len(shaky) > 1:
        return
    position.spend(10 + 2 * len(lemma.fact.term))
    used, *hypotheses = (
        Fact(context.resolve(at_values(term, values)), signs) for term, signs in (lemma.fact, *lemma.facts)
    )
    given = [Value(name, values[name]) for name in lemma.variables if values[name] != symbol(name)]
    by = plan("instance", label=lemma.label, facts=lemma.facts, integers=lemma.integers, fact=lemma.fact, values=given)
    plain = [each for each in hypotheses if all(atom.kind == "variable" for atom in each.term.atoms)]
    edges = [each for each in plain if context.signs(each.term) - each.signs == NULL]
    if len(shaky) == 1 and context.shows(used.negated()):
        # The conclusion is known to fail, so the one doubtful hypothesis does.
        doubtful = hypotheses[shaky[0]]
        by = cases(doubtful.term, doubtful.signs, then=have(*used, by=by))
        # The other hypotheses come first, while there are still sample points to guide their proofs.
        if others := [(each, None) for each in hypotheses if each != doubtful and not context.shows(each)]:
            by = have_all([*others], then=by)
        yield _Instance(upwards(doubtful.negated()), by, [each for each in edges if each != doubtful])
    elif not never and not any(context.shows(each.negated()) or _is_target(position, each) for each in hypotheses):
        settles = exact_ratio(position.term, used.term) is not None
        if len(shaky):
            yield Move(_FINISHING / 4 if settles else 0, cases(*hypotheses[shaky[0]]))
            return
        yield _Instance(used, by, edges)
        # Where the facts are hard to satisfy, the sample points can all miss one side of a hypothesis.
        yield from (Move(PROGRESS, cases(*each)) for each in plain if settles and context.signs(each.term) == ANY)


def _is_target(position: Position, hypothesis: Fact) -> bool:
    """Up to factors whose signs are known."""
    split = position.context.split
    return not position.context.shows(hypothesis) and split(hypothesis.term)[1] == split(position.term)[1]


def _subtractions(position: Position, instances: list[_Instance]) -> Iterator[Move]:
    sums: dict[Term, _Sum] = {}
    before = _bulk(position.term)
    for each in instances:
        for options in weights(position, each.fact.term):
            for found in _taking(position, _Sum([], position.term), each, options):
                found = _continued(position, found, instances)
                position.spend(10 + 2 * len(found.rest))
                sums.setdefault(rest := lowest_terms(found.rest), found)
                if finishing := [
                    steps for signs, steps in _ways(position, found) if position.context.shows(Fact(rest, signs))
                ]:
                    yield Move(_FINISHING, finishing[0])
                    return
            if any(_bulk(rest) < before for rest in sums):
                break
    for rank, rest in enumerate(sorted(sums, key=_bulk)[:_MOST_MOVES]):
        cost = PROGRESS * (2 if _bulk(rest) < before else 0.5) + rank
        yield from (Move(cost + more, steps) for more, (_, steps) in enumerate(_ways(position, sums[rest])))


def _ways(position: Position, found: _Sum) -> Iterator[tuple[Signs, Plan]]:
    """The signs that the rest needs, and the steps. A strict sign may come from a lemma or from the rest."""
    strict = [each for _, each in found.parts if each.fact.signs == POSITIVE == position.signs]
    if strict:
        yield NONNEGATIVE, _steps(position, found, strict[0])
    yield position.signs, _steps(position, found, None)


def _taking(position: Position, so_far: _Sum, instance: _Instance, options: list[Term]) -> Iterator[_Sum]:
    cloud, (term, signs) = position.cloud, instance.fact
    for weight in options:
        position.spend(5 + len(weight))
        if signs == NULL or (position.signs != NULL and cloud.allows(weight, NONNEGATIVE)):
            rest = so_far.rest - weight * term
            position.spend(10 + len(rest))
            if cloud.allows(rest, position.signs):
                yield _Sum([*so_far.parts, (weight, instance)], rest)


def _continued(position: Position, found: _Sum, instances: list[_Instance]) -> _Sum:
    """Go on while the rest shrinks. Once a step has put it over one denominator, its parts are hard to recognise."""
    for each in instances:
        if found.rest and all(each is not used for _, used in found.parts):
            options = _taking(position, found, each, cancelling(position, found.rest, each.fact.term)[:1])
            found = next((option for option in options if _bulk(option.rest) < _bulk(found.rest)), found)
    return found


def _bulk(term: Term) -> tuple[int, int]:
    return sum(bool(each.free) for each in term.all_atoms), len(term)


def _steps(position: Position, found: _Sum, strict: _Instance | None) -> Plan:
    """``strict`` is the instance that is to make the sum positive."""
    steps: Next = None
    rest = NONNEGATIVE if strict else position.signs
    for weight, each in reversed(found.parts):
        signs = POSITIVE if each is strict else ANY if each.fact.signs == NULL else NONNEGATIVE
        steps = Plan(
            "subtract", {"weight": Fact(weight, signs), "fact": each.fact, "rest": rest}, {-2: each.by, -1: steps}
        )
        rest = position.signs if each is strict else rest
    for edge in dict.fromkeys(edge for _, each in found.parts for edge in each.edges):
        steps = cases(*edge, then=steps)
    assert isinstance(steps, Plan)
    return steps
