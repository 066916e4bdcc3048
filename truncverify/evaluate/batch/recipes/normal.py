"""The normal distribution and the error functions, to full relative accuracy in the tails."""

from __future__ import annotations

import math

from flint import arb

from truncverify.evaluate.batch.program import Value, at_most, copysign, muladd, product_error, recipe, select
from truncverify.evaluate.batch.recipes.exponential import exp
from truncverify.evaluate.batch.recipes.polynomials import fit, polynomial

ROOT_TWO_PI = 2.5066282746310007
BEYOND_UNDERFLOW = 40.0
"""A distance from the mean at which the density is 0 as a float."""
_LINEAR = 1e-6
"""This near 0 the tangent has every digit, and unlike the fit it is exact at 0."""
_PIVOT = 4.5


def _exact_mills_ratio(x: arb) -> arb:
    return (x / arb(2).sqrt()).erfc() * (x * x / 2).exp() * (arb.pi() / 2).sqrt()


def _scaled_moment_ratio(t: arb) -> arb:
    x = _PIVOT * (1 + t) / (1 - t)
    mills = _exact_mills_ratio(x)
    first_moment = 1 - x * mills
    return (x + _PIVOT) * (mills / first_moment - x)


def moment_ratio(x: Value) -> Value:
    """q = E[(Z - x)**2]/E[Z - x], given that the standard normal Z exceeds x >= 0.

    The rest follows without cancellation: E[Z - x] is 1/(x + q), and the hazard pdf(x)/cdf(-x) is x + E[Z - x].
    """
    inverse = 1 / (x + _PIVOT)
    return inverse * polynomial(muladd(inverse, -2 * _PIVOT, 1), fit(_scaled_moment_ratio, -1, 1, 30))


def _scaled_mills_ratio(t: arb) -> arb:
    x = _PIVOT * (1 + t) / (1 - t)
    return (1 + x) * _exact_mills_ratio(x) - 1


def mills_ratio(x: Value) -> Value:
    """cdf(-x)/pdf(x) for a finite x >= 0. Only its small excess over 1/(1 + x) is fitted, which keeps the last bits."""
    t = (x - _PIVOT) / (x + _PIVOT)
    return (1 + polynomial(t, fit(_scaled_mills_ratio, -1, 1, 24))) / (1 + x)


def _bell(x: Value, rate: float) -> Value:
    """exp(-rate*x**2) for a rate that is a power of two, without the error that rounding x**2 would cause."""
    size = at_most(abs(x), BEYOND_UNDERFLOW)
    rough = exp(size * size * -rate)
    return muladd(rough, product_error(size, size) * -rate, rough)


def normal_pdf(x: Value) -> Value:
    return _bell(x, 0.5) * (1 / ROOT_TWO_PI)


@recipe
def normal_cdf(x: Value) -> Value:
    tail = _bell(x, 0.5) * (mills_ratio(at_most(abs(x), BEYOND_UNDERFLOW)) * (1 / ROOT_TWO_PI))
    return select(abs(x) < _LINEAR, muladd(x, 1 / ROOT_TWO_PI, 0.5), select(x < 0, tail, 1 - tail))


@recipe
def erfc(x: Value) -> Value:
    tail = _bell(x, 1) * (mills_ratio(math.sqrt(2) * at_most(abs(x), BEYOND_UNDERFLOW)) * (2 / ROOT_TWO_PI))
    return select(abs(x) < _LINEAR, muladd(x, -2 / math.sqrt(math.pi), 1), select(x < 0, 2 - tail, tail))


def _erf_ratio(square: arb) -> arb:
    return square.sqrt().erf() / square.sqrt() - 1


@recipe
def erf(x: Value) -> Value:
    large = abs(x) > 1
    small = muladd(x, polynomial(x * x, fit(_erf_ratio, 0, 1, 12)), x)
    return select(large, copysign(1 - erfc(abs(x), where=large), x), small)
