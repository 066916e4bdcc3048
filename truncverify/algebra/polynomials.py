"""Enclosures of polynomials on a box, from their exact expansion about its middle."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from math import prod

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from truncverify.algebra.interval import exact_rational
from truncverify.algebra.ranges import Ranges
from truncverify.algebra.terms import Term

_MOST_SHIFTED_TERMS, _MOST_SHIFTED_BITS = 200_000, 1 << 30
_BITS_PER_DEGREE = 256

Powers = tuple[int, ...]


@lru_cache(maxsize=1 << 8)
def _split(term: Term) -> tuple[fmpq_mpoly, dict[Powers, arb]] | None:
    """A polynomial with rational coefficients, and what irrational constants add to each. None for other terms."""
    names = sorted(term.free)
    middles: dict[Powers, fmpq] = {}
    errors: dict[Powers, arb] = {}
    for monomial, coefficient in term.parts.items():
        moving = {each: power for each, power in monomial if each.free}
        if not all(each.kind == "variable" and isinstance(n, int) and n > 0 for each, n in moving.items()):
            return None
        by_name = {each.label: int(power) for each, power in moving.items()}
        powers = tuple(by_name.get(name, 0) for name in names)
        if fixed := monomial.difference(moving.items()):
            values = Ranges({}).of(Term({fixed: coefficient}))
            ball = values.ball
            if not (ball.is_finite() and 1e-300 < abs(ball) < 1e300):
                return None
            coefficient = exact_rational(ball.mid())
            errors[powers] = errors.get(powers, arb(0)) + arb(0, ball.rad())
        middles[powers] = middles.get(powers, fmpq()) + coefficient
    if not names or not _is_modest(middles):
        return None
    return fmpq_mpoly_ctx.get(("t", len(names))).from_dict(middles), errors


def _is_modest(coefficients: dict[Powers, fmpq]) -> bool:
    """Whether the expansion fits in memory. FLINT ends the process if it does not."""
    written = sum(prod(n + 1 for n in powers) for powers in coefficients)
    distinct = min(written, prod(max(column) + 1 for column in zip(*coefficients, strict=True)))
    # The coefficients are kept over one denominator.
    bits = max(c.p.bit_length() for c in coefficients.values())
    bits += sum(q.bit_length() for q in {c.q for c in coefficients.values()})
    bits += _BITS_PER_DEGREE * max(map(sum, coefficients))
    return written <= _MOST_SHIFTED_TERMS and distinct * bits <= _MOST_SHIFTED_BITS


def is_polynomial(term: Term) -> bool:
    """Whether it is one in its variables, and small enough to expand."""
    return _split(term) is not None


@lru_cache(maxsize=4)
def _shifted(term: Term, sides: tuple[tuple[fmpq, fmpq], ...]) -> fmpq_mpoly:
    """In variables that run from -1 to 1."""
    parts = _split(term)
    assert parts is not None
    moved = (middle + radius * t for (middle, radius), t in zip(sides, parts[0].context().gens(), strict=True))
    return parts[0].compose(*moved)


def _on_cube(polynomial: fmpq_mpoly) -> arb:
    """Each ``a*t**2 + b*t`` is bounded exactly, and every other monomial by the size of its coefficient."""
    count = polynomial.context().nvars()
    low = high = polynomial[(0,) * count]
    rest = sum(map(abs, polynomial.coeffs()), -abs(low))
    for index in range(count):
        b, a = (polynomial[tuple(n * (place == index) for place in range(count))] for n in (1, 2))
        values = [a + b, a - b, *([-b * b / (4 * a)] if abs(b) < 2 * abs(a) else [])]
        low, high, rest = low + min(values), high + max(values), rest - abs(a) - abs(b)
    return arb(low - rest).union(arb(high + rest))


def centred_form(term: Term, box: Mapping[str, arb], along: str | None = None) -> arb:
    """The values of a polynomial on a box, or those of its derivative ``along`` a side of positive length."""
    parts, names = _split(term), sorted(term.free)
    assert parts is not None
    sides = tuple((exact_rational(box[name].mid()), exact_rational(box[name].rad())) for name in names)
    shifted, errors = _shifted(term, sides), parts[1]
    if along is not None:
        index = names.index(along)
        shifted = shifted.derivative(index) / sides[index][1]
        errors = {(*p[:index], p[index] - 1, *p[index + 1 :]): e * p[index] for p, e in errors.items() if p[index]}
    sizes = [box[name].abs_upper() for name in names]
    slack = (
        prod((size**n for size, n in zip(sizes, powers, strict=True) if n), start=e) for powers, e in errors.items()
    )
    return sum(slack, _on_cube(shifted))
