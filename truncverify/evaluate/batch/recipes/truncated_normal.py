"""The truncated normal, its iterated integrals and the probit likelihood, without cancellation.

Everything is measured from the mode, the point of [a, b] nearest to mu, and relative to the density there.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from truncverify.evaluate.batch.program import (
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
)
from truncverify.evaluate.batch.recipes.exponential import exp, log, log1p, sigmoid, softplus
from truncverify.evaluate.batch.recipes.normal import BEYOND_UNDERFLOW, ROOT_TWO_PI, moment_ratio, normal_pdf

_SERIES_TERMS = 32
_FAR = 60
_TAIL_VARIANCE_SERIES = (1, -6, 50, -518, 6354, -89782, 1435330)
"""The variance beyond z >= _FAR, as the coefficients of 1/z**2, 1/z**4 and so on."""


class _Cut(NamedTuple):
    """A normal cut to an interval. Only ``mode`` is in the caller's units; the rest is standardised."""

    mode: Value
    distance: Value
    """From mu to the mode."""
    weight: Value
    """The mass, over the density at the mode."""
    shift: Value
    """The mean less the mode."""
    variance: Value
    narrow: Value
    """Where the density changes little over the interval."""
    outside: Value
    """1 - mass, where the interval holds mu and is not narrow."""
    deficit: Value
    """What the far end takes from the variance, where the interval does not hold mu and is not narrow."""


def _narrow_moments(tilt: Value, curvature: Value) -> tuple[Value, Value, Value]:
    """The average of exp(-tilt*s - curvature*s**2/2) over [-1, 1], and the mean and variance of s under it."""
    previous, term = as_value(1), -tilt
    sums = [as_value(1), as_value(0), as_value(1 / 3)]
    # The nth derivative at 0 is a Hermite polynomial, and s**k averages to 1/(k + 1) for even k.
    for n in range(1, _SERIES_TERMS):
        for power in (1,) if n % 2 else (0, 2):
            sums[power] = muladd(term, 1 / (math.factorial(n) * (n + power + 1)), sums[power])
        previous, term = term, muladd(-tilt, term, curvature * -n * previous)
    inverse = 1 / sums[0]
    mean = sums[1] * inverse
    return sums[0], mean, sums[2] * inverse - mean * mean


def _tail(x: Value) -> tuple[Value, Value, Value]:
    """The hazard at x >= 0, and the mean excess and the variance beyond x."""
    ratio = moment_ratio(x)
    excess = 1 / (x + ratio)
    return x + excess, excess, excess * (ratio - excess)


def _cut(mu: Value | float, a: Value | float, b: Value | float, sigma: Value | float = 1) -> _Cut:
    mu, a, b = as_value(mu), as_value(a), as_value(b)
    # The width comes from a and b themselves: subtracting a distant mu first would round it away.
    low, high, width = (a - mu) / sigma, (b - mu) / sigma, (b - a) / sigma
    mirrored = -low > high
    low, high = at_least(select(mirrored, -high, low), -BEYOND_UNDERFLOW), select(mirrored, -low, high)
    holds_mu, distance = low < 0, at_least(low, 0)

    half = width / 2
    centre = low + half
    narrow = (half < 1) & (centre * half < 1)
    average, mean, spread = call(shared_routine(_narrow_moments), centre * half, half * half, where=narrow)
    to_centre = select(holds_mu, centre, half)
    narrow_weight = width * average * exp(-to_centre * (distance + to_centre / 2), where=narrow)

    reach = at_most(select(holds_mu, high, width), BEYOND_UNDERFLOW)
    hazard, excess, tail_variance = _tail(abs(low))
    far_hazard, far_excess, far_variance = _tail(distance + reach)
    density, far_density = exp(low * low * -0.5, where=holds_mu), exp(-reach * (distance + reach / 2))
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
    return _Cut(
        mode=clip(mu, a, b),
        distance=distance,
        weight=select(narrow, narrow_weight, weight),
        shift=select(mirrored, -shift, shift),
        variance=select(narrow, half * half * spread, select(holds_mu, central_variance, tail_variance - deficit)),
        narrow=narrow,
        outside=select(holds_mu & ~narrow, outside / ROOT_TWO_PI, math.nan),
        deficit=deficit,
    )


@recipe
def truncnorm_mass(mu: Value, a: Value, b: Value, sigma: Value) -> Value:
    cut = _cut(mu, a, b, sigma)
    return select(cut.outside < 1, 1 - cut.outside, normal_pdf(cut.distance) * cut.weight)


@recipe
def truncnorm_log_mass(mu: Value, a: Value, b: Value, sigma: Value) -> Value:
    cut = _cut(mu, a, b, sigma)
    most = cut.outside < 1
    small_mass = log(cut.weight / ROOT_TWO_PI, where=~most) - cut.distance / 2 * cut.distance
    return select(most, log1p(-cut.outside, where=most), small_mass)


@recipe
def truncnorm_mean(mu: Value, a: Value, b: Value, sigma: Value) -> Value:
    cut = _cut(mu, a, b, sigma)
    return muladd(sigma, cut.shift, cut.mode)


@recipe
def truncnorm_var(mu: Value, a: Value, b: Value, sigma: Value) -> Value:
    return _cut(mu, a, b, sigma).variance * sigma * sigma


def _part(mu: Value, a: Value, b: Value) -> tuple[Value, Value, Value, Value]:
    """The weight, mean less mode, variance and deficit of a part. The deficit is NaN where the part is narrow."""
    cut = _cut(mu, a, b)
    return cut.weight, cut.shift, cut.variance, select(cut.narrow, math.nan, cut.deficit)


def _relative_density(x: Value, r: Value) -> Value:
    """The density at x of the standard normal cut to [r, oo)."""
    mode = at_least(r, 0)
    return exp((mode - x) * (x + mode) / 2) / call(shared_routine(_part), 0, r, math.inf)[0]


def _up_to(x: Value, r: Value) -> tuple[Value, Value, Value]:
    """For Z cut to [r, oo): the chance that Z <= x, and then the mean and variance of x - Z."""
    weight, shift, variance, _ = call(shared_routine(_part), 0, r, x)
    mode = clip(as_value(0), r, x)
    return weight * _relative_density(mode, r), x - mode - shift, variance


def truncnorm_theta0(x: Value, r: Value) -> Value:
    return select(x < r, 0, _relative_density(x, r))


def truncnorm_theta1(x: Value, r: Value) -> Value:
    return select(x < r, 0, _up_to(x, r)[0])


def truncnorm_theta2(x: Value, r: Value) -> Value:
    chance, mean, _ = _up_to(x, r)
    return select(x < r, 0, chance * mean)


def truncnorm_theta3(x: Value, r: Value) -> Value:
    chance, mean, variance = _up_to(x, r)
    return select(x < r, 0, chance * muladd(mean, mean, variance) / 2)


def _labels(mu: Value, a: Value, b: Value) -> tuple[Value, Value, Value]:
    """The log odds of label 1, and by how much its latent mean and variance exceed those of label 0."""
    weight0, shift0, variance0, deficit0 = call(shared_routine(_part), mu, a, 0)
    weight1, shift1, variance1, deficit1 = call(shared_routine(_part), mu, 0, b)
    mode0, mode1 = clip(mu, a, 0), clip(mu, 0, b)
    z0, z1 = mode0 - mu, mode1 - mu
    squares = (mode1 - mode0) * (z1 + z0)
    # Far from mu the two variances nearly agree, so their series are subtracted term by term.
    u0, u1 = 1 / (z0 * z0), 1 / (z1 * z1)
    partial, slope = as_value(0), as_value(0)
    for coefficient in reversed(_TAIL_VARIANCE_SERIES):
        partial = muladd(partial, u0, coefficient)
        slope = muladd(slope, u1, partial)
    far_gap = deficit0 - deficit1 - squares * u0 * u1 * slope
    far = (at_most(abs(z0), abs(z1)) > _FAR) & (abs(far_gap) < math.inf)
    log_odds = log(weight1) - log(weight0) - squares / 2
    return log_odds, (mode1 + shift1) - (mode0 + shift0), select(far, far_gap, variance1 - variance0)


def _surprise(y: Value, log_odds: Value) -> Value:
    """y less the chance of label 1."""
    return y * sigmoid(-log_odds) - (1 - y) * sigmoid(log_odds)


def probit_loglik(mu: Value, y: Value, a: Value, b: Value) -> Value:
    log_odds, _, _ = _labels(mu, a, b)
    return -y * softplus(-log_odds) - (1 - y) * softplus(log_odds)


def probit_gradient(mu: Value, y: Value, a: Value, b: Value) -> Value:
    log_odds, mean_gap, _ = _labels(mu, a, b)
    return _surprise(y, log_odds) * mean_gap


def probit_hessian(mu: Value, y: Value, a: Value, b: Value) -> Value:
    log_odds, mean_gap, variance_gap = _labels(mu, a, b)
    return _surprise(y, log_odds) * variance_gap - sigmoid(log_odds) * mean_gap * sigmoid(-log_odds) * mean_gap
