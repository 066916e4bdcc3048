"""Propositions 1 and 2 of the main text: how fast SGD nears a stationary point, for smooth and for Lipschitz losses."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from proofs_checks.truncated_losses.experiments.constants import KAPPA, NAMES, SMOOTHNESS
from truncverify.solvers.convergence import SAMPLES, SMALL_STEPS, Runs, bound_checks, regression_data, setting, sizes
from truncverify.solvers.data import Batch, linear_data, student, uniform
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Rate, Table
from truncverify.solvers.models import linear_regression
from truncverify.solvers.rates import Bound, check_rate


def sgd_bound(rng: Generator, full: bool) -> Iterator[Part]:
    alpha, data = 2, regression_data(rng)
    yield setting(alpha)
    for name, title in NAMES.items():
        model = linear_regression(name, alpha)
        yield from bound_checks(rng, model, data, KAPPA, full, f"Bound (7) for the {title} function", flat=True)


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
    alpha, truth, (horizons, repetitions) = 4, np.array([3.0]), sizes(full)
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
        runs = Runs(rng, model, data, repetitions)
        paths = [runs.path(np.zeros(1), T, g / T**power)[..., 0] for T in horizons]
        squares = [((2 * rho * (w - np.interp(w, preimages, grid))) ** 2).mean(axis=0) for w in paths]
        return check_rate(horizons, squares, bound, seed=rng, x="T", y="mean squared gradient of the envelope")

    yield (
        f"{SAMPLES} samples in one dimension, the absolute loss and the log function at `alpha == {alpha}`. The step "
        "is `g/sqrt(T)` with the best `g`, the envelope has parameter `1/(2*rho)`, and `D` is its initial gap."
    )
    yield Check("The envelope's gradient meets the bound", rate(0.5), {SMALL_STEPS: rate(1)})
