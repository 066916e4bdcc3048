import math
from contextlib import nullcontext
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.stats import norm

from truncverify import InputError
from truncverify.solvers import logistic_regression, probit_regression
from truncverify.solvers.projection import (
    BallProjection,
    EmptySetError,
    FiniteProjection,
    OracleProjection,
    margin_interval,
)


@pytest.mark.parametrize(("a", "b", "alpha"), [(-1, 2, 0.1), (-5, 0.5, 0.01), (-40, 30, 1e-30), (-1, 6, 0.24)])
def test_the_logistic_interval_has_its_closed_form(a, b, alpha):
    zero, one = (math.acosh(math.sinh(half) / alpha - math.cosh(half)) for half in (-a / 2, b / 2))
    expected = max(a / 2 - zero, b / 2 - one), min(a / 2 + zero, b / 2 + one)
    assert margin_interval(logistic_regression(a, b), alpha) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("ends", [(-1, 2), (-0.5, math.inf), (-math.inf, math.inf)])
def test_the_rarer_probit_label_has_chance_alpha_at_each_end(ends):
    m = np.array(margin_interval(probit_regression(*ends), 0.1))
    masses = np.diff(norm.cdf(np.array([ends[0], 0, ends[1]]) - m[:, None]))
    assert m[0] < m[1]
    assert masses.min(axis=1) == pytest.approx([0.1, 0.1], rel=1e-12)


@pytest.mark.parametrize(
    "make",
    [
        lambda: margin_interval(probit_regression(), 0.51),
        lambda: margin_interval(logistic_regression(-0.1, 5), 0.1),
        lambda: BallProjection(1, 0.1, 2),
        lambda: FiniteProjection([[1, 0]], 2, 1),
        lambda: FiniteProjection([[1, 0], [0, 0]], 1, 2),
        lambda: FiniteProjection([[1, 0], [0, 1], [3, 3]], 1, 2),
        lambda: OracleProjection(lambda v: v / np.linalg.norm(v), 1, 2)([0, 0]),
    ],
)
def test_an_empty_set_is_an_error(make):
    with pytest.raises(EmptySetError, match="empty"):
        make()


@pytest.mark.parametrize("interval", [(-1, 2), (0, 1), (-math.inf, 1), (0, 0), (-1e-9, 1e-9), (0, 1e-13)])
def test_the_finite_projection_meets_the_kkt_conditions(interval):
    rng, (low, high) = np.random.default_rng(0), interval
    for trial in range(60):
        shape = rng.integers(1, 40), rng.integers(1, 7)
        # Small whole numbers give repeated, opposite and zero rows.
        X = (
            rng.integers(-1, 2, shape)
            if trial % 2
            else rng.normal(size=shape) * 10 ** rng.uniform(-1, 1, (shape[0], 1))
        )
        theta = rng.normal(size=shape[1]) * (size := 10 ** rng.uniform(-2, 2))
        point, multipliers = FiniteProjection(X, low, high).solve(theta)
        m, slack = X @ point, 1e-12 * size
        assert low - slack <= m.min() <= m.max() <= high + slack
        assert theta - point == pytest.approx(multipliers @ X, abs=slack)
        assert (m[multipliers > 0] >= high - slack).all()
        assert (m[multipliers < 0] <= low + slack).all()


def test_a_set_is_called_empty_exactly_when_a_linear_program_finds_it_so():
    rng, seen = np.random.default_rng(0), set()
    for trial in range(200):
        shape = rng.integers(1, 9), rng.integers(1, 5)
        X = rng.integers(-1, 3, shape) if trial % 2 else rng.normal(0.5, size=shape)
        ends = np.repeat([3, -1], len(X))
        seen.add(feasible := linprog(np.zeros(shape[1]), np.vstack([X, -X]), ends, bounds=(None, None)).success)
        with nullcontext() if feasible else pytest.raises(EmptySetError):
            assert X @ FiniteProjection(X, 1, 3)(rng.normal(size=shape[1])) == pytest.approx(2, abs=1 + 1e-9)
    assert seen == {True, False}


def test_projects_each_row_and_leaves_the_input_alone():
    thetas = np.array([[[0.0, 5], [1.5, 1.25]]])
    assert FiniteProjection(np.eye(2), 1, 2)(thetas) == pytest.approx(np.array([[[1, 2], [1.5, 1.25]]]))
    assert thetas[0, 0].tolist() == [0, 5]


def test_the_ball_projection_rescales():
    thetas = [[3, 4], [0, 0], [0.1, 0], [3e200, 4e200]]
    assert BallProjection(2, -1, 3)(thetas) == pytest.approx(np.array([[0.3, 0.4], [0, 0], [0.1, 0], [0.3, 0.4]]))
    assert BallProjection(2, 0, 3)(thetas) == pytest.approx(0)


def test_cutting_planes_agree_with_the_corners_of_a_box():
    thetas, corners = np.random.default_rng(0).normal(size=(10, 5)) * 3, np.array(list(product([1, 1.2], repeat=5)))
    by_oracle = OracleProjection(lambda v: np.where(v > 0, 1.2, 1), 1, 2)(thetas)
    assert by_oracle == pytest.approx(FiniteProjection(corners, 1, 2)(thetas), abs=1e-8)


def test_cutting_planes_project_for_an_ellipsoid():
    axes, theta = np.array([1.0, 2, 3]), np.array([2.0, -3, 1])
    inside = {"type": "ineq", "fun": lambda v: 1 - np.linalg.norm(axes * v)}
    expected = minimize(lambda v: ((v - theta) ** 2).sum(), theta / 10, constraints=inside, tol=1e-12).x

    def farthest(v):
        return axes**2 * v / np.linalg.norm(axes * v)

    assert OracleProjection(farthest, -1, 2)(theta) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(ArithmeticError, match="after 3 cuts"):
        OracleProjection(farthest, -1, 2, most_cuts=3)(theta)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: margin_interval(probit_regression(), 0), "positive"),
        (lambda: BallProjection(0, -1, 1), "radius"),
        (lambda: BallProjection(1, -1, 1)([math.nan]), "finite"),
        (lambda: FiniteProjection([1, 2], -1, 1), "matrix"),
        (lambda: FiniteProjection(np.eye(2), -1, 1)([1, 2, 3]), "3 coordinates"),
        (lambda: OracleProjection(lambda v: v[:1], -1, 1)([1, 2]), "shape"),
    ],
)
def test_bad_input_gets_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
