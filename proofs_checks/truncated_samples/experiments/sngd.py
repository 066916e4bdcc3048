"""Normalised SGD on the truncated logistic likelihood."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from proofs_checks.truncated_samples.experiments.setting import circle
from truncverify.solvers.classifiers import logistic_regression
from truncverify.solvers.data import fresh_batches, sphere
from truncverify.solvers.descent import at_steps, sngd
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Rate, Table
from truncverify.solvers.models import Array
from truncverify.solvers.projection import BallProjection, margin_interval
from truncverify.solvers.rates import Bound, check_rate

ENDS, ALPHA, BATCH = (-3.0, 4.0), 0.2, 16
TRUTH, START = np.array([0.4, 0.0]), np.array([-0.8, 0.8])
DETOUR = 4
"""A run may travel this many times its distance from the truth."""


def accuracy(rng: Generator, full: bool) -> Iterator[Part]:
    targets, repetitions = 0.04 / 2 ** np.arange(6 if full else 4), 200 if full else 50
    model, kappa, distance = logistic_regression(*ENDS), 1 / ALPHA, np.linalg.norm(START - TRUTH)
    project, quadrature = BallProjection(1, *margin_interval(model, ALPHA)), circle(32)
    predicted, steps = (kappa * distance / targets) ** 2, np.ceil(DETOUR * kappa * distance / targets).astype(int)

    def final_gaps(batch: int) -> Array:
        """The targets run side by side, and each is read at its own last step."""
        batches = fresh_batches(lambda shape: model.truncated_data(rng, TRUTH, shape, sphere()), repetitions, batch)
        start, sizes = np.tile(START, (len(targets), repetitions, 1)), targets[:, None, None] / kappa
        iterates = at_steps(sngd(model, batches, start, steps[-1], sizes, project), steps)
        return model.gap(np.einsum("ttrd->trd", iterates), TRUTH, quadrature)

    def rate(batch: int) -> Rate:
        bound = Bound(targets, "eps")
        return check_rate(1 / targets, final_gaps(batch), bound, statistic=0.9, seed=rng, x="1/eps", y="gap, 90% point")

    yield (
        f"Fresh covariates on the unit circle, `a == {ENDS[0]:g}`, `b == {ENDS[1]:g}`, `alpha == {ALPHA}`, "
        f"`kappa == B/alpha` and a batch of {BATCH}. The start has gap {model.gap(START, TRUTH, quadrature):.3f}."
    )
    found = rate(BATCH)
    yield Check("Nine runs in ten end with a gap of at most `eps`", found, {"a batch of 1": rate(1)})
    rows = list(zip(targets, (point.value for point in found.points), steps, predicted, strict=True))
    yield Table("Steps", ["`eps`", "gap, 90% point", "steps taken", "steps predicted"], rows)
