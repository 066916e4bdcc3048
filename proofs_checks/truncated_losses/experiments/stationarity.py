"""Propositions 1 and 2 of the main text: how fast SGD nears a stationary point, for smooth and for Lipschitz losses."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize

from proofs_checks.truncated_losses.experiments.constants import KAPPA, NAMES, SMOOTHNESS
from truncverify.solvers.data import Batch, linear_data, resampled_batches, sphere, student, uniform
from truncverify.solvers.descent import sgd
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Rate, Table
from truncverify.solvers.models import Array, Model, linear_regression
from truncverify.solvers.rates import Bound, check_rate

SAMPLES = 64
SMALL_STEPS = "steps of order `1/T`"


@dataclass(frozen=True)
class _Runs:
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


def _sizes(full: bool) -> tuple[Array, int]:
    return 4 ** np.arange(2, 9 if full else 7), 50 if full else 24


def sgd_bound(rng: Generator, full: bool) -> Iterator[Part]:
    alpha, truth, noise_scale = 2, np.array([1.0, -1.0]), 0.3
    data = linear_data(rng, truth, SAMPLES, sphere(), lambda rng, shape: noise_scale * student(3)(rng, shape))
    yield (
        f"{SAMPLES} samples in 2 dimensions with `R == 1`, Student noise with 3 degrees of freedom and scale "
        f"{noise_scale}, `alpha == {alpha}` and a start at 0. `D` is the initial gap to the least value of the "
        "objective, `L == (kappa + 1)*R**2`, and `sigma_alpha` is the largest squared gradient that a sample can have."
    )
    for name in NAMES:
        yield from _smooth_checks(_Runs(rng, linear_regression(name, alpha), data, _sizes(full)[1]), name, truth, full)


def _smooth_checks(runs: _Runs, name: str, truth: Array, full: bool) -> Iterator[Check]:
    model, data, (horizons, _) = runs.model, runs.data, _sizes(full)
    start, smoothness = np.zeros_like(truth), KAPPA + 1
    # A local search can only overstate the least value, which tightens the bound.
    least = min(minimize(model.loss, guess, data, jac=model.gradient).fun for guess in (start, truth))
    (slopes,) = model.pointwise(np.linspace(0, 10, 10_001), 0.0, model.slope)
    constant = 2 * smoothness * (model.loss(start, *data) - least) + slopes.max() ** 2
    bound = Bound(constant / np.sqrt(horizons), "`(2*L*D + sigma_alpha)/sqrt(T)`")

    def paths(power: float) -> list[Array]:
        return [runs.path(start, T, 1 / (smoothness * T**power)) for T in horizons]

    def rate(walked: list[Array]) -> Rate:
        blocks = [np.split(path, len(path) // horizons[0]) for path in walked]
        squares = [np.mean([(model.gradient(w, *data) ** 2).sum(-1).mean(0) for w in each], 0) for each in blocks]
        return check_rate(horizons, squares, bound, seed=runs.rng, x="T", y="mean squared gradient")

    def arrives(path: Array) -> Condition:
        first, last = model.loss(path[[0, -1]], *data).mean(axis=1) - least
        return Condition(bool(last <= first / 10), f"{last / first:.1%} of the initial gap is left; 10% is allowed")

    printed, longest = paths(0.5), horizons[-1]
    yield Check(f"Bound (7) for the {NAMES[name]} function", rate(printed), {SMALL_STEPS: rate(paths(1))})
    far = runs.path(1000 * truth, longest, 1 / (smoothness * math.sqrt(longest)))
    control = {"a far start, where the objective is flat": arrives(far)}
    yield Check("The gradient is small because SGD nears the minimum", arrives(printed[-1]), control)


def weak_convexity(rng: Generator, full: bool) -> Iterator[Part]:
    alpha, lipschitz = 2, 1.5
    grid, step = np.linspace(-4, 4, 40_001 if full else 4001, retstep=True)
    data_sets = {
        "One sample": (np.array([[lipschitz]]), np.array([0.0])),
        f"{SAMPLES} samples": linear_data(rng, np.ones(1), SAMPLES, uniform(-lipschitz, lipschitz), student(3)),
    }

    def needed(name: str, data: Batch) -> float:
        values = linear_regression(name, alpha, "absolute").loss(grid[:, None], *data)
        return float(-np.diff(values, 2).min() / step**2)

    allowed = {name: lipschitz**2 * SMOOTHNESS[name] / alpha for name in NAMES}
    moduli = {name: [needed(name, data) for data in data_sets.values()] for name in NAMES}

    def suffices(factor: float) -> Condition:
        share = max(max(moduli[name]) / (factor * allowed[name]) for name in NAMES)
        return Condition(share <= 1, f"the second differences need at most {share:.4f} times the modulus")

    yield f"The absolute loss in one dimension, with `G == {lipschitz}` and `alpha == {alpha}`."
    yield Check("The modulus `G**2*L` suffices", suffices(1), {"nine tenths of the modulus": suffices(0.9)})
    rows: list[list[str | float]] = [[NAMES[name], *moduli[name], allowed[name]] for name in NAMES]
    yield Table("The modulus that is needed", ["Function", *data_sets, "Allowed"], rows)


def moreau_envelope(rng: Generator, full: bool) -> Iterator[Part]:
    alpha, truth, (horizons, repetitions) = 4, np.array([3.0]), _sizes(full)
    X, y = data = linear_data(rng, truth, SAMPLES, uniform(0.5, 1), student(3))
    model, lipschitz = linear_regression("log", alpha, "absolute"), X.max()
    rho = lipschitz**2 * SMOOTHNESS["log"] / alpha
    grid = np.linspace(-10, 15, 25_001)
    # v is the proximal point of v + F'(v)/(2 rho), which rises with v because F is weakly convex.
    preimages = grid + model.gradient(grid[:, None], X, y)[:, 0] / (2 * rho)
    values = model.loss(grid[:, None], X, y)
    gap = (values + rho * grid**2).min() - values.min()
    g = math.sqrt(gap / rho) / lipschitz
    bound = Bound(
        2 * (gap + rho * lipschitz**2 * g**2) / (g * np.sqrt(horizons)), "`2*(D + rho*G**2*g**2)/(g*sqrt(T))`"
    )

    def rate(power: float) -> Rate:
        runs = _Runs(rng, model, data, repetitions)
        paths = [runs.path(np.zeros(1), T, g / T**power)[..., 0] for T in horizons]
        squares = [((2 * rho * (w - np.interp(w, preimages, grid))) ** 2).mean(axis=0) for w in paths]
        return check_rate(horizons, squares, bound, seed=rng, x="T", y="mean squared gradient of the envelope")

    yield (
        f"{SAMPLES} samples in one dimension, the absolute loss and the log function at `alpha == {alpha}`. The step "
        "is `g/sqrt(T)` with the best `g`, the envelope has parameter `1/(2*rho)`, and `D` is its initial gap."
    )
    yield Check("The envelope's gradient meets the bound", rate(0.5), {SMALL_STEPS: rate(1)})
