import math
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import expit

from proofs_checks.truncated_samples.experiments import EXPERIMENTS, listings
from proofs_checks.truncated_samples.experiments.estimators import listing1, listing2

BY_ID = {experiment.id: experiment for experiment in EXPERIMENTS}


@pytest.mark.parametrize(
    ("C", "s", "printed", "independent"),
    [
        (-math.inf, 1, 1.488, 1.000),
        (-1, -1, -1.425, -2.091),
        (-1, 0, 0.525, -0.048),
        (-1, 1, 2.038, 1.234),
        (-0.5, 0, 1.499, 0.705),
    ],
)
def test_where_listing_2_settles(C, s, printed, independent):
    assert list(listings.roots(100_000, C, s).values()) == pytest.approx([printed, independent, s], abs=6e-4)


def test_listing_1_averages_the_survivors_and_drops_a_negative_mean():
    noise, predictions = np.array([[-1.0], [0], [1], [9]]), np.array([2.0, -2, 20])
    assert listing1(predictions, 0.5, noise, lambda z: abs(z) < 5) == pytest.approx([1.5, 0, 0], abs=1e-4)


def test_listing_2_gains_nothing_from_copies_of_one_draw():
    for copies in 1, 100:
        found = listing2(np.array([0.5, -3]), 1, np.full((copies, 1), 0.25), -1, expit)
        assert found == pytest.approx([expit(0.75) - 1, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "quantity"), [("ts-exp-listing1", "truncnorm_mean"), ("ts-exp-listing2", "logistic_gradient")]
)
def test_a_shifted_exact_gradient_is_caught(monkeypatch, name, quantity):
    right = getattr(listings, quantity)
    monkeypatch.setattr(listings, quantity, lambda m, *rest: right(m + 0.05, *rest))
    assert BY_ID[name].run().outcome == "contradicted"


def test_the_experiments_run_without_torch():
    code = (
        "import sys; sys.modules['torch'] = None\n"
        "from proofs_checks.truncated_samples.experiments import EXPERIMENTS\n"
        "print(*(each.run().outcome for each in EXPERIMENTS if 'listing' in each.id))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["consistent"] * 2
