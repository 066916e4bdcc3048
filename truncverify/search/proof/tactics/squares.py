"""Writes a small polynomial as a sum of squares plus constant multiples of the facts."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
from flint import fmpq, fmpq_mat

from truncverify.algebra.signs import NONNEGATIVE, NONZERO, NULL, POSITIVE, opposite
from truncverify.algebra.terms import ONE, Monomial, Term, constant, product, rational, total
from truncverify.checker.context import Fact
from truncverify.search.proof.numerics import Array
from truncverify.search.proof.plans import Move, Next, Plan, plan
from truncverify.search.proof.position import Position

_MOST_ATOMS, _LARGEST_BASIS, _MOST_UNKNOWNS = 8, 12, 14
_REACH, _CUTS_PER_SQUARED_UNKNOWN = 200.0, 50
_DENOMINATORS = (2, 12, 120, 5040, 10**7)


def sum_of_squares(position: Position) -> Iterator[Move]:
    """A Gram matrix is found in floats, rounded to short fractions and factored exactly."""
    term, degree = position.term, _degree(position.term)
    if degree is None or not 1 < len(term.atoms) <= _MOST_ATOMS:
        return
    known = [Fact(t, s) if -1 not in s else Fact(-t, opposite(s)) for t, s in position.context.facts.items()]
    usable = [fact for fact in known if fact.signs != NONZERO and (_degree(fact.term) or 99) <= degree + degree % 2]
    facts = [fact for fact in usable if set(fact.term.atoms) <= set(term.atoms)]
    for chosen in ([], facts) if facts else ([],):
        if steps := _decomposed(position, chosen, _basis([term, *(fact.term for fact in chosen)], (degree + 1) // 2)):
            yield Move(0, steps, forced=True)
            return


def _decomposed(position: Position, facts: list[Fact], basis: list[Term]) -> Plan | None:
    if not 1 < len(basis) <= _LARGEST_BASIS:
        return None
    pairs = list(combinations_with_replacement(range(len(basis)), 2))
    columns = [*(fact.term for fact in facts), *(basis[i] * basis[j] * (1 + (i != j)) for i, j in pairs)]
    position.spend(100 + 10 * len(columns))
    if (solutions := _solutions(columns, position.term)) is None or len(solutions) > _MOST_UNKNOWNS + 1:
        return None
    floats = np.array([[float(entry) for entry in row] for row in solutions])
    signed = [index for index, fact in enumerate(facts) if fact.signs != NULL]
    size = len(basis) + len(signed)
    pencil = np.zeros((len(solutions), size, size))
    for column, (i, j) in enumerate(pairs, len(facts)):
        pencil[:, i, j] = pencil[:, j, i] = floats[:, column]
    for place, index in enumerate(signed, len(basis)):
        pencil[:, place, place] = floats[:, index]
    position.spend(5 * _CUTS_PER_SQUARED_UNKNOWN * (len(solutions) - 1) ** 2)
    best = _most_definite(pencil)
    for denominator in _DENOMINATORS:
        short = [fmpq(1), *(rational(Fraction(value).limit_denominator(denominator)) for value in best)]
        exact = (fmpq_mat([short]) * fmpq_mat(solutions)).entries()
        squares = _squares(basis, dict(zip(pairs, exact[len(facts) :], strict=True)))
        is_valid = squares is not None and all(exact[index] >= 0 for index in signed)
        if is_valid and (steps := _subtracted(position, [*zip(exact, facts, strict=False), *(squares or ())])):
            return steps
    return None


def _degree(term: Term) -> int | None:
    """As a polynomial in its atoms, if it is one with rational coefficients."""
    if all(each.free and isinstance(power, int) and power > 0 for monomial in term.parts for each, power in monomial):
        return max(map(_monomial_degree, term.parts), default=0)
    return None


def _monomial_degree(monomial: Monomial) -> int:
    return int(sum(power for _, power in monomial))


def _basis(terms: list[Term], degree: int) -> list[Term]:
    """The monomials that a square may have, with 1 last. One whose own square nothing can cancel is of no use."""
    present, atoms = {monomial for term in terms for monomial in term.parts}, terms[0].atoms
    if (len(atoms) + degree) * degree > 5 * _MOST_ATOMS:
        return []
    choices = (each for n in range(degree, -1, -1) for each in combinations_with_replacement(atoms, n))
    basis, count = [product(each.term for each in chosen) for chosen in choices], 0
    while count != (count := len(basis)):
        mixed = present.union(*((a * b).parts for index, a in enumerate(basis) for b in basis[:index]))
        basis = [each for each in basis if (each * each).parts.keys() <= mixed]
    return basis


def _solutions(columns: list[Term], wanted: Term) -> list[list[fmpq]] | None:
    """One combination of the columns that gives the wanted term, and then a basis of those that give zero."""
    monomials = dict.fromkeys(monomial for term in (*columns, wanted) for monomial, _ in term.ordered)
    reduced, rank = fmpq_mat([[term.parts.get(each, 0) for term in (*columns, -wanted)] for each in monomials]).rref()
    rows = {next(index for index, entry in enumerate(row) if entry): row for row in reduced.tolist()[:rank]}
    if len(columns) in rows:
        return None
    free = [index for index in range(len(columns), -1, -1) if index not in rows]
    return [[-rows[i][own] if i in rows else fmpq(int(i == own)) for i in range(len(columns))] for own in free]


def _most_definite(pencil: Array) -> Array:
    """The weights of the later matrices that make the least eigenvalue of the sum largest, by the ellipsoid method."""
    count = len(pencil) - 1
    centre, axes = np.zeros(count), np.eye(count) * _REACH * max(np.abs(pencil[0]).max(), 1)
    best, highest = centre, -np.inf
    # In one dimension the usual update is singular, and that of two dimensions still keeps the optimum.
    n = max(count, 2)
    for _ in range(_CUTS_PER_SQUARED_UNKNOWN * n * n * bool(count)):
        values, vectors = np.linalg.eigh(pencil[0] + np.tensordot(centre, pencil[1:], 1))
        best, highest = (centre, values[0]) if values[0] >= highest else (best, highest)
        rise = axes.T @ (pencil[1:] @ vectors[:, 0] @ vectors[:, 0])
        if not 1e-13 < (length := np.linalg.norm(rise)) < np.inf or values[0] + length < -1e-9:
            break
        step = axes @ rise / length
        centre = centre + step / (n + 1)
        axes = n / np.sqrt(n * n - 1) * (axes - (1 - np.sqrt((n - 1) / (n + 1))) * np.outer(step, rise / length))
    return best


def _squares(basis: list[Term], gram: dict[tuple[int, int], fmpq]) -> list[tuple[fmpq, Fact]] | None:
    """By completing one square after another. None unless the matrix is positive semidefinite."""
    found = []
    for i in range(len(basis)):
        row = {j: gram[i, j] for j in range(i, len(basis)) if gram[i, j]}
        if row and not row.get(i, 0) > 0:
            return None
        if row:
            root = total(basis[j] * (entry / row[i]) for j, entry in row.items())
            found.append((row[i], Fact(root * root, POSITIVE if root == ONE else NONNEGATIVE)))
            for j, k in combinations_with_replacement(row, 2):
                gram[j, k] -= row[j] * row[k] / row[i]
    return found


def _subtracted(position: Position, parts: list[tuple[fmpq, Fact]]) -> Plan | None:
    """A strict part goes first, and what it leaves need only not be negative."""
    parts = sorted((part for part in parts if part[0]), key=lambda part: part[1].signs != POSITIVE)
    if not parts or (position.strict and parts[0][1].signs != POSITIVE):
        return None
    steps: Next = None
    for weight, fact in reversed(parts):
        signs = position.context.signs(constant(weight))
        steps = plan("subtract", steps, weight=Fact(constant(weight), signs), fact=fact, rest=NONNEGATIVE)
    assert isinstance(steps, Plan)
    return steps
