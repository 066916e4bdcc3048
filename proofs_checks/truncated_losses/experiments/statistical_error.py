"""Lemma 3 and Theorem 5: convexity near the true parameter, and the error of a stationary point there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, repeat

import numpy as np
from numpy.random import Generator
from scipy.special import stdtr

from truncverify.solvers.data import Draw, Shape, linear_data, normal, pareto, sphere, student
from truncverify.solvers.descent import DivergenceError, sgd
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Rate, Table
from truncverify.solvers.models import Array, linear_regression
from truncverify.solvers.rates import ExponentAtMost, check_rate

RADIUS = 2
GRADIENT = 1e-4
"""Theorem 5's eps, far below every error that is measured."""
SIDE_LIMIT = 1 / 20
CURVATURE = 3 / 100
_MOST_STEPS = 1000


@dataclass(frozen=True)
class _Setting:
    """Student noise and the log function, on standard normal inputs."""

    degrees: float
    alpha: float

    def __str__(self) -> str:
        noise = "Cauchy noise" if self.degrees == 1 else f"Student noise ({self.degrees:g} degrees)"
        return f"{noise}, `alpha == {self.alpha:g}`"

    def side(self, radius: float) -> float:
        """The left side of the side condition, with its unspecified constants set to 1 and T as large as allowed."""
        threshold = math.sqrt(2 * self.alpha) / 2
        return math.sqrt(2 * stdtr(self.degrees, -threshold / 2)) + math.exp(-(threshold**2) / (2 * radius**2))

    def side_text(self, radius: float) -> str:
        return f"{'met' if self.side(radius) <= SIDE_LIMIT else 'not met'} ({self.side(radius):.2g})"


INSIDE, EVERYDAY = _Setting(3, 1000), _Setting(1, 2)
SIDE_CONDITION = (
    "The side condition is `sqrt(p) + exp(-T**2/(2*r**2)) <= 1/20`, where `p` is the chance that the noise exceeds "
    "`T/2` in size and `T == sqrt(2*alpha)/2`. We set the theorem's unspecified constants to 1."
)


def restricted_convexity(rng: Generator, full: bool) -> Iterator[Part]:
    d, n, count = 3, 20_000 if full else 4000, 400 if full else 60
    truth, usual = np.ones(d), _Setting(3, 2)

    def least(setting: _Setting, radius: float) -> float:
        X, y = linear_data(rng, truth, n, normal(), student(setting.degrees))
        points = truth + radius * np.linspace(0, 1, count)[:, None] ** (1 / d) * sphere()(rng, (count, d))
        return float(np.linalg.eigvalsh(linear_regression("log", setting.alpha).hessian(points, X, y)).min())

    def convex(eigenvalue: float) -> Condition:
        return Condition(eigenvalue >= CURVATURE, f"the least eigenvalue is {eigenvalue:.3f}; {CURVATURE} is required")

    cases = [(INSIDE, RADIUS), (usual, 0.5), (usual, 1), (usual, 2), (usual, 4)]
    found = [least(*case) for case in cases]
    yield f"{n:,} samples in {d} dimensions, and the Hessian at {count} points of each ball. {SIDE_CONDITION}"
    control = {"`alpha == 2` and `r == 4`": convex(found[-1])}
    yield Check(
        "Where the side condition is met, the curvature is at least `3*lambda_min/100`", convex(found[0]), control
    )
    rows: list[list[str | float]] = [
        [str(setting), radius, setting.side_text(radius), value]
        for (setting, radius), value in zip(cases, found, strict=True)
    ]
    yield Table("The curvature is local", ["Run", "`r`", "Side condition", "Least eigenvalue"], rows)


def error_in_n(rng: Generator, full: bool) -> Iterator[Part]:
    d, sizes, repetitions = 4, 4 ** np.arange(3, 8 if full else 7), 600 if full else 200

    def rate(errors: Array) -> Rate:
        return check_rate(sizes, errors, ExponentAtMost(-0.5), statistic="median", seed=rng, x="n", y="median error")

    def errors(alpha: float, inputs: Draw, noise: Draw, count: int = repetitions) -> Array:
        return np.array([_errors(rng, alpha, (count, n, d), inputs, noise) for n in sizes.tolist()])

    found = {each: errors(each.alpha, normal(), student(each.degrees)) for each in (INSIDE, EVERYDAY)}
    skewed = rate(errors(EVERYDAY.alpha, _with_intercept, pareto(2.01), repetitions // 5))
    yield f"{d} dimensions. Gradient descent runs from the true parameter to `eps == {GRADIENT}`. {SIDE_CONDITION}"
    for setting, measured in found.items():
        title = f"{setting}: the side condition is {setting.side_text(RADIUS)}"
        yield Check(title, rate(measured), {"an intercept and skewed noise, `alpha == 2`": skewed})
    yield _within_radius(found[INSIDE])


def error_in_d(rng: Generator, full: bool) -> Iterator[Part]:
    n, repetitions = (4096, 400) if full else (512, 200)
    dimensions = 2 ** np.arange(2, 7 if full else 6)

    def errors(inputs: Draw, count: int) -> Array:
        noise = student(INSIDE.degrees)
        return np.array([_errors(rng, INSIDE.alpha, (count, n, d), inputs, noise) for d in dimensions.tolist()])

    def rate(measured: Array) -> Rate:
        scaled, y = measured / np.sqrt(np.log(dimensions))[:, None], "median error / √log d"
        return check_rate(dimensions, scaled, ExponentAtMost(0.5), statistic="median", seed=rng, x="d", y=y)

    found = errors(normal(), repetitions)
    yield f"{n:,} samples. Gradient descent runs from the true parameter to `eps == {GRADIENT}`. {SIDE_CONDITION}"
    control = {"inputs of length 1, so `lambda_min == 1/d`": rate(errors(sphere(), repetitions))}
    yield Check(f"{INSIDE}: the side condition is {INSIDE.side_text(RADIUS)}", rate(found), control)
    yield _within_radius(found)


def _within_radius(errors: Array) -> str:
    inside = (errors <= RADIUS).mean()
    return f"The theorem speaks of points within `r == {RADIUS}` of the true parameter: {inside:.1%} of those found."


def _with_intercept(rng: Generator, shape: Shape) -> Array:
    X = normal()(rng, shape)
    X[..., 0] = 1
    return X


def _errors(rng: Generator, alpha: float, shape: tuple[int, int, int], inputs: Draw, noise: Draw) -> Array:
    """The distance from the true parameter to a stationary point, for each of shape[0] data sets."""
    repetitions, n, d = shape
    model, truth, block = linear_regression("log", alpha), np.ones(d), 20

    def solve() -> Array:
        X, y = linear_data(rng, truth, (block, n), inputs, noise)
        # The loss has curvature at most 1, so this step never overshoots.
        step = 1 / float(np.linalg.eigvalsh(X.swapaxes(1, 2) @ X / n).max())
        iterates = sgd(model, repeat((X, y)), np.tile(truth, (block, 1)), _MOST_STEPS, step)
        for theta, following in pairwise(iterates):
            if np.linalg.norm((following - theta) / step, axis=1).max() <= GRADIENT:
                return np.linalg.norm(theta - truth, axis=1)
        raise DivergenceError(f"gradient descent did not settle in {_MOST_STEPS} steps")

    return np.concatenate([solve() for _ in range(repetitions // block)])
