"""Short exact numbers near a given one."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from flint import arb, ctx, fmpq, fmpz_mat

from truncverify.expression.graph import ONE, PI, Expr, apply, bit_size, number, walk

MOST_BITS = 80_000
"""A value is out of reach if its size is beyond 2 to this power, or below its inverse."""
_OBSCURE = ("asin", "acos", "atan")
_LENGTHS = (*range(1, 18), *(round(18 * 1.25**step) for step in range(22)))
SIMPLE = tuple(map(Fraction, ["1", "0", "2", "1/2", "-1", "3", "-2", "1/4", "-1/2", "1/3", "4", "3/4", "10", "1/10"]))


def as_fraction(value: arb | fmpq) -> Fraction:
    """An exact value, or the middle of a ball. Raises OverflowError if that is out of reach."""
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    if not value.is_finite():
        raise OverflowError
    mantissa, exponent = map(int, value.mid().man_exp())
    if abs(exponent + mantissa.bit_length()) > MOST_BITS:
        raise OverflowError
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def as_ball(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def decade(value: Fraction) -> int:
    """The power of ten at or just below a value that is not zero."""
    return math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator) + 1e-12)


@lru_cache(maxsize=1024)
def power_of_ten(exponent: int) -> Fraction:
    return Fraction(10) ** exponent


def rounded(value: Fraction, digits: int) -> Fraction:
    if not value:
        return value
    unit = power_of_ten(decade(value) + 1 - digits)
    return round(value / unit) * unit


@lru_cache(maxsize=1024)
def complexity(value: Expr) -> float:
    """How hard a value is to read and to check. Any fraction is better than an irrational number."""
    if value.op != "number":
        parts = (complexity(part) if part.op == "number" else 15 if part.op in _OBSCURE else 3 for part in walk(value))
        return 1e6 + sum(parts)
    exact: Fraction = value.value
    # Beyond the simplest, fractions are harder to size up than decimals.
    cost = float(bit_size(exact)) + 4 * max(0, exact.denominator.bit_length() - 5)
    if cost > 9:
        size = decade(exact)
        leading = abs(exact) / power_of_ten(size)
        digits = next((digits for digits in range(1, 100) if not 10 ** (digits - 1) % leading.denominator), None)
        if digits is not None:
            cost = min(cost, 2 + 4 * digits + 2 * (leading != 1) + 3 * abs(size) ** 0.75)
    return cost + (exact < 0) / 2


def simpler(value: Fraction) -> list[Fraction]:
    """Candidates to take a value's place, simplest first."""
    found = set(SIMPLE)
    if value:
        length = min(bit_size(value) // 3, 2000)
        found |= {rounded(value, digits) for digits in _LENGTHS if digits < length}
        found |= {value.limit_denominator(most) for most in (1, 4, 10, 30, 1000) if most < value.denominator}
        for digits in (1, 2):
            unit = power_of_ten(decade(value) + 1 - digits)
            found |= {rounded(value, digits) + unit, rounded(value, digits) - unit}
        # A value that hugs a short number, or zero, may do as well further from it.
        shorts = (rounded(value, digits) for digits in range(1, min(8, length + 1)))
        hugged = (short for digits, short in enumerate(shorts) if abs(short / value - 1) < 10 ** -(digits + 4))
        for centre in {Fraction(0), *islice(hugged, 1)} - {value}:
            size, sign = decade(value - centre), 1 if value > centre else -1
            sizes = {size + 1, size - 1, *(round(size * share) for share in (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 1))}
            found |= {centre + sign * power_of_ten(exponent) for exponent in sizes}
    return sorted(found, key=lambda candidate: (complexity(number(candidate)), candidate))


def _multiple(ratio: Fraction, unit: Expr) -> Expr:
    scaled = unit if ratio.numerator == 1 else -unit if ratio.numerator == -1 else ratio.numerator * unit
    return scaled if ratio.denominator == 1 else scaled / ratio.denominator


# How to take a constant to a fraction, and how to write it from that fraction.
_FORMS: tuple[tuple[Callable[[arb], arb], Callable[[Fraction], Expr]], ...] = (
    (lambda x: x / arb.pi(), lambda q: _multiple(q, PI)),
    (lambda x: x * abs(x), lambda q: _multiple(Fraction(1 if q > 0 else -1), apply("sqrt", abs(q)))),
    (lambda x: x.log(), lambda q: apply("exp", q)),
    (lambda x: x.exp(), lambda q: apply("log", q)),
    (lambda x: x / arb(1).exp(), lambda q: _multiple(q, apply("exp", ONE))),
    (lambda x: x.log1p(), lambda q: apply("exp", q) - 1),
    (lambda x: x**3, lambda q: _multiple(Fraction(1 if q > 0 else -1), number(abs(q)) ** Fraction(1, 3))),
)


def recognise(value: Fraction) -> Expr | None:
    """A short constant, such as 1/3, pi/2 or 1 + sqrt(2), that a value agrees with to many more digits than it has."""

    def nearby(target: Fraction, most: int) -> Fraction | None:
        ratio = target.limit_denominator(most)
        return ratio if abs(ratio - target) * ratio.denominator**2 * 10**7 < 1 else None

    if (ratio := nearby(value, 1000)) is not None:
        return number(ratio)
    if abs(value) < 1000:
        with ctx.workprec(200):
            for forward, write in _FORMS:
                image = forward(as_ball(value))
                if abs(image) < 1000 and (ratio := nearby(as_fraction(image), 60)):
                    return write(ratio)
        if (root := _quadratic_root(value)) is not None:
            return root
    return None if (ratio := nearby(value, 10**12)) is None else number(ratio)


def _quadratic_root(value: Fraction) -> Expr | None:
    lattice = [[int(row == column) for column in range(3)] + [round(value**row * 10**14)] for row in range(3)]
    c, b, a, _ = map(int, fmpz_mat(lattice).lll().tolist()[0])
    if not a or max(abs(a), abs(b), abs(c)) > 200 or b * b <= 4 * a * c:
        return None
    centre, radius = Fraction(-b, 2 * a), apply("sqrt", b * b - 4 * a * c) / abs(2 * a)
    return centre + radius if value > centre else centre - radius
