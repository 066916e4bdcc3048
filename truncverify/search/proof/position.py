"""A goal as the tactics see it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from math import comb, gcd, lcm, prod
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from truncverify.algebra.factoring import denominators, lowest_terms, whole_power
from truncverify.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Signs, opposite
from truncverify.algebra.terms import ZERO, Atom, Exponent, Term, Unsupported, constant, exponent, total
from truncverify.checker.context import Context, Fact
from truncverify.checker.goal import Goal
from truncverify.search.proof.cloud import Cloud
from truncverify.search.proof.lemmas import Hint

_LONGEST_QUOTIENT, _MOST_DIVISIONS = 300, 40
REMOVABLE = ("log", "normal_cdf", "atan", "integral", "polygamma")
"""The atoms that a derivative removes where they stand alone. It never removes an exponential."""


class Bound(NamedTuple):
    """``side * (v - value)`` has these signs: side 1 is a lower bound."""

    value: Term
    side: int
    signs: Signs


class Position:
    def __init__(self, goal: Goal, make_cloud: Callable[[], Cloud], spend: Callable[[int], None]) -> None:
        self.goal, self.context, self._make_cloud, self.spend = goal, goal.context, make_cloud, spend
        self.term, self.signs = goal.target
        self.touches = False
        """Whether subdivision has met a point where the target comes too close to zero."""
        self.lemmas: set[Term] = set()
        """The facts that earlier parts of the claim have added."""
        self.hints: Sequence[Hint] = ()
        self.stubborn_points: list[dict[str, float]] = []

    def seems_zero_at(self, name: str, value: Term) -> bool:
        """Whether the target is lost in rounding at the sample points once the variable is given this value."""
        points = self.cloud.points
        if not points.count:
            return False
        there = points.moved(name, points.floats(value)).values(self.term)
        return bool(np.mean(there.error > 1e-4) > 0.8 or not there.certain.any())

    def is_false(self) -> bool:
        """Whether the target fails at a sample point. The first such point is kept."""
        points = self.cloud.points
        if self.goal.problem is not None or not points.count:
            return False
        certain = points.values(self.term).certain
        failing = np.flatnonzero((certain != 0) & ~np.isin(certain, list(self.signs))) if self.term else [0]
        self.stubborn_points += [{name: float(row[i]) for name, row in points.coordinates.items()} for i in failing[:1]]
        return len(failing) > 0

    @cached_property
    def cloud(self) -> Cloud:
        return self._make_cloud()

    @property
    def strict(self) -> bool:
        return 0 not in self.signs

    @cached_property
    def variables(self) -> list[str]:
        return sorted(self.term.free)

    @cached_property
    def atoms(self) -> list[Atom]:
        return [each for each in self.term.atoms if each.free]

    @cached_property
    def arguments(self) -> list[Term]:
        """What the target applies functions to."""
        return [each.args[0] for each in self.term.all_atoms if each.args and each.kind != "integral"]

    @cached_property
    def inequalities(self) -> list[Fact]:
        return inequalities(self.context)


def inequalities(context: Context) -> list[Fact]:
    """The facts as inequalities, each turned to say that its term is positive or not negative."""
    facts = [(term, signs) for term, signs in context.facts.items() if signs not in (NULL, NONZERO)]
    facts += [
        (term, side) for term, signs in context.facts.items() if signs == NULL for side in (NONNEGATIVE, NONPOSITIVE)
    ]
    return [Fact(term, signs) if 1 in signs else Fact(-term, opposite(signs)) for term, signs in facts]


def cleared_size(term: Term) -> int:
    """Roughly how many monomials it takes to put the term over one denominator."""
    rows = [dict(monomial) for monomial in term.parts]
    least = {each: min(row.get(each, 0) for row in rows) for each in denominators(term)}

    def size(row: dict[Atom, Exponent]) -> int:
        powers = [(min(int(row.get(each, 0) - power), 100), len(each.args[0])) for each, power in least.items()]
        return prod(comb(power + length - 1, power) for power, length in powers)

    # Many of the products coincide.
    return sum(int(size(row) ** 0.7) for row in rows)


def is_exponential(factor: Term) -> bool:
    return len(factor) == 1 and factor.atoms[0].kind == "exp"


def inside_atoms(term: Term, name: str) -> bool:
    """Whether the variable occurs other than as a power of itself."""
    return any(name in each.free and each.kind != "variable" for each in term.atoms)


def common_step(each: Atom, *terms: Term) -> Exponent:
    """The largest power of the atom of which all its powers in the terms are whole powers."""
    powers = [Fraction(power) for term in terms for power in term.coefficients(each) if power]
    return exponent(Fraction(gcd(*(p.numerator for p in powers)), lcm(*(p.denominator for p in powers)))) or 1


def linear_parts(term: Term, each: Atom, step: Exponent = 1) -> tuple[Term, Term] | None:
    """The term as ``slope * atom**step + rest``."""
    parts = term.coefficients(each) if each in term.atoms else {}
    return (parts[step], parts.get(0, ZERO)) if step in parts and parts.keys() <= {0, step} else None


def over(top: Term, bottom: Term) -> Term:
    return lowest_terms(top * whole_power(bottom, -1))


def divide(term: Term, divisor: Term, each: Atom) -> tuple[Term, Term]:
    """Quotient and remainder, as polynomials in one atom."""
    rest, lower = term.coefficients(each), divisor.coefficients(each)
    degree = max(lower)
    quotient: list[Term] = []
    inverse = whole_power(lower.pop(degree), -1)
    while rest and (top := max(rest)) >= degree:
        part = rest.pop(top) * inverse
        if len(part) > _LONGEST_QUOTIENT or len(quotient) > _MOST_DIVISIONS:
            raise Unsupported("the quotient is too large")
        quotient.append(part * each.power(exponent(top - degree)))
        for power, coefficient in lower.items():
            rest[power + top - degree] = rest.get(power + top - degree, ZERO) - part * coefficient
    return total(quotient), total(c * each.power(exponent(power)) for power, c in rest.items())


def short_rational(end: arb, side: int) -> fmpq:
    """An interval's end, rounded outward to a short binary fraction."""
    mantissa, power = map(int, end.man_exp())
    dropped = max(abs(mantissa).bit_length() - 20, 0)
    rounded = (mantissa >> dropped) if side > 0 else -(-mantissa >> dropped)
    return fmpq(rounded) * fmpq(2) ** (power + dropped)


def bounds(context: Context, each: Atom, step: Exponent = 1) -> list[Bound]:
    """The evident bounds on a power of an atom: from the facts that are linear in it, and last the constant ones."""
    found = []
    for term, signs in inequalities(context):
        parts = linear_parts(term, each, step)
        if parts and (slope := context.signs(parts[0])) in (POSITIVE, NEGATIVE):
            found.append(Bound(over(-parts[1], parts[0]), min(slope), signs))
    low, high, low_open, high_open = context.ranges.of(each.power(step))
    for end, side, is_open in ((low, 1, low_open), (high, -1, high_open)):
        if end.is_finite() and (end.is_zero() or 1e-60 < abs(end) < 1e60):
            found.append(Bound(constant(short_rational(end, side)), side, POSITIVE if is_open else NONNEGATIVE))
    # Of the constant bounds on one side only the tightest counts, and a fact's is exact where an interval's is not.
    kept = [bound for bound in found if bound.value.free]
    for side in (1, -1):
        constants = [bound for bound in found if bound.side == side and not bound.value.free]
        kept += sorted(constants, key=lambda bound: -side * float(context.ranges.of(bound.value).low))[:1]
    return kept
