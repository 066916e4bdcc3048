"""Polynomial approximations. They are fitted in Arb on first use, so no table of coefficients can be mistyped."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

from flint import arb, arb_mat

from truncverify.algebra.balls import WorkingPrecision
from truncverify.evaluate.batch.program import Value, as_value, muladd

_FITTING_BITS = 320
_LONGEST_SINGLE_CHAIN = 8


@cache
def fit(function: Callable[[arb], arb], low: float, high: float, degree: int) -> tuple[float, ...]:
    """The coefficients, constant first, of the polynomial that meets a function at the Chebyshev nodes."""
    count = degree + 1
    with WorkingPrecision(_FITTING_BITS):
        nodes = [low + (high - low) * (1 + (arb(2 * k + 1) / (2 * count)).cos_pi()) / 2 for k in range(count)]
        powers = arb_mat([[node**power for power in range(count)] for node in nodes])
        coefficients = powers.solve(arb_mat([[function(node)] for node in nodes])).entries()
        assert all(coefficient.rad() < 1e-30 for coefficient in coefficients)
        return tuple(map(float, coefficients))


def polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """Horner's rule. Long ones run as an even and an odd chain, which a processor overlaps."""
    if len(coefficients) > _LONGEST_SINGLE_CHAIN:
        square = x * x
        rest = muladd(_horner(square, coefficients[2::2]), x, _horner(square, coefficients[1::2]))
        return muladd(rest, x, coefficients[0])
    return _horner(x, coefficients)


def _horner(x: Value, coefficients: Sequence[float]) -> Value:
    total = as_value(coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = muladd(total, x, coefficient)
    return total


def split(exact: Fraction, *widths: int) -> tuple[float, ...]:
    """A constant as a sum of floats: one of each width in bits, and the rest. Short parts multiply exactly."""
    parts = []
    for width in widths:
        unit = Fraction(2) ** (exact.numerator.bit_length() - exact.denominator.bit_length() + 1 - width)
        parts.append(round(exact / unit) * unit)
        exact -= parts[-1]
    return (*map(float, parts), float(exact))
