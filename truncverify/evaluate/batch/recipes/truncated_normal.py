"""The truncated normal and its iterated integrals, without cancellation.

Everything is measured from the mode, the point of [a, b] nearest to mu, and relative to the density there.
"""

from __future__ import annotations

import math
import sys
from enum import Enum
from functools import cache, partial
from typing import NamedTuple

from truncverify.evaluate.batch.program import (
    Routine,
    Value,
    as_value,
    at_least,
    at_most,
    call,
    clip,
    muladd,
    recipe,
    select,
    shared_routine,
    trace,
)
from truncverify.evaluate.batch.recipes.exponential import exp, log
from truncverify.evaluate.batch.recipes.normal import (
    BEYOND_UNDERFLOW,
    ROOT_TWO_PI,
    mills_ratio,
    moment_ratio,
    normal_pdf,
)


class Need(Enum):
    """What a caller needs of a cut: the half-width below which the tails cancel too much, and the series' length."""

    WEIGHT = 1 / 32, 12
    MEAN = 3 / 16, 17
    VARIANCE = 1 / 2, 24
    CHANGE_OF_VARIANCE = 1, 32


class Cut(NamedTuple):
    """A normal cut to an interval. Only ``mode`` is in the caller's units; the rest is standardised."""

    mode: Value
    distance: Value
    """From mu to the mode."""
    weight: Value
    """The mass, over the density at the mode."""
    shift: Value
    """The mean less the mode."""
    variance: Value
    outside: Value
    """1 - mass, where the interval holds mu and is not narrow; elsewhere NaN."""
    odds: Value
    """The mass beyond the far end over that of the interval, where it is in a tail and not narrow; elsewhere NaN."""
    separation: Value
    """There, the mean beyond the far end less the mean beyond the near end."""
    deficit: Value
    """There, the variance beyond the near end less the variance."""


def _narrow_moments(terms: int, tilt: Value, curvature: Value) -> tuple[Value, Value, Value]:
    """The average of exp(-tilt*s - curvature*s**2/2) over [-1, 1], and the mean and variance of s under it."""
    previous, term = as_value(1), -tilt
    sums = [as_value(1), as_value(0), as_value(1 / 3)]
    # The nth derivative at 0 is a Hermite polynomial, and s**k averages to 1/(k + 1) for even k.
    for n in range(1, terms):
        for power in (1,) if n % 2 else (0, 2):
            sums[power] = muladd(term, 1 / (math.factorial(n) * (n + power + 1)), sums[power])
        previous, term = term, muladd(-tilt, term, curvature * -n * previous)
    inverse = 1 / sums[0]
    mean = sums[1] * inverse
    return sums[0], mean, sums[2] * inverse - mean * mean


@cache
def _series(terms: int) -> Routine:
    return trace(partial(_narrow_moments, terms), 2, shared=True)


def _tail(x: Value) -> tuple[Value, Value, Value]:
    """The hazard at x >= 0, and the mean excess and the variance beyond x."""
    ratio = moment_ratio(x)
    excess = 1 / (x + ratio)
    return x + excess, excess, excess * (ratio - excess)


def _mills(x: Value) -> Value:
    return mills_ratio(at_most(x, sys.float_info.max))


def _cut(need: Need, mu: Value, a: Value, b: Value, sigma: Value | float = 1) -> Cut:
    # The width comes from a and b themselves: subtracting a distant mu first would round it away.
    low, high, width = (a - mu) / sigma, (b - mu) / sigma, (b - a) / sigma
    mirrored = -low > high
    low, high = at_least(select(mirrored, -high, low), -BEYOND_UNDERFLOW), select(mirrored, -low, high)
    holds_mu, distance = low < 0, at_least(low, 0)

    half = width / 2
    centre = low + half
    limit, terms = need.value
    narrow = (half < limit) & (centre * half < limit)
    average, mean, spread = call(_series(terms), centre * half, half * half, where=narrow)
    to_centre = select(holds_mu, centre, half)
    narrow_weight = width * average * exp(-to_centre * (distance + to_centre / 2), where=narrow)

    reach = at_most(select(holds_mu, high, width), BEYOND_UNDERFLOW)
    hazard, excess, tail_variance = _tail(abs(low))
    far_hazard, far_excess, far_variance = _tail(distance + reach)
    density, far_density = exp(low * low * -0.5, where=holds_mu), exp(-reach * (distance + reach / 2))
    if need is Need.WEIGHT:
        mills, far_weight = _mills(abs(low)), far_density * _mills(distance + reach)
    else:
        mills, far_weight = 1 / hazard, far_density / far_hazard
    outside = muladd(density, mills, far_weight)
    weight = select(holds_mu, ROOT_TWO_PI - outside, mills - far_weight)
    inverse = 1 / weight

    central_shift = (density - far_density) * inverse
    central_variance = 1 - (reach * far_density - low * density) * inverse - central_shift * central_shift

    # The tail beyond the near end is a mixture of the interval and the tail beyond the far end.
    odds, separation = far_weight * inverse, reach + (far_excess - excess)
    deficit = odds * (far_variance - tail_variance + (1 + odds) * separation * separation)

    shift = select(narrow, muladd(half, mean, to_centre), select(holds_mu, central_shift, excess - odds * separation))
    return Cut(
        mode=clip(mu, a, b),
        distance=distance,
        weight=select(narrow, narrow_weight, weight),
        shift=select(mirrored, -shift, shift),
        variance=select(narrow, half * half * spread, select(holds_mu, central_variance, tail_variance - deficit)),
        outside=select(holds_mu & ~narrow, outside / ROOT_TWO_PI, math.nan),
        odds=select(holds_mu | narrow, math.nan, odds),
        separation=separation,
        deficit=deficit,
    )


@recipe
def truncnorm_mass(mu: Value, a: Value, b: Value, sigma: Value) -> Value:
    cut = _cut(Need.WEIGHT, mu, a, b, sigma)
    return select(cut.outside < 1, 1 - cut.outside, normal_pdf(cut.distance) * cut.weight)


@recipe
def truncnorm_log_mass(mu: Value, a: Value, b: Value, sigma: Value) -> Value:
    cut = _cut(Need.WEIGHT, mu, a, b, sigma)
    most = cut.outside < 1
    mass = select(most, 1 - cut.outside, cut.weight * (1 / ROOT_TWO_PI))
    # What rounding took from a mass near 1 is put back, as in log1p.
    return log(mass) + select(most, ((1 - mass) - cut.outside) / mass, -cut.distance / 2 * cut.distance)


@recipe
def truncnorm_mean(mu: Value, a: Value, b: Value, sigma: Value) -> Value:
    cut = _cut(Need.MEAN, mu, a, b, sigma)
    return muladd(sigma, cut.shift, cut.mode)


@recipe
def truncnorm_var(mu: Value, a: Value, b: Value, sigma: Value) -> Value:
    return _cut(Need.VARIANCE, mu, a, b, sigma).variance * sigma * sigma


def _unit_cut(mu: Value, a: Value, b: Value) -> Cut:
    return _cut(Need.CHANGE_OF_VARIANCE, mu, a, b)


def cut_of(mu: Value | float, a: Value | float, b: Value | float) -> Cut:
    """N(mu, 1) cut to [a, b], by a call to one shared routine."""
    return Cut(*call(shared_routine(_unit_cut), mu, a, b))


@recipe
def _relative_density(x: Value, r: Value) -> Value:
    """The density at x of the standard normal cut to [r, oo)."""
    mode, mills = at_least(r, 0), _mills(abs(r))
    return exp((mode - x) * (x + mode) / 2) / select(r < 0, ROOT_TWO_PI - exp(r * r * -0.5) * mills, mills)


def _up_to(need: Need, x: Value, r: Value) -> tuple[Value, Value, Value]:
    """For Z cut to [r, oo): the chance that Z <= x, and then the mean and variance of x - Z."""
    cut = _cut(need, as_value(0), r, x)
    return cut.weight * _relative_density(cut.mode, r), x - cut.mode - cut.shift, cut.variance


def truncnorm_theta0(x: Value, r: Value) -> Value:
    return select(x < r, 0, _relative_density(x, r))


@recipe
def truncnorm_theta1(x: Value, r: Value) -> Value:
    return select(x < r, 0, _up_to(Need.WEIGHT, x, r)[0])


@recipe
def truncnorm_theta2(x: Value, r: Value) -> Value:
    chance, mean, _ = _up_to(Need.MEAN, x, r)
    return select(x < r, 0, chance * mean)


@recipe
def truncnorm_theta3(x: Value, r: Value) -> Value:
    chance, mean, variance = _up_to(Need.MEAN, x, r)
    return select(x < r, 0, chance * muladd(mean, mean, variance) / 2)
