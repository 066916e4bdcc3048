"""Lemmas 1 and 2: the deviation of the empirical truncated risk, uniformly over a class."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from proofs_checks.truncated_losses.experiments.location import risks, student_nodes
from truncverify.solvers.data import student
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Rate
from truncverify.solvers.models import Array, linear_regression
from truncverify.solvers.rates import ExponentAtMost, check_rate

DEGREES, ALPHA = 5, 4
CLASS = np.linspace(-1, 1, 11)
BEST = len(CLASS) // 2
"""The noise is symmetric, so the predictor 0 has the least risk."""


def absolute_loss(rng: Generator, full: bool) -> Iterator[Part]:
    return _uniform_deviation(rng, full, "absolute")


def square_loss(rng: Generator, full: bool) -> Iterator[Part]:
    return _uniform_deviation(rng, full, "square")


def _uniform_deviation(rng: Generator, full: bool, loss: str) -> Iterator[Part]:
    sizes, repetitions = 4 ** np.arange(2, 8 if full else 6), 4000 if full else 1000
    model = linear_regression("log", ALPHA, loss)
    population = risks(model, CLASS, student_nodes(DEGREES))

    def deviations(distinct: int) -> Array:
        """Copies of each draw leave a sample's means as they are, so only the distinct draws are made."""
        samples = np.split(student(DEGREES)(rng, (repetitions, distinct)), 20)
        deviation = population - np.concatenate([risks(model, CLASS, block) for block in samples])
        return abs(deviation - deviation[:, [BEST]]).max(axis=1)

    def rate(distinct: Array) -> Rate:
        measured = list(map(deviations, distinct))
        y = "90% quantile of the largest deviation"
        return check_rate(sizes, measured, ExponentAtMost(-0.5), statistic=0.9, seed=rng, x="n", y=y)

    yield (
        f"{len(CLASS)} constant predictors in [-1, 1], the {loss} loss, Student noise with {DEGREES} degrees of "
        f"freedom, and the log function at `alpha == {ALPHA}`. Population means come from quadrature."
    )
    control = {"dependent samples, `sqrt(n)` copies of each draw": rate(np.sqrt(sizes).astype(int))}
    yield Check("The deviation falls like `1/sqrt(n)`", rate(sizes), control)
