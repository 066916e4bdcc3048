import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from statsmodels import datasets
from statsmodels.discrete.discrete_model import Logit, Probit

from truncverify import InputError, quantities
from truncverify.solvers import (
    DivergenceError,
    fit_truncated_logistic,
    fit_truncated_probit,
    logistic_regression,
    probit_regression,
)
from truncverify.solvers.data import normal

KINDS = {
    "probit": (fit_truncated_probit, probit_regression, Probit),
    "logistic": (fit_truncated_logistic, logistic_regression, Logit),
}
TRUTH = np.array([0.3, 1.0, -0.6])


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def fit(kind):
    return KINDS[kind][0]


def with_intercept(rng, shape):
    X = rng.standard_normal(shape)
    X[..., 0] = 1
    return X


def sample(kind, count=500, ends=(-2, 3), seed=0):
    return KINDS[kind][1](*ends).truncated_data(np.random.default_rng(seed), TRUTH, count, with_intercept)


@pytest.mark.parametrize("name", ["spector", "fair"])
def test_equals_statsmodels_without_truncation(kind, fit, name):
    data = getattr(datasets, name).load_pandas()
    X, y = data.exog.assign(constant=1), data.endog > 0
    ours, theirs = fit(X, y, -math.inf, math.inf), KINDS[kind][2](y.astype(float), X).fit(disp=False)
    assert ours.theta == pytest.approx(theirs.params.to_numpy(), rel=1e-8)
    assert ours.standard_errors == pytest.approx(theirs.bse.to_numpy(), rel=1e-6)
    assert ours.covariance == pytest.approx(theirs.cov_params().to_numpy(), rel=1e-6)
    assert ours.intervals(0.9) == pytest.approx(theirs.conf_int(0.1).to_numpy(), rel=1e-6)
    assert ours.log_likelihood == pytest.approx(theirs.llf, rel=1e-12)


@pytest.mark.parametrize("ends", [(-1, 2), (-0.5, math.inf), (-math.inf, 1)])
def test_recovers_the_truth_where_the_naive_fit_does_not(kind, fit, ends):
    X, y = KINDS[kind][1](*ends).surviving_data(np.random.default_rng(1), TRUTH, 150_000, with_intercept)
    right, naive = fit(X, y, *ends), fit(X, y)
    assert (abs(right.theta - TRUTH) < 4 * right.standard_errors).all()
    assert right.standard_errors.max() < 0.05
    assert abs(naive.theta - TRUTH).max() > 0.2


def test_intervals_cover_95_times_in_100(kind, fit):
    intervals = np.array([fit(*sample(kind, 2500, (-1, 2), seed), -1, 2).intervals() for seed in range(400)])
    covered = (intervals[..., 0] <= TRUTH) & (intervals[..., 1] >= TRUTH)
    assert covered.mean(axis=0) == pytest.approx(0.95, abs=0.03)


def test_agrees_with_a_general_optimiser(kind, fit):
    (X, y), loglik = sample(kind), getattr(quantities, f"{kind}_loglik")
    best = minimize(lambda theta: -loglik(X @ theta, y, -2, 3).mean(), TRUTH, tol=1e-9)
    assert fit(X, y, -2, 3).theta == pytest.approx(best.x, abs=1e-5)


def test_leaves_a_gentle_local_maximum_for_a_better_steep_one():
    # Steep near 0, while the far points are mixed and ask for a gentle slope.
    x = np.repeat([1.0, 1, 100, 100], [90, 10, 7, 3])
    y = np.repeat([1.0, 0, 1, 0], [90, 10, 7, 3])
    heights = quantities.logistic_loglik(np.outer(np.geomspace(1e-3, 100, 2000), x), y, -3, 3).sum(axis=1)
    assert fit_truncated_logistic(x, y, -3, 3).log_likelihood >= heights.max() - 1e-9


def test_takes_lists_integers_booleans_and_frames(kind, fit):
    X, y = sample(kind)
    X[:, 2] = X[:, 2] > 0
    frame = pd.DataFrame(X).astype({0: "Int64", 2: bool})
    expected = fit(X, y, -2, 3).theta
    for covariates, labels in [
        (X.tolist(), y.astype(int).tolist()),
        (np.asfortranarray(X), y > 0),
        (frame, pd.Series(y > 0, dtype="boolean")),
        (frame, pd.DataFrame(y.astype(np.uint8))),
    ]:
        assert fit(covariates, labels, -2, 3).theta == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("scales", [[1e-9, 1, 1e12], [1e200, 1e-200, 1]])
def test_the_columns_scale_does_not_matter(kind, fit, scales):
    X, y = sample(kind)
    plain, scaled = fit(X, y, -2, 3), fit(X * scales, y, -2, 3)
    assert scaled.theta * scales == pytest.approx(plain.theta, rel=1e-8)
    assert scaled.standard_errors * scales == pytest.approx(plain.standard_errors, rel=1e-6)


def test_a_huge_offset_or_outlier_does_not_matter(kind, fit):
    X, y = sample(kind)
    plain = fit(X, y)
    assert fit(X + np.array([0, 1e9, 0]), y).theta[1:] == pytest.approx(plain.theta[1:], rel=1e-5)
    assert fit([*X, [1, 1e6, 0]], [*y, 1]).theta == pytest.approx(plain.theta, rel=1e-6)


def test_one_overlapping_pair_is_enough(kind, fit):
    x = np.linspace(-1, 1, 2000)
    X, y = np.column_stack([x**0, x]), x > 0
    y[[999, 1000]] = True, False
    theta = fit(X, y).theta
    assert theta[1] > 500
    assert KINDS[kind][1]().gradient(theta, X, y) == pytest.approx(0, abs=1e-12)


GOOD_X, GOOD_Y = [[1, 0], [1, 1], [1, 2], [1, 3]], [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"X": [[1, 0], [1, math.nan], [1, 2], [1, 3]]}, r"non-finite.*X\[1, 1\] is nan"),
        ({"X": [[1, 0], [1, 1], [math.inf, 2], [1, 3]]}, r"non-finite.*X\[2, 0\] is inf"),
        ({"y": [0, 1, math.nan, 1]}, r"non-finite.*y\[2\]"),
        ({"X": pd.DataFrame({"p": pd.array([1, None, 1, 1]), "q": [0.0, 1, 2, 3]})}, "missing values"),
        ({"y": ["no", "yes", "no", "yes"]}, "not real"),
        ({"X": [[1, 0], [1], [1, 2], [1, 3]]}, "shapes"),
        ({"y": [0, 1, 0]}, r"shapes.*\(4, 2\) and \(3,\)"),
        ({"X": np.zeros((0, 2)), "y": []}, "empty"),
        ({"y": [-1, 1, -1, 1]}, r"labels must be 0 or 1, but y\[0\] is -1"),
        ({"y": [0, 1, 0.5, 1]}, "labels must be 0 or 1"),
        ({"y": [1, 1, 1, 1]}, "single class"),
        ({"y": [0, 0, 1, 1]}, "are separable"),
        ({"X": [[1, 0], [1, 1], [1, 1], [1, 3]]}, "quasi-separable"),
        ({"X": pd.DataFrame({"p": [1, 2, 3, 5], "q": [0, 1, 0, 0], "r": [2, 4, 6, 10]})}, "collinear.*'p', 'r' is"),
        ({"X": [[1, 0]] * 4}, "column 1 is all zero"),
        ({"X": np.eye(4, 5)}, "collinear.*only 4 rows"),
        ({"a": 0}, "a must be negative"),
        ({"b": -1}, "b must be positive"),
        ({"a": math.nan}, "a must be a number"),
        ({"b": None}, "b must be a number"),
    ],
)
def test_bad_data_get_their_cause(fit, changes, cause):
    with pytest.raises(InputError, match=cause):
        fit(**{"X": GOOD_X, "y": GOOD_Y, "a": -3, "b": 3} | changes)


@pytest.mark.parametrize("ends", [(-2, 3), (-math.inf, math.inf)])
def test_finds_a_rare_category_that_separates_among_many_rows(kind, fit, ends):
    X, y = sample(kind, 40_000)
    rare = np.zeros(len(y))
    rare[np.flatnonzero(y)[-3:]] = 1
    with pytest.raises(InputError, match="quasi-separable: a combination of column 3 predicts"):
        fit(np.column_stack([X, rare]), y, *ends)


def test_reports_a_likelihood_that_peaks_at_infinity():
    # The model's chance of label 1 stays below 0.74.
    with pytest.raises(DivergenceError, match="grows without end"):
        fit_truncated_logistic(np.ones(10), [1] * 9 + [0], -1, 1)


def test_refuses_a_level_that_is_no_probability():
    X, y = probit_regression().truncated_data(np.random.default_rng(0), TRUTH, 100, normal())
    with pytest.raises(InputError, match="between 0 and 1"):
        fit_truncated_probit(X, y).intervals(95)
