import math

import mpmath
import numpy as np
import pytest
from scipy import stats

from truncverify import InputError, quantities
from truncverify.solvers import data, logistic_regression, probit_regression
from truncverify.solvers.latent import truncated_logistic, truncated_normal

INTERVALS = [
    (0, -math.inf, math.inf),
    (0.3, -1, 2),
    (0.1, -0.2, 0.6),
    (-1, -1, -0.5),
    (-1.9, -1, 0.1),
    (3.5, -1, 2),
    (-45, -1, math.inf),
    (1e3, -math.inf, 0.5),
    (-1e8, 0, 1),
    (1e8, -1, 0),
    (5, -1e-9, 1e-9),
]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("m", "a", "b"), INTERVALS)
@pytest.mark.parametrize(
    ("draw", "cdf"), [(truncated_normal, mpmath.ncdf), (truncated_logistic, lambda t: 1 / (1 + mpmath.exp(-t)))]
)
def test_latent_values_have_the_exact_distribution(rng, draw, cdf, m, a, b):
    z = draw(rng, np.full(40_000, float(m)), a, b)
    assert a <= z.min() <= z.max() <= b
    levels, side = np.linspace(0.02, 0.98, 25), 1 if m > b else -1
    with mpmath.workdps(60):
        low, high, *inner = (cdf(side * (mpmath.mpf(t) - m)) for t in [a, b, *np.quantile(z, levels)])
        assert [float((each - low) / (high - low)) for each in inner] == pytest.approx(levels, abs=0.01)


@pytest.mark.parametrize("regression", [probit_regression, logistic_regression])
def test_both_generators_give_the_models_chance(rng, regression):
    model, one = regression(-1, 2), data.rows_of(np.ones((1, 1)))
    _, labels = model.truncated_data(rng, np.array([-0.7]), (200, 500), one)
    _, survivors = model.surviving_data(rng, np.array([-0.7]), 200_000, one)
    assert [labels.mean(), survivors.mean()] == pytest.approx([model.chance(-0.7)] * 2, abs=0.007)
    assert len(survivors) / 200_000 == pytest.approx(math.exp(model.log_mass(-0.7, -1, 2)), abs=0.005)


def test_the_chance_is_the_quantity_f():
    m = np.linspace(-50, 50, 11)
    assert logistic_regression(-1, 2).chance(m) == pytest.approx(quantities.logistic_f(m, -1, 2), rel=1e-12)


@pytest.mark.parametrize(
    ("noise", "law"), [(data.student(3), stats.t(3)), (data.pareto(2.5), stats.pareto(2.5, loc=-2.5 / 1.5))]
)
def test_noises_follow_their_laws_and_are_centred(rng, noise, law):
    assert stats.kstest(noise(rng, (20_000,)), law.cdf).pvalue > 0.01
    assert law.mean() == pytest.approx(0)


def test_corruption_hits_its_share_of_outputs_or_inputs(rng):
    none, truth = data.normal(0), np.array([1.0, 2])
    spikes = data.corrupted(none, 0.1, data.uniform(50, 60))
    X, y = data.linear_data(rng, truth, 20_000, data.sphere(), spikes)
    assert (y - X @ truth > 1).mean() == pytest.approx(0.1, abs=0.01)
    X, y = data.linear_data(rng, truth, 20_000, data.sphere(), none, input_noise=spikes)
    assert (X > 1).mean() == pytest.approx(0.1, abs=0.01)
    assert abs(y).max() < 3


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: data.student(0),
        lambda rng: data.pareto(1),
        lambda rng: data.corrupted(data.normal(), 2, data.normal()),
        lambda rng: truncated_normal(rng, [math.nan], -1, 1),
        lambda rng: truncated_logistic(rng, [0], 1, 1),
        lambda rng: data.resampled_batches(rng, np.ones((3, 2)), np.ones(2), 1),
        lambda rng: data.resampled_batches(rng, np.ones((3, 2)), [1, 2, math.inf], 1),
        lambda rng: data.resampled_batches(rng, np.ones((3, 2)), np.ones(3), 0),
    ],
)
def test_bad_settings_are_refused(rng, make):
    with pytest.raises(InputError):
        make(rng)
