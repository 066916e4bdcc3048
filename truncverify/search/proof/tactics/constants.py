"""Constants that are zero although their normal form is not, as at a point of contact that is irrational."""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpz_mat

from truncverify.algebra.factoring import vanishes
from truncverify.algebra.interval import exact_rational
from truncverify.algebra.ranges import Ranges
from truncverify.algebra.signs import ANY, NULL
from truncverify.algebra.terms import ZERO, Term, total
from truncverify.checker.context import Fact
from truncverify.search.proof.plans import Move, increasing, subtracting
from truncverify.search.proof.position import Position, divide

_NEGLIGIBLE, _SCALE = 1e-35, 2**100
_MOST_LOGARITHMS, _LARGEST_POWER = 8, 12


def seems_to_vanish(term: Term) -> bool:
    return vanishes(term) or (not term.free and bool(abs(Ranges({}).of(term).ball) < _NEGLIGIBLE))


def by_logarithms(position: Position) -> Iterator[Move]:
    """Remove a logarithm by a relation with small whole coefficients, which lattice reduction finds."""
    logs = [each for each in position.term.atoms if each.kind == "log"]
    if not (1 < len(logs) <= _MOST_LOGARITHMS and 0 in position.signs and seems_to_vanish(position.term)):
        return
    sizes = [int(exact_rational((Ranges({}).of(each.term).ball * _SCALE).mid()).floor()) for each in logs]
    rows = [[*(int(other is each) for other in logs), size] for each, size in zip(logs, sizes, strict=True)]
    *counts, _ = fmpz_mat(rows).lll().tolist()[0]
    relation = total(each.term * int(count) for each, count in zip(logs, counts, strict=True))
    if max(map(abs, counts)) <= _LARGEST_POWER and seems_to_vanish(relation):
        weight = Fact(divide(position.term, relation, relation.atoms[-1])[0], ANY)
        by = increasing("exp", relation, ZERO, NULL, inverse=True)
        yield Move(0, subtracting(weight, Fact(relation, NULL), position.signs, by), forced=True)
