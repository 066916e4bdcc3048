"""The gamma function and its relatives. Values at the poles are unspecified."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from flint import arb, fmpq

from truncverify.evaluate.batch.program import (
    Value,
    as_value,
    at_most,
    loop,
    muladd,
    recipe,
    rint,
    select,
    trace,
    whole_power,
)
from truncverify.evaluate.batch.recipes.exponential import exp, log, pow
from truncverify.evaluate.batch.recipes.normal import ROOT_TWO_PI
from truncverify.evaluate.batch.recipes.polynomials import fit, polynomial, split
from truncverify.evaluate.batch.recipes.trigonometric import sin_pi

_ASYMPTOTIC = 10
"""From here on, nine terms of the asymptotic series give every digit."""
_BERNOULLI = {k: float(fmpq.bernoulli(k)) for k in range(2, 20, 2)}
_LAST_EXACT_GAMMA = 23
_DIGAMMA_ZERO = Fraction("1.4616321449683623412626595423257213284682")


def _loggamma_slope(t: arb) -> arb:
    return (2 + t).lgamma() / t


def _near_two(x: Value, largest: int) -> tuple[Value, Value, Value]:
    """log(gamma(2 + t)) for the t = x - rint(x), and the factor and divisor that take gamma(2 + t) to gamma(x)."""
    whole = rint(x)
    t, factor = x - whole, as_value(1)
    for step in range(2, largest):
        factor = select(whole > step, t + step, 1) * factor
    divisor = select(whole < 1, x * (x + 1), select(whole < 2, x, 1))
    return t * polynomial(t, fit(_loggamma_slope, -0.5, 0.5, 19)), factor, divisor


def _stirling_correction(x: Value) -> Value:
    inverse = 1 / x
    return inverse * polynomial(inverse * inverse, [b / (k * (k - 1)) for k, b in _BERNOULLI.items()])


@recipe
def loggamma(x: Value) -> Value:
    small = x < _ASYMPTOTIC
    central, factor, divisor = _near_two(x, _ASYMPTOTIC)
    logarithm = log(select(small, factor * divisor, x))
    stirling = muladd(x - 0.5, logarithm - 1, _stirling_correction(x) + (math.log(ROOT_TWO_PI) - 0.5))
    return select(small, central + select(x < 1.5, -logarithm, logarithm), stirling)


@recipe
def gamma(x: Value) -> Value:
    reflected = x < -0.5
    z = at_most(select(reflected, -x, x), 200)
    large = z > _LAST_EXACT_GAMMA
    central, factor, divisor = _near_two(z, _LAST_EXACT_GAMMA)
    # gamma(z) = first*second. The product overflows well before the reflected value underflows.
    root = pow(z, z / 2 - 0.25, where=large)
    first = select(large, root, factor / divisor)
    second = exp(select(large, _stirling_correction(z), central))
    second = second * select(large, ROOT_TWO_PI * exp(-z, where=large) * root, 1)
    return select(reflected, -math.pi / (x * sin_pi(x)) / first / second, first * second)


def factorial(x: Value) -> Value:
    # Adding 1 to a large argument would round it.
    small = x < 1
    return gamma(select(small, x + 1, x)) * select(small, 1, x)


def _digamma_slope(t: arb) -> arb:
    return (t + 1.5).digamma() / (t + 1.5 - fmpq(*_DIGAMMA_ZERO.as_integer_ratio()))


@recipe
def digamma(x: Value) -> Value:
    z = select(x < 0, 1 - x, x)
    whole = rint(z - 0.5)
    fraction, inverse = z - whole, 1 / z
    zero_high, zero_low = split(_DIGAMMA_ZERO - 1, 53)
    near = (fraction - zero_high - zero_low) * polynomial(fraction - 0.5, fit(_digamma_slope, -0.5, 0.5, 23))
    for step in range(1, _ASYMPTOTIC):
        near = near + select(whole > step, 1 / (fraction + step), 0)
    series = polynomial(inverse * inverse, [b / k for k, b in _BERNOULLI.items()])
    far = log(z) - inverse * muladd(inverse, series, 0.5)
    value = select(z < _ASYMPTOTIC, near - select(whole < 1, inverse, 0), far)
    return select(x < 0, value - math.pi * sin_pi(x, 1) / sin_pi(x), value)


@cache
def _hurwitz_zeta(s: int) -> Callable[..., Value]:
    """The sum of (x + k)**-s over k >= 0, for x > 0, by the Euler-Maclaurin formula."""
    count = _ASYMPTOTIC + 2 * s
    add_term = trace(lambda k, total, x: total + whole_power(1 / (x + k), s), 3)
    series = [b * math.comb(s + k - 2, k - 1) / k for k, b in _BERNOULLI.items()]

    @recipe
    def zeta(x: Value) -> Value:
        inverse = 1 / (x + count)
        correction = inverse * muladd(inverse, polynomial(inverse * inverse, series), 0.5)
        tail = whole_power(inverse, s - 1) * (1 / (s - 1) + correction)
        return loop(add_term, [(float(k),) for k in reversed(range(count))], [tail], [x])[0]

    return zeta


def polygamma(order: Value, x: Value) -> Value:
    n = int(order.detail)
    if n == 0:
        return digamma(x)
    zeta, sign, negative = _hurwitz_zeta(n + 1), (-1) ** (n + 1), x < 0
    one_sided = zeta(select(negative, 1 - x, x))
    # The sum over all integers k has period 1; the terms with k < 0 are then taken out of it.
    offset = x - rint(x)
    periodic = zeta(abs(offset), where=negative) + sign * zeta(1 - abs(offset), where=negative)
    reflected = select(offset < 0, sign, 1) * periodic - sign * one_sided
    return float(sign * math.factorial(n)) * select(negative, reflected, one_sided)
