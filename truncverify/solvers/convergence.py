"""Tests the SGD bound of Xu et al. (Proposition 1) on any truncation function."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize

from truncverify.solvers.data import Batch, linear_data, resampled_batches, sphere, student
from truncverify.solvers.descent import sgd
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Rate
from truncverify.solvers.models import Array, Model, linear_regression, margins
from truncverify.solvers.rates import Bound, check_rate

SAMPLES = 64
SMALL_STEPS = "steps of order `1/T`"
_TRUTH, _NOISE_SCALE = np.array([1.0, -1.0]), 0.3


@dataclass(frozen=True)
class Runs:
    """SGD on one data set, started afresh for each T because the step depends on it."""

    rng: Generator
    model: Model
    data: Batch
    repetitions: int

    def path(self, start: Array, steps: int, step_size: float) -> Array:
        """w_1, ..., w_T as (T, repetitions, d)."""
        first = np.tile(start, (self.repetitions, 1))
        batches = resampled_batches(self.rng, *self.data, self.repetitions)
        return np.stack([first, *sgd(self.model, batches, first, steps - 1, step_size)])


def sizes(full: bool) -> tuple[Array, int]:
    """The numbers of steps, and of repetitions."""
    return 4 ** np.arange(2, 9 if full else 7), 50 if full else 24


def regression_data(rng: Generator) -> Batch:
    return linear_data(rng, _TRUTH, SAMPLES, sphere(), lambda rng, shape: _NOISE_SCALE * student(3)(rng, shape))


def setting(alpha: float) -> str:
    return (
        f"{SAMPLES} samples in 2 dimensions with `R == 1`, Student noise with 3 degrees of freedom and scale "
        f"{_NOISE_SCALE}, `alpha == {alpha:g}` and a start at 0. `D` is the initial gap to the least value of the "
        "objective, `L_s == (kappa + 1)*R**2`, and `sigma_alpha` is the largest variance of a sample's gradient at "
        "any iterate."
    )


def new_loss(expression: str, kappa: float, alpha: float, rng: Generator, full: bool) -> Iterator[Part]:
    yield setting(alpha)
    yield from bound_checks(rng, linear_regression(expression, alpha), regression_data(rng), kappa, full)


def bound_checks(
    rng: Generator, model: Model, data: Batch, kappa: float, full: bool, title: str = "Bound (7)", *, flat: bool = False
) -> Iterator[Check]:
    """``flat`` adds a control that starts far away, for a function that is known to be flat there."""
    horizons, repetitions = sizes(full)
    runs, start, smoothness = Runs(rng, model, data, repetitions), np.zeros_like(_TRUTH), kappa + 1
    # A local search can only overstate the least value, which tightens the bound.
    least = min(minimize(model.loss, guess, data, jac=model.gradient).fun for guess in (start, _TRUTH))
    printed, slow = ([runs.path(start, T, 1 / (smoothness * T**power)) for T in horizons] for power in (0.5, 1))
    (squares, variance), (slow_squares, _) = (_gradients(runs, paths) for paths in (printed, slow))
    constant = 2 * smoothness * (model.loss(start, *data) - least) + variance
    bound = Bound(constant / np.sqrt(horizons), "`(2*L_s*D + sigma_alpha)/sqrt(T)`")

    def rate(measured: list[Array]) -> Rate:
        return check_rate(horizons, measured, bound, seed=rng, x="T", y="mean squared gradient")

    def arrives(path: Array) -> Condition:
        first, last = model.loss(path[[0, -1]], *data).mean(axis=1) - least
        return Condition(bool(last <= first / 10), f"{last / first:.1%} of the initial gap is left; 10% is allowed")

    yield Check(title, rate(squares), {SMALL_STEPS: rate(slow_squares)})
    controls = {SMALL_STEPS: arrives(slow[-1])}
    if flat:
        far = runs.path(1000 * _TRUTH, horizons[-1], 1 / (smoothness * horizons[-1] ** 0.5))
        controls = {"a far start, where the objective is flat": arrives(far)}
    yield Check("The gradient is small because SGD nears the minimum", arrives(printed[-1]), controls)


def _gradients(runs: Runs, paths: list[Array]) -> tuple[list[Array], float]:
    """The mean squared gradient of each repetition along each path, and the largest variance of a sample's."""
    (X, y), model, means, variance = runs.data, runs.model, [], 0.0
    for path in paths:
        blocks = []
        for block in np.split(path, len(path) // len(paths[0])):
            (slopes,) = model.pointwise(margins(block, X), y, model.slope)
            squares = ((slopes @ X / len(y)) ** 2).sum(-1)
            variance = max(variance, (slopes**2 @ (X**2).sum(-1) / len(y) - squares).max())
            blocks.append(squares.mean(0))
        means.append(np.mean(blocks, 0))
    return means, variance
