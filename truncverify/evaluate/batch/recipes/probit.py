"""The truncated probit likelihood, from the two parts into which 0 divides the interval.

Each quantity first tries its textbook formula, and takes the careful one where that would lose digits.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from truncverify.evaluate.batch.program import Value, as_value, clip, is_number, muladd, recipe, select
from truncverify.evaluate.batch.recipes.exponential import log, sigmoid, softplus
from truncverify.evaluate.batch.recipes.normal import BEYOND_UNDERFLOW, mills_ratio, normal_pdf
from truncverify.evaluate.batch.recipes.truncated_logistic import label_loglik
from truncverify.evaluate.batch.recipes.truncated_normal import Cut, cut_of

_DISTANT = 15
_SERIES_TERMS = 18
_ORDINARY = 8
_MOST_GROWTH = 256
"""The textbook formulas are used where they magnify a rounding error by no more than this."""


class _Labels(NamedTuple):
    zero: Cut
    one: Cut
    log_odds: Value
    """Of label 1."""
    mean_gap: Value
    """The latent mean under label 1 less that under label 0."""


def _labels(mu: Value, a: Value, b: Value) -> _Labels:
    zero, one = cut_of(mu, a, 0), cut_of(mu, 0, b)
    log_odds = log(one.weight) - log(zero.weight) - (one.mode - zero.mode) * ((one.mode - mu) + (zero.mode - mu)) / 2
    return _Labels(zero, one, log_odds, (one.mode + one.shift) - (zero.mode + zero.shift))


@recipe
def _careful_loglik(mu: Value, y: Value, a: Value, b: Value) -> Value:
    log_odds = _labels(mu, a, b).log_odds
    return -y * softplus(-log_odds) - (1 - y) * softplus(log_odds)


@recipe
def _careful_gradient(mu: Value, y: Value, a: Value, b: Value) -> Value:
    _, _, log_odds, mean_gap = _labels(mu, a, b)
    return (y * sigmoid(-log_odds) - (1 - y) * sigmoid(log_odds)) * mean_gap


def _tail_variance_change(z: Value, step: Value) -> Value:
    """The variance beyond z + step less that beyond z >= _DISTANT, from its series in 1/z**2, term by term."""
    # The mean excess r = sum of c[k]/z**(2*k + 1) solves r' = r*(z + r) - 1, and the variance is -r'.
    c = [1]
    for k in range(_SERIES_TERMS - 1):
        c.append(-(2 * k + 1) * c[k] - sum(c[j] * c[k - j] for j in range(k + 1)))
    near, far = 1 / (z * z), 1 / ((z + step) * (z + step))
    partial, slope = as_value(0), as_value(0)
    for k in reversed(range(_SERIES_TERMS)):
        partial = muladd(partial, near, (2 * k + 1) * c[k])
        slope = muladd(slope, far, partial)
    return -step * (2 * z + step) * near * far * slope


@recipe
def _careful_hessian(mu: Value, y: Value, a: Value, b: Value) -> Value:
    """A label's variance less that of the whole interval, which is a mixture of the two labels."""
    # Mirrored so that label 0 is on the side of mu.
    mirrored = mu > 0
    near_label, far_label = select(mirrored, y, 1 - y), select(mirrored, 1 - y, y)
    mu, a, b = -abs(mu), select(mirrored, -b, a), select(mirrored, -a, b)
    near, far, log_odds, gap = _labels(mu, a, b)
    p, q = sigmoid(-log_odds), sigmoid(log_odds)
    ordinary = (far_label * p - near_label * q) * (far.variance - near.variance) - p * gap * q * gap

    # A distant tail is nearly exponential, so it hardly changes when its start moves, and the terms above cancel.
    # Here both variances are written as that of an endless tail less a deficit, and subtracted on paper.
    odds, separation = far.odds, far.separation
    widening, reach = 1 + odds * q, gap + odds * separation
    cross = reach * (2 * separation + p * reach / widening) - odds * separation * separation
    change = _tail_variance_change(a - mu, -a) * widening / p - far.deficit + odds * q * cross
    distant = far_label * p * change - near_label * q * (gap * gap + change)
    return select((a - mu > _DISTANT) & is_number(distant), distant, ordinary)


class _Part(NamedTuple):
    """One label's interval, by the textbook formulas."""

    mass: Value
    mean: Value
    variance: Value
    growth: Value
    """By how much the subtraction of tails magnifies their rounding errors."""


def _parts(mu: Value, a: Value, b: Value) -> tuple[_Part, _Part, Value]:
    """Both labels, and where their masses have kept their digits."""
    ends = [clip(z, -BEYOND_UNDERFLOW, BEYOND_UNDERFLOW) for z in (a - mu, -mu, b - mu)]
    densities = [normal_pdf(z) for z in ends]
    tails = [density * mills_ratio(abs(z)) for z, density in zip(ends, densities, strict=True)]
    parts = []
    for (low, at_low, beyond_low), (high, at_high, beyond_high) in pairwise(zip(ends, densities, tails, strict=True)):
        holds_mu, both = (low < 0) & (high >= 0), beyond_low + beyond_high
        mass = abs(select(holds_mu, 1 - both, beyond_low - beyond_high))
        inverse = 1 / mass
        mean = (at_low - at_high) * inverse
        parts.append(_Part(mass, mean, 1 + (low * at_low - high * at_high) * inverse - mean * mean, both * inverse))
    zero, one = parts
    return zero, one, (abs(mu) < _ORDINARY) & (zero.growth + one.growth < _MOST_GROWTH / 2)


def _unless_lost(value: Value, kept: Value, careful: Callable[..., Value], *args: Value) -> Value:
    lost = ~kept
    return select(lost, careful(*args, where=lost), value)


@recipe
def probit_loglik(mu: Value, y: Value, a: Value, b: Value) -> Value:
    zero, one, kept = _parts(mu, a, b)
    value = label_loglik(y, zero.mass, one.mass)
    return _unless_lost(value, kept, _careful_loglik, mu, y, a, b)


@recipe
def probit_gradient(mu: Value, y: Value, a: Value, b: Value) -> Value:
    zero, one, kept = _parts(mu, a, b)
    gap, error = one.mean - zero.mean, sum((1 + part.growth) * (1 + abs(part.mean)) for part in (zero, one))
    value = (y * zero.mass - (1 - y) * one.mass) / (zero.mass + one.mass) * gap
    kept &= error < _MOST_GROWTH * gap
    return _unless_lost(value, kept, _careful_gradient, mu, y, a, b)


@recipe
def probit_hessian(mu: Value, y: Value, a: Value, b: Value) -> Value:
    zero, one, kept = _parts(mu, a, b)
    inverse, gap, change = 1 / (zero.mass + one.mass), one.mean - zero.mean, one.variance - zero.variance
    p, q = zero.mass * inverse, one.mass * inverse
    if_one, if_zero = y * p * (change - q * gap * gap), (1 - y) * q * (change + p * gap * gap)
    error = sum((1 + part.growth) * muladd(part.mean, part.mean, 1) for part in (zero, one))
    kept &= error * (abs(y) * p + abs(1 - y) * q) < 4 * _MOST_GROWTH * (abs(if_one) + abs(if_zero))
    return _unless_lost(if_one - if_zero, kept, _careful_hessian, mu, y, a, b)
