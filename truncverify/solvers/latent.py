"""Exact draws of m + noise, given that it falls in [a, b], however far m is from there."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from truncverify.errors import InputError
from truncverify.evaluate.batch.arrays import as_floats
from truncverify.solvers.models import Array

_EXPONENTIAL_TAIL = 40.0
"""This far from its centre, the logistic density is an exponential one to the last bit."""


def truncated_normal(rng: Generator, m: Array, a: float, b: float) -> Array:
    """One draw for each m, by rejection. At least one proposal in eight is accepted."""
    m = _checked(m, a, b)
    centres, z = m.ravel(), np.empty(m.size)
    waiting = np.arange(m.size)
    while len(waiting):
        z[waiting], accepted = _propose_normal(rng, centres[waiting], a, b)
        waiting = waiting[~accepted]
    return z.reshape(m.shape)


def _propose_normal(rng: Generator, m: Array, a: float, b: float) -> tuple[Array, Array]:
    z = m + rng.standard_normal(len(m))
    accepted = (a <= z) & (z <= b)
    distance = np.maximum(a - m, m - b)
    (hard,) = np.nonzero((distance > 1) | (b - a < 1))
    # At t beyond the nearer end the density is exp(-distance*t) * exp(-t**2/2): propose by the first factor, and
    # accept by the second. Adding t to that end, not to m, keeps its digits.
    rate = np.where(abs(distance[hard]) < 1e-100, 1e-100, distance[hard])
    with np.errstate(over="ignore"):
        t = -np.log1p(rng.random(len(hard)) * np.expm1(-rate * (b - a))) / rate
    z[hard] = np.clip(np.where(a - m[hard] >= m[hard] - b, a + t, b - t), a, b)
    accepted[hard] = rng.standard_exponential(len(hard)) >= t * t / 2
    return z, accepted


def truncated_logistic(rng: Generator, m: Array, a: float, b: float) -> Array:
    """One draw for each m, by inverting the distribution function."""
    m = np.clip(_checked(m, a, b), a - _EXPONENTIAL_TAIL, b + _EXPONENTIAL_TAIL)
    u = rng.uniform(2.0**-54, 1, m.shape)
    # The chances below and above z are mixtures of those at the ends, so neither is a difference.
    with np.errstate(over="ignore"):
        below = (1 - u) / (1 + np.exp(m - a)) + u / (1 + np.exp(m - b))
        above = (1 - u) / (1 + np.exp(a - m)) + u / (1 + np.exp(b - m))
    return np.clip(m + np.log(below / above), a, b)


def _checked(m: Array, a: float, b: float) -> Array:
    if not a < b:
        raise InputError(f"the interval [{a}, {b}] is empty")
    if not np.isfinite(m := as_floats(m)).all():
        raise InputError("the latent means are not all finite")
    return m
