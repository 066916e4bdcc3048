"""Appendix A: the interval for theta.x, and the optimality conditions of the projection."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.random import Generator

from proofs_checks.truncated_samples.experiments.setting import ALPHA, ENDS, feasible_points
from truncverify.solvers.classifiers import logistic_regression, probit_regression
from truncverify.solvers.data import sphere
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition
from truncverify.solvers.models import Array, lengths
from truncverify.solvers.projection import BallProjection, FiniteProjection, OracleProjection, margin_interval

DIMENSIONS, COVARIATES = 4, 30
SEGMENT = "moving along the segment to 0"


def optimality(rng: Generator, full: bool) -> Iterator[Part]:
    count, model = 2000 if full else 100, logistic_regression(*ENDS)
    low, high = margin_interval(model, ALPHA)
    X, starts = sphere()(rng, (COVARIATES, DIMENSIONS)), sphere(6)(rng, (count, DIMENSIONS))
    feasible, project = feasible_points(rng, model, X, 1000), FiniteProjection(X, low, high)
    points, multipliers = map(np.array, zip(*map(project.solve, starts), strict=True))
    m = starts @ X.T
    shrunk = starts / np.maximum(m / low, m / high).max(axis=1, keepdims=True).clip(min=1)
    one_side = map(np.array, zip(*map(FiniteProjection(X, -math.inf, high).solve, starts), strict=True))

    def kkt(points: Array, multipliers: Array) -> Condition:
        m = points @ X.T
        infeasibility, stationarity = np.maximum(low - m, m - high), abs(starts - points - multipliers @ X)
        slackness = abs(multipliers * (m - np.where(multipliers > 0, high, low)))
        return _small("the largest residual", max(infeasibility.max(), stationarity.max(), slackness.max()), 1e-9)

    def obtuse(points: Array) -> Condition:
        products = np.einsum("pd,pvd->pv", starts - points, feasible - points[:, None])
        return _small("the largest inner product", products.max(), 1e-9)

    yield (
        f"{count} starts of length 6 in {DIMENSIONS} dimensions, {COVARIATES} covariates of length 1, logistic noise, "
        f"`a == {ENDS[0]:g}`, `b == {ENDS[1]:g}` and `alpha == {ALPHA}`."
    )
    title = "At each end of the interval the rarer label has chance `alpha`, under both noises"
    yield Check(
        title, _ends_have_mass_alpha(*ENDS), {"ignoring truncation": _ends_have_mass_alpha(-math.inf, math.inf)}
    )
    yield Check("The KKT conditions hold", kkt(points, multipliers), {"one side of each slab only": kkt(*one_side)})
    yield Check(
        "Every feasible point lies at an obtuse angle from the start", obtuse(points), {SEGMENT: obtuse(shrunk)}
    )
    yield from _oracles(starts[: count // 10], low, high)


def _ends_have_mass_alpha(a: float, b: float) -> Condition:
    errors = []
    for regression in (probit_regression, logistic_regression):
        model = regression(a, b)
        m = np.array(margin_interval(model, ALPHA))
        rarer = np.minimum(model.log_mass(m, ENDS[0], 0), model.log_mass(m, 0, ENDS[1]))
        errors.append(abs(np.exp(rarer) / ALPHA - 1).max())
    return _small("the largest relative error", max(errors), 1e-12)


def _oracles(starts: Array, low: float, high: float) -> Iterator[Check]:
    corners = np.array(list(product([-0.2, 0.5], repeat=DIMENSIONS)))
    in_ball, in_box = BallProjection(1, low, high)(starts), FiniteProjection(corners, low, high)(starts)

    def agreement(tolerance: float) -> Condition:
        ball = OracleProjection(lambda v: v / lengths(v), low, high, tolerance)(starts)
        box = OracleProjection(lambda v: np.where(v > 0, 0.5, -0.2), low, high, tolerance)(starts)
        return _small("the largest distance", max(lengths(ball - in_ball).max(), lengths(box - in_box).max()), 1e-6)

    title = "Cutting planes agree with rescaling for a ball, and with the quadratic program for a box"
    yield Check(title, agreement(1e-10), {"stopping at a tolerance of 0.3": agreement(0.3)})


def _small(name: str, value: float, limit: float) -> Condition:
    return Condition(bool(value <= limit), f"{name} is {value:.2g}, where {limit:g} is allowed")
