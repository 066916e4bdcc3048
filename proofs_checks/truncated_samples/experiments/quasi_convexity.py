"""Lemmas 3 and 4: the logistic likelihood is not concave, but its gradient points towards the true parameter."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from proofs_checks.truncated_samples.experiments.setting import ALPHA, ENDS, NAIVE, circle, feasible_points
from truncverify.quantities import logistic_C0, logistic_K
from truncverify.solvers.classifiers import logistic_regression
from truncverify.solvers.data import sphere
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Rate, Table
from truncverify.solvers.models import Array, Model, lengths
from truncverify.solvers.rates import Exponent, check_rate

DIMENSIONS = 1, 2, 5, 20
MODEL = logistic_regression(*ENDS)
SETTING = f"`a == {ENDS[0]:g}`, `b == {ENDS[1]:g}`, `alpha == {ALPHA}` and `B == 1`"
DELTA = 3
"""The lemma allows failure with chance exp(-DELTA), which is 5%."""
COVARIATES, TRUTH, DIRECTION = circle(5), np.array([0.5, -0.3]), np.array([-0.6, 0.8])


def population(rng: Generator, full: bool) -> Iterator[Part]:
    count = 20_000 if full else 500
    gaps, pulls, naive_pulls = np.stack([_pulls(rng, d, count) for d in DIMENSIONS], axis=1)
    printed, corrected = ALPHA**2 * gaps**2 / 4 * logistic_K(*ENDS), 2 * ALPHA * gaps

    def above(ratios: Array) -> Condition:
        return Condition(bool(ratios.min() >= 1), f"the least inner product is {ratios.min():.3g} times the margin")

    yield f"{count} pairs of feasible points in each dimension, near and far apart, with `4*d` covariates, {SETTING}."
    for name, margin in {"the printed margin": printed, "our margin, `2*alpha*gap`": corrected}.items():
        title = f"The gradient points to the true parameter by {name}"
        yield Check(title, above(pulls / margin), {NAIVE: above(naive_pulls / margin)})
    rows = [["printed", *(pulls / printed).min(axis=1)], ["ours", *(pulls / corrected).min(axis=1)]]
    yield Table("The least inner product over the margin", ["`d`", *map(str, DIMENSIONS)], rows)


def _pulls(rng: Generator, d: int, count: int) -> Array:
    """The gaps, and the inner products of truth - theta with the true and the naive likelihood's gradient."""
    X = sphere()(rng, (4 * d, d))
    truths, others = feasible_points(rng, MODEL, X, count), feasible_points(rng, MODEL, X, count)[::-1]
    thetas = truths + (others - truths) * np.minimum(1, 10 ** rng.uniform(-2, 1, (count, 1)))
    y = MODEL.chance(truths @ X.T)

    def pull(model: Model) -> Array:
        return (model.gradient(thetas, X, y) * (thetas - truths)).sum(axis=1)

    return np.array([MODEL.gap(thetas, truths, X), pull(MODEL), pull(logistic_regression())])


def minibatch(rng: Generator, full: bool) -> Iterator[Part]:
    repetitions, trials = (100, 1000) if full else (20, 100)
    thetas = TRUTH + np.outer(2.0 ** -np.arange(5), DIRECTION)
    gaps, squared_log = MODEL.gap(thetas, TRUTH, COVARIATES), math.log(1 / ALPHA) ** 2
    printed = 64 * squared_log * DELTA / (ALPHA * logistic_C0(ALPHA, *ENDS) * gaps) ** 2
    ours = 9 * squared_log * DELTA / (2 * (ALPHA * gaps) ** 2)

    def rarely_fails(batches: Array, kappas: Array) -> Condition:
        cases = zip(thetas, gaps / kappas, np.minimum(batches, 2**53).astype(np.int64), strict=True)
        worst = max(_violations(rng, theta, radius, batch, (10 * trials,)).mean() for theta, radius, batch in cases)
        return Condition(bool(worst <= math.exp(-DELTA)), f"up to {worst:.1%} of batches fail, where 5% may")

    def needed(*, noisy: bool) -> Rate:
        ladder, measured = np.unique(np.geomspace(1, 2**16, 33).astype(np.int64)), []
        for theta, gap in zip(thetas, gaps, strict=True):
            failed = _violations(rng, theta, gap * ALPHA, ladder, (trials, repetitions, len(ladder)), noisy=noisy)
            measured.append(ladder[(failed.mean(axis=0) <= math.exp(-DELTA)).argmax(axis=1)])
        return check_rate(1 / gaps, measured, Exponent(1, 0.15), seed=rng, x="1/eps", y="batch for 95% success")

    yield (
        f"{len(COVARIATES)} covariates on the unit circle, {SETTING}. `eps` is each point's own gap. "
        "A batch is drawn as multinomial counts, and one above `2**53` is cut to that."
    )
    routes = {
        "The printed batch size and `kappa` give SLQC": (printed, 9 / (4 * gaps * ALPHA**4)),
        "Our batch size and `kappa == B/alpha` give SLQC": (ours, np.full(len(gaps), 1 / ALPHA)),
    }
    for title, (batches, kappas) in routes.items():
        control = {"a batch of 10": rarely_fails(np.full(len(gaps), 10), kappas)}
        yield Check(title, rarely_fails(batches, kappas), control)
    found, control_rate = needed(noisy=True), needed(noisy=False)
    yield Check("The batch that is needed grows like `1/eps`", found, {"labels replaced by their means": control_rate})
    rows = list(zip(gaps, (point.value for point in found.points), ours, printed, strict=True))
    yield Table("Batch sizes for 95% success", ["`eps`", "needed", "our bound", "printed bound"], rows)


def _violations(
    rng: Generator, theta: Array, radius: float, batch: Array, shape: tuple[int, ...], *, noisy: bool = True
) -> Array:
    """Whether each minibatch breaks SLQC's second alternative, for the ball of this radius about the truth."""
    X, y = COVARIATES, MODEL.chance(COVARIATES @ TRUTH)
    chances = np.full(len(X), 1 / len(X))
    if noisy:
        X, y, chances = np.vstack([X, X]), np.repeat([0.0, 1.0], len(X)), np.append(1 - y, y) / len(X)
    gradients = rng.multinomial(batch, chances, shape) @ MODEL.gradient(theta, X[:, None], y[:, None])
    return (gradients @ (TRUTH - theta) + radius * lengths(gradients) > 0) | ~gradients.any(axis=-1)
