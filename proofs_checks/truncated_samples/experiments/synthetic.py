"""D.1: fits to truncated synthetic data, by the naive and by the truncated likelihood."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from truncverify.errors import InputError
from truncverify.solvers.classifiers import Classifier, logistic_regression, probit_regression
from truncverify.solvers.data import uniform
from truncverify.solvers.descent import DivergenceError
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Table
from truncverify.solvers.fitting import fit
from truncverify.solvers.models import Array, lengths

POINTS, THRESHOLD, FEWEST_OF_A_LABEL = 10_000, -1.0, 10
NOISES = {"probit": probit_regression, "logistic": logistic_regression}
NAIVE = "the naive fit"


class Scores(NamedTuple):
    """Over the draws of the true parameter."""

    cosine: float
    low_cosine: float
    """The lower quartile, where the others are medians. About half of the draws turn the naive fit very little."""
    error: float
    failures: int


class Comparison(NamedTuple):
    naive: Scores
    truncated: Scores
    discarded: int


def as_printed(rng: Generator, full: bool) -> Iterator[Part]:
    draws = 500 if full else 25
    results = {noise: _compare(rng, noise, 100, draws) for noise in NOISES}
    yield _setting(100, draws)
    for noise, (naive, truncated, _) in results.items():
        yield Check(f"The truncated {noise} fit has a cosine near 1", _cosine(truncated))
        yield Check(f"So has the naive {noise} fit", _cosine(naive))
    yield _table(results)


def unit_square(rng: Generator, full: bool) -> Iterator[Part]:
    draws = 500 if full else 60
    results = {noise: _compare(rng, noise, 1, draws) for noise in NOISES}
    yield _setting(1, draws)
    for noise, (naive, truncated, _) in results.items():
        yield Check(f"The truncated {noise} fit has a cosine near 1", _cosine(truncated), {NAIVE: _cosine(naive)})
        yield Check(f"The truncated {noise} fit has a small relative error", _error(truncated), {NAIVE: _error(naive)})
    yield _table(results)


def _compare(rng: Generator, noise: str, side: float, draws: int) -> Comparison:
    naive, truncated = NOISES[noise](), NOISES[noise](THRESHOLD)
    samples: list[tuple[Array, Array, Array]] = []
    discarded = 0
    while len(samples) < draws:
        truth = rng.uniform(-1, 1, 2)
        X, y = truncated.surviving_data(rng, truth, POINTS, uniform(0, side))
        if min(y.sum(), (1 - y).sum()) < FEWEST_OF_A_LABEL:
            discarded += 1
        else:
            samples.append((truth, X, y))
    return Comparison(_scores(naive, samples), _scores(truncated, samples), discarded)


def _scores(model: Classifier, samples: list[tuple[Array, Array, Array]]) -> Scores:
    cosines, errors = [], []
    for truth, X, y in samples:
        try:
            theta = fit(model, X, y).theta
            cosines.append(theta @ truth / (lengths(theta) * lengths(truth)))
            errors.append(lengths(theta - truth) / lengths(truth))
        except (InputError, DivergenceError):
            cosines.append(-1)
            errors.append(math.inf)
    low_cosine, cosine = np.quantile(cosines, [0.25, 0.5]).tolist()
    return Scores(cosine, low_cosine, float(np.median(errors)), errors.count(math.inf))


def _cosine(scores: Scores) -> Condition:
    return Condition(scores.low_cosine >= 0.96, f"the lower quartile is {scores.low_cosine:.5f}, where 0.96 is needed")


def _error(scores: Scores) -> Condition:
    return Condition(scores.error <= 0.3, f"the median relative error is {scores.error:.2f}, where 0.3 is allowed")


def _setting(side: float, draws: int) -> str:
    return (
        f"{POINTS:,} points uniform on [0, {side}] in two dimensions, no intercept, `C == {THRESHOLD:g}`, and {draws} "
        f"draws of the true parameter. A draw that leaves under {FEWEST_OF_A_LABEL} of either label is discarded. "
        "A fit that does not exist counts as the worst possible."
    )


def _table(results: dict[str, Comparison]) -> Table:
    rows: list[list[str | float]] = [
        [noise, name, f"{scores.cosine:.5f}", scores.error, scores.failures, result.discarded]
        for noise, result in results.items()
        for name, scores in {"naive": result.naive, "truncated": result.truncated}.items()
    ]
    return Table("Medians", ["noise", "fit", "cosine", "relative error", "without a fit", "discarded draws"], rows)
