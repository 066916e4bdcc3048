from itertools import islice, repeat

import numpy as np
import pytest

from truncverify import InputError
from truncverify.evaluate.batch.devices import gpu_obstacle
from truncverify.solvers import (
    DivergenceError,
    at_steps,
    averaged,
    linear_regression,
    logistic_regression,
    probit_regression,
    sgd,
    sngd,
)
from truncverify.solvers.data import fresh_batches, linear_data, normal, resampled_batches, student
from truncverify.solvers.projection import BallProjection, FiniteProjection

SQUARE = linear_regression(None)
ONE_SAMPLE = np.ones((1, 1)), np.array([8.0])


def labelled(dimensions):
    rng = np.random.default_rng(0)
    return rng.normal(size=(50, dimensions)), rng.integers(2, size=50).astype(float)


def test_sgd_takes_the_steps_of_its_definition():
    path = list(sgd(SQUARE, repeat(ONE_SAMPLE), [0], 3, lambda t: 1 / (t + 1), BallProjection(1, -5.5, 5.5)))
    assert np.ravel(path) == pytest.approx([4, 16 / 3, 5.5])
    assert at_steps(averaged(path), [2, 1]).ravel() == pytest.approx([14 / 3, 4])


def test_sngd_takes_steps_of_one_length_and_can_keep_the_best():
    assert np.ravel(list(sngd(SQUARE, repeat(ONE_SAMPLE), [0], 5, 3))).tolist() == [3, 6, 9, 6, 9]
    assert np.ravel(list(sngd(SQUARE, repeat(ONE_SAMPLE), [0], 5, 3, best=True))).tolist() == [0, 3, 6, 9, 9]
    assert np.ravel(list(sngd(SQUARE, repeat(ONE_SAMPLE), [0], 3, 4))).tolist() == [4, 8, 8]


@pytest.mark.parametrize(("dimensions", "repetitions"), [(1, 1), (3, 129), (10, 300), (17, 128)])
@pytest.mark.parametrize(
    "model",
    [linear_regression("alpha*tanh(x/alpha)", 2, "absolute"), logistic_regression(-1), probit_regression(-1, 2)],
)
def test_the_compiled_step_equals_the_step_on_arrays(model, dimensions, repetitions):
    start = np.random.default_rng(2).normal(size=(dimensions, repetitions)).T

    def last(wrap):
        batches = resampled_batches(np.random.default_rng(1), *labelled(dimensions), repetitions)
        return at_steps(sgd(model, wrap(batches), start, 20, lambda t: 0.1 / t, BallProjection(1, -3, 3)), [1, 20])

    assert last(iter) == pytest.approx(last(lambda batches: islice(batches, 20)), abs=1e-12)


def test_repetitions_are_independent():
    batches = resampled_batches(np.random.default_rng(0), np.ones((2, 1)), np.array([-1.0, 1]), 4000)
    means = at_steps(sgd(SQUARE, batches, np.zeros((4000, 1)), 100, lambda t: 1 / t), [100]).ravel()
    assert means.var() == pytest.approx(1 / 100, rel=0.1)
    assert abs(np.corrcoef(means[1:], means[:-1])[0, 1]) < 0.05


def test_truncation_withstands_cauchy_noise():
    rng, truth = np.random.default_rng(0), np.array([1.0, -1])

    def error(model):
        batches = fresh_batches(lambda shape: linear_data(rng, truth, shape, normal(), student(1)), 50)
        return np.median(abs(at_steps(averaged(sgd(model, batches, np.zeros((50, 2)), 2000, 0.05)), [2000]) - truth))

    assert error(linear_regression("log", 2)) < 0.1 < 0.5 < error(SQUARE)


@pytest.mark.parametrize("batch", [1, 2])
def test_divergence_is_reported(batch):
    batches = resampled_batches(np.random.default_rng(0), *labelled(3), 5, batch)
    with pytest.raises(DivergenceError, match=r"SGD diverged at step \d+"):
        list(sgd(SQUARE, batches, np.zeros((5, 3)), 1000, 100))


@pytest.mark.parametrize("method", [sgd, sngd])
def test_bad_runs_get_their_cause(method):
    with pytest.raises(DivergenceError, match="undefined"):
        list(method(linear_regression("log(1 - x)"), repeat(ONE_SAMPLE), [0], 1, 1))
    for batches, start, size, cause in [
        ([ONE_SAMPLE], [0], 1, "ran out"),
        (repeat(ONE_SAMPLE), [np.nan], 1, "not finite"),
        (repeat(ONE_SAMPLE), [0], -1, "positive"),
        (repeat(ONE_SAMPLE), [0, 0], 1, "shape"),
    ]:
        with pytest.raises(InputError, match=cause):
            list(method(SQUARE, batches, start, 2, size))


@pytest.mark.gpu
@pytest.mark.parametrize("method", [sgd, sngd])
@pytest.mark.parametrize("model", [linear_regression("log"), probit_regression(-1, 2), logistic_regression(-1, 2)])
@pytest.mark.parametrize("project", [BallProjection(1, -0.3, 0.3), FiniteProjection(np.eye(3), -0.2, 0.2)])
def test_cupy_follows_the_same_path(method, model, project):
    if obstacle := gpu_obstacle():
        pytest.skip(obstacle)
    import cupy

    def last(xp):
        batches = resampled_batches(np.random.default_rng(1), *map(xp.asarray, labelled(3)), 64, 2)
        return at_steps(averaged(method(model, batches, xp.zeros((64, 3)), 30, 0.05, project)), [30])

    assert last(cupy).get() == pytest.approx(last(np), abs=1e-9)
