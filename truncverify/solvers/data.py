"""Synthetic data, and the streams of minibatches that SGD reads."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import count
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from truncverify.errors import InputError
from truncverify.solvers.models import Array, as_array, lengths

Shape: TypeAlias = tuple[int, ...]
Draw: TypeAlias = Callable[[Generator, Shape], Array]
"""A distribution of noise or of covariates. For covariates, the last axis of the shape is the dimension."""
Batch: TypeAlias = tuple[Array, Array]
"""X as (repetitions, batch, d), and y as (repetitions, batch)."""

_SAMPLES_PER_BLOCK = 1 << 15


def normal(scale: float = 1.0) -> Draw:
    return lambda rng, shape: scale * rng.standard_normal(shape)


def uniform(low: float = 0.0, high: float = 1.0) -> Draw:
    return lambda rng, shape: rng.uniform(low, high, shape)


def sphere(radius: float = 1.0) -> Draw:
    """Covariates of one length, in a uniform direction."""

    def draw(rng: Generator, shape: Shape) -> Array:
        X = rng.standard_normal(shape)
        return X * (radius / lengths(X))[..., None]

    return draw


def rows_of(X: Array) -> Draw:
    """Covariates uniform on a finite set."""
    return lambda rng, shape: X.take(rng.integers(len(X), size=shape[:-1]), axis=0)


def student(degrees: float) -> Draw:
    """Student's t. One degree of freedom gives the Cauchy distribution."""
    if not degrees > 0:
        raise InputError(f"Student noise needs positive degrees of freedom, not {degrees}")
    return lambda rng, shape: rng.standard_t(degrees, shape)


def pareto(tail: float) -> Draw:
    """P(noise > t) falls like t**-tail. It has scale 1 and is shifted to mean 0, so it is skewed."""
    if not tail > 1:
        raise InputError(f"Pareto noise has a mean only if its tail index exceeds 1, not {tail}")
    return lambda rng, shape: rng.pareto(tail, shape) - 1 / (tail - 1)


def corrupted(clean: Draw, fraction: float, outliers: Draw) -> Draw:
    """Each entry has an outlier added to it with chance ``fraction``."""
    if not 0 <= fraction <= 1:
        raise InputError(f"the corrupted fraction must lie in [0, 1], not {fraction}")
    return lambda rng, shape: clean(rng, shape) + np.where(rng.random(shape) < fraction, outliers(rng, shape), 0)


def linear_data(
    rng: Generator,
    theta: Array,
    shape: int | Shape,
    covariates: Draw,
    noise: Draw,
    input_noise: Draw | None = None,
) -> Batch:
    """X as (*shape, d) and y = theta.x + noise. ``input_noise`` is added to X after y is made."""
    X = draw_covariates(rng, theta, shape, covariates)
    y = X @ theta + noise(rng, X.shape[:-1])
    return X if input_noise is None else X + input_noise(rng, X.shape), y


def draw_covariates(rng: Generator, theta: Array, shape: int | Shape, covariates: Draw) -> Array:
    if np.ndim(theta) != 1 or not np.isfinite(theta).all():
        raise InputError("the true theta must be one vector of finite numbers")
    return covariates(rng, (*np.atleast_1d(shape).tolist(), len(theta)))


def fresh_batches(generate: Callable[[Shape], Batch], repetitions: int, batch: int = 1) -> Iterator[Batch]:
    """New samples for every step of every repetition, so that SGD descends the population's loss."""
    shape = _block_shape(repetitions, batch)
    while True:
        yield from zip(*generate(shape), strict=True)


class Resampling:
    """An endless iterator of minibatches from one data set. ``rows`` yields their row numbers instead."""

    def __init__(self, rng: Generator, X: Array, y: Array, repetitions: int, batch: int) -> None:
        X, y = as_array(X), as_array(y)
        if X.ndim != 2 or y.shape != X.shape[:1] or not X.size:
            raise InputError(f"X of shape {X.shape} and y of shape {y.shape} are not (n, d) and (n,) with n, d >= 1")
        if not (np.isfinite(X).all() and np.isfinite(y).all()):
            raise InputError("the data hold values that are not finite")
        self.X, self.y, self.shape = np.ascontiguousarray(X), np.ascontiguousarray(y), (repetitions, batch)
        block = _block_shape(repetitions, batch)
        self.rows: Iterator[Array] = (rows for _ in count() for rows in rng.integers(len(y), size=block))

    def __iter__(self) -> Resampling:
        return self

    def __next__(self) -> Batch:
        rows = np.asarray(next(self.rows), like=self.X)
        return self.X.take(rows, axis=0), self.y.take(rows)


def resampled_batches(rng: Generator, X: Array, y: Array, repetitions: int, batch: int = 1) -> Resampling:
    """Rows of one data set, drawn with replacement and independently in each repetition."""
    return Resampling(rng, X, y, repetitions, batch)


def next_batch(stream: Iterator[Batch]) -> Batch:
    if (batch := next(stream, None)) is None:
        raise InputError("the minibatches ran out before the last step")
    return batch


def _block_shape(repetitions: int, batch: int) -> Shape:
    """Many steps are drawn at once, since a call to the generator costs as much as a thousand numbers."""
    if min(repetitions, batch) < 1:
        raise InputError(f"the repetitions and the batch size must be at least 1, not {repetitions} and {batch}")
    return math.ceil(_SAMPLES_PER_BLOCK / (repetitions * batch)), repetitions, batch
