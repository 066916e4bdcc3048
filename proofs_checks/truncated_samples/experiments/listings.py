"""The listings' expected gradients against the exact ones, and the predictions at which each vanishes."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import expit, logit

from proofs_checks.truncated_samples.experiments.estimators import listing1, listing2
from truncverify.quantities import logistic_f, logistic_gradient, truncnorm_mass, truncnorm_mean
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Table
from truncverify.solvers.models import Array

DRAWS, MOST_STANDARD_ERRORS = 10, 4.5
POSITIVE, NEGATIVE = (0.0, math.inf), (-2.0, 1.0)
SETTINGS = ((-math.inf, 1.0), (-1.0, -1.0), (-1.0, 0.0), (-1.0, 1.0), (-0.5, 0.0))
"""The cut C and the true logit s."""
NEAR = 0.002


def regression(rng: Generator, full: bool) -> Iterator[Part]:
    repetitions = 1_000_000 if full else 50_000
    noise = rng.standard_normal((DRAWS, repetitions))

    def simulate(predictions: Array, target: float, a: float, b: float) -> tuple[Array, Array, Array, Array]:
        """The listing's mean and its standard error, the exact gradient, and the chance that some draw survives."""
        runs = np.array([listing1(m, target, noise, lambda z: (a <= z) & (z <= b)) for m in predictions])
        exact, chance = truncnorm_mean(predictions, a, b) - target, 1 - (1 - truncnorm_mass(predictions, a, b)) ** DRAWS
        # The listing's guard constant leaves an error that no number of repetitions removes.
        return runs.mean(axis=1), runs.std(axis=1) / math.sqrt(repetitions) + 1e-4, exact, chance

    def agrees(mean: Array, error: Array, wanted: Array) -> Condition:
        worst = (abs(mean - wanted) / error).max()
        detail = f"at worst {worst:.3g} standard errors apart, where {MOST_STANDARD_ERRORS:g} are allowed"
        return Condition(worst <= MOST_STANDARD_ERRORS, detail)

    predictions = np.array([-3.0, -2, -1, 0, 1, 3])
    mean, error, exact, chance = simulate(predictions, 2, *POSITIVE)
    mean_2, error_2, exact_2, chance_2 = simulate(predictions, -1, *NEGATIVE)
    yield f"Unit noise, `k == {DRAWS}` draws and {repetitions:,} repetitions. `Z` is the chance that one draw survives."
    yield Check(
        "On a set of positive values, the mean is the exact gradient times `1 - (1 - Z)**k`",
        agrees(mean, error, chance * exact),
        {
            "without that factor": agrees(mean, error, exact),
            "on a set that holds negative values": agrees(mean_2, error_2, chance_2 * exact_2),
        },
    )
    columns = ["prediction", "exact gradient", "Listing 1's mean", "exact times the factor"]
    yield Table("The set [0, ∞), target 2", columns, _rows(predictions, exact, mean, chance * exact))
    yield Table("The set [−2, 1], target −1", columns, _rows(predictions, exact_2, mean_2, chance_2 * exact_2))

    def at_truth(truths: Array, a: float, b: float) -> tuple[Array, Array]:
        """The estimate is linear in the target, so the mean target stands for all of them."""
        runs = [simulate(s[None], truncnorm_mean(s, a, b), a, b)[:2] for s in truths]
        return np.hstack([run[0] for run in runs]), np.hstack([run[1] for run in runs])

    truths = np.array([-1.0, 0, 1])
    positive, negative = at_truth(truths, *POSITIVE), at_truth(truths, *NEGATIVE)
    yield Check(
        "On a set of positive values, the expected gradient vanishes at the truth",
        agrees(*positive, 0),
        {"on the set [−2, 1]": agrees(*negative, 0)},
    )
    yield Table(
        "The expected gradient at the truth", ["truth", "[0, ∞)", "[−2, 1]"], _rows(truths, positive[0], negative[0])
    )


def expected_gradients(nodes: int, C: float, s: float) -> dict[str, Callable[[float], float]]:
    """As functions of the prediction. Each is linear in the label, so a survivor's chance of label 1 stands for it."""
    y, noise = logistic_f(s, C, math.inf), logit((np.arange(nodes) + 0.5) / nodes)
    return {
        "Listing 2 as printed": lambda m: float(listing2(m, y, noise[None], C, expit).mean()),
        "with independent draws": lambda m: float(listing2(m, y, noise, C, expit)),
        "exact": lambda m: float(-logistic_gradient(m, y, C, math.inf)),
    }


def roots(nodes: int, C: float, s: float) -> dict[str, float]:
    return {name: brentq(slope, -6, 6, xtol=1e-6) for name, slope in expected_gradients(nodes, C, s).items()}


def classification(rng: Generator, full: bool) -> Iterator[Part]:
    nodes = 1_000_000 if full else 100_000
    found = [roots(nodes, *setting) for setting in SETTINGS]

    def at_truth(name: str) -> Condition:
        worst = max(abs(root[name] - s) for root, (_, s) in zip(found, SETTINGS, strict=True))
        return Condition(worst <= NEAR, f"at worst {worst:.3f} from the truth, where {NEAR:g} is allowed")

    yield (
        f"Logistic noise, and samples kept above `C`. The true logit is `s`. Means over the noise are taken at "
        f"{nodes:,} of its quantiles, so the seed has no effect."
    )
    names = list(found[0])
    yield Check(
        "The exact gradient vanishes at the truth", at_truth("exact"), {name: at_truth(name) for name in names[:2]}
    )
    rows = [
        ["none" if math.isinf(C) else f"{C:g}", f"{s:g}", *(f"{root:z.3f}" for root in row.values())]
        for (C, s), row in zip(SETTINGS, found, strict=True)
    ]
    yield Table("Where the expected gradient vanishes", ["`C`", "`s`", *names], rows)
    predictions, slopes = np.arange(-2.0, 4), expected_gradients(nodes, -1, 1)
    means = ([slope(m) for m in predictions] for slope in slopes.values())
    yield Table("The expected gradient, for `C == -1` and `s == 1`", ["prediction", *names], _rows(predictions, *means))


def _rows(places: Array, *columns: Array) -> list[list[str]]:
    return [[f"{at:g}", *(f"{x:z.3f}" for x in row)] for at, *row in zip(places, *columns, strict=True)]
