"""Theorem 2, Corollary 3 and Theorem 4: the excess risk of the truncated estimator."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from proofs_checks.truncated_losses.experiments.constants import NAMES, M
from proofs_checks.truncated_losses.experiments.location import minimiser, student_nodes
from truncverify import quantities
from truncverify.solvers.data import pareto
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Rate, Table
from truncverify.solvers.models import Array, linear_regression
from truncverify.solvers.rates import Exponent, ExponentAtMost, check_rate

TAIL, SCALE = 4.5, 3
"""Of the Pareto noise. The square loss has a second moment only if the tail index exceeds 4."""
LOW, HIGH = -1.6, 1.5
"""The class. No grid on it holds the best predictor itself, whose excess risk of 0 has no logarithm."""
FIXED_LEVEL = "`alpha` fixed at 1"


def bias(rng: Generator, full: bool) -> Iterator[Part]:
    degrees, levels = 5, 4.0 ** np.arange(6)
    losses, second_moment = abs(student_nodes(degrees)), degrees / (degrees - 2)
    biases = {name: getattr(quantities, f"{name}_truncation_gap")(losses, levels[:, None]).mean(axis=1) for name in M}
    shares = {name: biases[name] / (M[name] * second_moment / levels) for name in M}

    def within(factor: float) -> Condition:
        largest = max(share.max() for share in shares.values()) / factor
        return Condition(bool(largest <= 1), f"the largest bias is {largest:.3f} times the bound")

    yield f"The loss is the size of a Student variable with {degrees} degrees of freedom. Means come from quadrature."
    yield Check("The bias is at most `M*sigma**2/alpha`", within(1), {"nine tenths of `M`": within(0.9)})
    rows = [[NAMES[name], *share] for name, share in shares.items()]
    yield Table("The bias as a share of its bound", ["`alpha`", *(f"{level:g}" for level in levels)], rows)


def two_predictors(rng: Generator, full: bool) -> Iterator[Part]:
    sizes, repetitions, trials = 4 ** np.arange(3, 11 if full else 8), 200 if full else 30, 200
    gaps = np.geomspace(1e-4, 0.9, 60)

    def worst_excess(n: int, alpha: float) -> Array:
        worse = quantities.log_truncation(2.0, alpha) * rng.binomial(n, 0.5, (repetitions, trials, 1)) / n
        mistaken = worse < quantities.log_truncation(1 - gaps, alpha)
        return (gaps * mistaken.mean(axis=1)).max(axis=1)

    def rate(levels: Array) -> Rate:
        measured = list(map(worst_excess, sizes.tolist(), levels))
        return check_rate(sizes, measured, Exponent(-0.5), seed=rng, x="n", y="mean excess risk, worst case")

    yield (
        "One predictor's loss is 0 or 2 with equal chance, and the other's is always `1 - g`. "
        f"Each repetition takes the worst of {len(gaps)} values of `g` over {trials} data sets."
    )
    title = "At `alpha == sqrt(n)` the worst excess risk falls like `1/sqrt(n)`"
    yield Check(title, rate(np.sqrt(sizes)), {FIXED_LEVEL: rate(np.ones(len(sizes)))})


def absolute_loss(rng: Generator, full: bool) -> Iterator[Part]:
    mean, median = 1 / (TAIL - 1), 2 ** (1 / TAIL) - 1

    def risk(at: Array) -> Array:
        """E|Z - at| for the noise before it is scaled and centred."""
        return abs(at) - mean + 2 * mean * (1 + np.maximum(at, 0)) ** (1 - TAIL)

    return _location(rng, full, "absolute", lambda theta: SCALE * (risk(theta / SCALE + mean) - risk(median)))


def square_loss(rng: Generator, full: bool) -> Iterator[Part]:
    return _location(rng, full, "square", lambda theta: theta**2 / 2)


def _location(rng: Generator, full: bool, loss: str, excess: Callable[[Array], Array]) -> Iterator[Part]:
    sizes, repetitions = 4 ** np.arange(3, 8 if full else 7), 1000 if full else 200
    samples = [SCALE * pareto(TAIL)(rng, (repetitions, n)) for n in sizes.tolist()]

    def excesses(data: Array, alpha: float) -> Array:
        model = linear_regression("log", alpha, loss)
        return excess(np.concatenate([minimiser(model, block, LOW, HIGH, 6) for block in np.split(data, 10)]))

    def rate(levels: Array) -> Rate:
        measured = list(map(excesses, samples, levels))
        return check_rate(sizes, measured, ExponentAtMost(-0.5), seed=rng, x="n", y="mean excess risk")

    yield (
        f"Constant predictors in [{LOW}, {HIGH}], the {loss} loss, the log function, and centred Pareto noise with "
        f"tail index {TAIL} and scale {SCALE}. The estimator comes from a grid search, and its risk from a formula."
    )
    title = "At `alpha == sqrt(n)` the excess risk falls at least like `1/sqrt(n)`"
    yield Check(title, rate(np.sqrt(sizes)), {FIXED_LEVEL: rate(np.ones(len(sizes)))})
