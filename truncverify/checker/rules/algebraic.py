"""Signs from sums of products."""

from __future__ import annotations

from fractions import Fraction
from functools import cache, reduce
from math import comb
from typing import NamedTuple

from truncverify.algebra.factoring import lowest_terms, split_content
from truncverify.algebra.signs import ANY, NONE, NONNEGATIVE, POSITIVE, Signs, plus, times
from truncverify.algebra.terms import ONE, ZERO, Term, total
from truncverify.checker.context import Context, Fact, power_signs
from truncverify.checker.goal import Goal, require

_MAX_DEGREE = 100


def subtract(goal: Goal, weight: Fact, fact: Fact, rest: Signs) -> list[Goal]:
    """The target is ``weight*fact + (target - weight*fact)``, so its sign follows from the signs of those three."""
    require(plus(times(weight.signs, fact.signs), rest) <= goal.target.signs, "the signs do not add up")
    return [
        *goal.defining(weight.term, fact.term, known=goal.target.term),
        goal.asking(*weight),
        goal.asking(*fact),
        goal.asking(lowest_terms(goal.target.term - weight.term * fact.term), rest),
    ]


def square(goal: Goal, part: Term) -> list[Goal]:
    """If ``part >= 0`` and ``part**2 >= rest**2``, then ``part + rest >= 0``; and likewise with ``>``."""
    require(goal.target.signs in (POSITIVE, NONNEGATIVE), "the target must be a lower bound")
    rest = goal.target.term - part
    defined = goal.defining(part, known=goal.target.term)
    return [*defined, goal.asking(part, NONNEGATIVE), goal.asking(part * part - rest * rest, goal.target.signs)]


class Span(NamedTuple):
    """A power of one atom, and bounds on it. At least one bound is given."""

    power: Term
    low: Term | None
    high: Term | None


def expand(goal: Goal, spans: list[Span]) -> list[Goal]:
    """If ``low <= v <= high``, a polynomial in v is a sum of coefficients times powers of ``v - low`` and ``high - v``.

    With two bounds this is Bernstein's form, up to a power of ``high - low``. Strictly between the bounds the sum has
    the sign of its coefficients; at a bound it is the first or the last. Each is expanded in the next span.
    """
    require(
        expanded_signs(goal.context, goal.target.term, spans) <= goal.target.signs,
        "a coefficient may have the wrong sign",
    )
    return goal.defining(*(term for span in spans for term in span if term is not None), known=goal.target.term)


def expanded_signs(context: Context, term: Term, spans: list[Span]) -> Signs:
    gaps = [_gaps(context, span) for span in spans]

    @cache
    def signs(term: Term, index: int) -> Signs:
        known = context.ranges.of(term).signs
        if len(known) <= 1:
            return known
        if index == len(spans):
            return context.signs(term)
        polynomial, content = split_content(term)
        outside = reduce(times, (power_signs(context.signs(each.term), power) for each, power in content), POSITIVE)
        found: list[Signs] = []
        for coefficient in span_coefficients(polynomial, spans[index]):
            found.append(signs(coefficient, index + 1))
            if reduce(plus, found) == ANY:
                return known
        # Where v - low is zero only the first coefficient counts, and where high - v is zero only the last.
        above, below = gaps[index]
        inside = reduce(plus, found).union(found[0] if 0 in above else NONE, found[-1] if 0 in below else NONE)
        return known & times(outside, inside)

    return signs(term, 0)


def _gaps(context: Context, span: Span) -> tuple[Signs, Signs]:
    """The signs of the first gap (to the only bound, if there is one) and of the second."""
    power, low, high = span
    is_power = len(power) == 1 and len(power.atoms) == 1 and power.ordered[0][1] == 1
    require(is_power and (low, high) != (None, None), "a span needs a power of one atom and a bound")
    gaps = [(power - bound) * side for bound, side in ((low, 1), (high, -1)) if bound is not None]
    signs = [context.signs(gap) for gap in gaps]
    require(all(each <= NONNEGATIVE for each in signs), "a bound is not evident")
    return signs[0], signs[1] if len(signs) > 1 else POSITIVE


def span_coefficients(polynomial: Term, span: Span) -> list[Term]:
    """Of ``p**i * q**(n - i)``: p and q are ``v - low`` and ``high - v``, or the gap to the only bound and 1."""
    (((each, step),),) = span.power.parts
    by_degree = {Fraction(power) / step: c for power, c in polynomial.coefficients(each).items()}
    require(all(d.denominator == 1 and 0 <= d <= _MAX_DEGREE for d in by_degree), "not a polynomial in the span")
    degree = int(max(by_degree, default=0))
    start, way = (span.low, ONE) if span.low is not None else (span.high or ZERO, -ONE)
    shifted = [by_degree.get(Fraction(k), ZERO) for k in range(degree + 1)]
    for done in range(degree if start else 0):
        for k in reversed(range(done, degree)):
            shifted[k] = shifted[k] + start * shifted[k + 1]
    if span.low is not None and span.high is not None:
        scaled = [c * (span.high - start) ** k for k, c in enumerate(shifted)]
        return [total(scaled[k] * comb(degree - k, i - k) for k in range(i + 1)) for i in range(degree + 1)]
    return [c * way**k for k, c in enumerate(shifted)]
