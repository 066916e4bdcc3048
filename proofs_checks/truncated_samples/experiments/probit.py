"""The probit likelihood is strongly concave on R_alpha, so projected SGD converges like 1/T."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from proofs_checks.truncated_samples.experiments.setting import ALPHA, ENDS, feasible_points
from truncverify.solvers.classifiers import probit_regression
from truncverify.solvers.data import fresh_batches, sphere
from truncverify.solvers.descent import at_steps, sgd
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Rate, Table
from truncverify.solvers.models import Array, Model
from truncverify.solvers.projection import BallProjection, margin_interval
from truncverify.solvers.rates import Exponent, check_rate

DIMENSIONS = 1, 2, 5, 10


def modulus(alpha: float, least_eigenvalue: float) -> float:
    return math.pi * alpha**2 / 2 * least_eigenvalue


def concavity(rng: Generator, full: bool) -> Iterator[Part]:
    count, model = 20_000 if full else 300, probit_regression(*ENDS)
    inside, outside = [], []
    for d in DIMENSIONS:
        X = sphere()(rng, (4 * d, d))
        thetas, bound = feasible_points(rng, model, X, count), modulus(ALPHA, np.linalg.eigvalsh(X.T @ X / len(X))[0])
        inside.append(_least_curvature(model, thetas, X) / bound)
        outside.append(_least_curvature(model, 10 * thetas, X) / bound)

    def above(ratios: list[float]) -> Condition:
        return Condition(bool(min(ratios) >= 1), f"the least curvature is {min(ratios):.3g} times the bound")

    yield (
        f"{count} feasible points in each dimension, half of them on the boundary, with `a == {ENDS[0]:g}`, "
        f"`b == {ENDS[1]:g}` and `alpha == {ALPHA}`. Each of the `4*d` covariates has the label that curves least."
    )
    control = {"points ten times as far out": above(outside)}
    yield Check("The Hessian's least eigenvalue is above the bound", above(inside), control)
    rows: list[list[str | float]] = [["feasible", *inside], ["ten times as far out", *outside]]
    yield Table("The least curvature over the bound", ["`d`", *map(str, DIMENSIONS)], rows)


def _least_curvature(model: Model, thetas: Array, X: Array) -> float:
    zero, one = (model.pointwise(thetas @ X.T, label, model.curvature)[0] for label in (0.0, 1.0))
    return float(np.linalg.eigvalsh(model.hessian(thetas, X, one < zero)).min())


def projected_sgd(rng: Generator, full: bool) -> Iterator[Part]:
    sizes, repetitions = 256 * 2 ** np.arange(9 if full else 5), 3000 if full else 1500
    alpha, truth, model = 0.2, np.array([0.3, -0.2]), probit_regression(*ENDS)
    project, curvature = BallProjection(1, *margin_interval(model, alpha)), modulus(alpha, 1 / len(truth))

    def rate(descended: Model, repetitions: int) -> Rate:
        batches = fresh_batches(lambda shape: model.truncated_data(rng, truth, shape, sphere()), repetitions)
        start = np.zeros((repetitions, len(truth)))
        iterates = sgd(descended, batches, start, sizes[-1], lambda t: 1 / (curvature * t), project)
        errors = ((at_steps(iterates, sizes) - truth) ** 2).sum(axis=-1)
        return check_rate(sizes, errors, Exponent(-1, 0.15), seed=rng, x="T", y="mean squared error")

    yield (
        f"Fresh covariates on the unit circle, `a == {ENDS[0]:g}`, `b == {ENDS[1]:g}` and `alpha == {alpha}`. "
        f"The step uses our bound on the curvature, {curvature:.3f}."
    )
    found = rate(model, repetitions)
    controls = {"the gradient with the sign printed in B.1": rate(replace(model, slope=-model.slope), 100)}
    yield Check("The squared error falls like `1/T`", found, controls)
    squared_gradient = 8 * math.log(1 / alpha)
    rows = [[at.size, at.value, 4 * squared_gradient / (curvature**2 * at.size)] for at in found.points]
    yield Table("Beside the explicit bound", ["`T`", "mean squared error", "`4*G**2/(lambda**2*T)`"], rows)
