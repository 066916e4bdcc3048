from collections import Counter

import numpy as np
import pytest

from truncverify.errors import InputError
from truncverify.solvers.rates import Bound, Exponent, ExponentAtMost, check_rate

SIZES = np.array([10.0, 100, 1000, 10_000])


def runs(means, repetitions=200, seed=0, shape=4):
    """Gamma variables with these means. A shape of 1/2 is as skewed as a squared error."""
    return np.asarray(means)[:, None] * np.random.default_rng(seed).gamma(shape, 1 / shape, (len(means), repetitions))


@pytest.mark.parametrize(
    ("slope", "prediction", "outcome"),
    [
        (-1, Exponent(-1), "consistent"),
        (-0.5, Exponent(-1), "contradicted"),
        (-1.5, Exponent(-1), "contradicted"),
        (-0.9, Exponent(-1), "inconclusive"),
        (-1, Exponent(-1, tolerance=0), "inconclusive"),
        (0.5, Exponent(0.5), "consistent"),
        (-1, ExponentAtMost(-0.5), "consistent"),
        (-0.5, ExponentAtMost(-0.5), "consistent"),
        (-0.4, ExponentAtMost(-0.5), "inconclusive"),
        (-0.25, ExponentAtMost(-0.5), "contradicted"),
        (-1, Bound(lambda n: 2 / n), "consistent"),
        (-1, Bound(2 / SIZES), "consistent"),
        (-1, Bound(1), "consistent"),
        (-1, Bound(1 / SIZES), "inconclusive"),
        (-1, Bound([1, 1, 0.0005, 1]), "contradicted"),
    ],
)
def test_outcomes(slope, prediction, outcome):
    rate = check_rate(SIZES, runs(SIZES**slope), prediction)
    assert rate.outcome == outcome
    assert rate.interval[0] < slope < rate.interval[1]


def test_an_exact_power_law_is_recovered():
    rate = check_rate(SIZES, np.tile(3 / SIZES[:, None] ** 2, 20), Exponent(-2))
    assert [rate.slope, *rate.interval] == pytest.approx([-2] * 3)
    assert [point.predicted for point in rate.points] == pytest.approx(3 / SIZES**2)


@pytest.mark.parametrize(("statistic", "value"), [("mean", 3383.5), ("median", 2550.5), (0.9, 8118.1)])
def test_statistics(statistic, value):
    rate = check_rate(SIZES, np.tile(np.arange(1, 101) ** 2, (4, 1)), Exponent(0), statistic=statistic)
    assert rate.points[0].value == pytest.approx(value)


@pytest.mark.parametrize("prediction", [Exponent(-1), ExponentAtMost(0), Bound(100), Exponent(3), Bound(1e-9)])
def test_too_little_data_decides_nothing(prediction):
    data = runs(1 / SIZES)
    for rate, reason in [
        (check_rate(SIZES, data[:, :19], prediction), "too few repetitions"),
        (check_rate(SIZES, data[:, 0], prediction), "too few repetitions"),
        (check_rate(SIZES, data, prediction, statistic=0.99), "where 500 are needed"),
        (check_rate(SIZES[:2], data[:2], prediction), "too few sizes"),
    ]:
        assert rate.outcome == "inconclusive"
        assert reason in rate.reason


def test_sizes_that_are_close_together_show_no_exponent():
    assert check_rate([10, 11, 12], np.ones((3, 50)), Exponent(0)).outcome == "inconclusive"


def test_a_wide_interval_is_not_consistent_even_on_the_right_side():
    sizes = np.array([1.0, 2, 4])
    wild = np.exp(5 * np.random.default_rng(0).standard_normal((3, 20)))
    for prediction in (ExponentAtMost(20), Exponent(0, tolerance=20), Bound(1e30)):
        assert check_rate(sizes, wild, prediction).outcome == "inconclusive"


def test_a_plateau_after_a_steep_start_is_not_consistent():
    rate = check_rate(SIZES, runs([1, 1e-3, 1e-3, 1e-3]), ExponentAtMost(-0.5))
    assert rate.interval[1] < -0.5
    assert rate.outcome == "inconclusive"


def test_a_column_is_resampled_whole():
    """Checkpoints of one run share its luck, which then says nothing about the slope."""
    rate = check_rate(SIZES, runs([1], shape=0.5) / SIZES[:, None], Exponent(-1))
    assert rate.interval == pytest.approx((-1, -1))


@pytest.mark.parametrize(
    ("statistic", "repetitions", "shape"), [("mean", 20, 4), ("mean", 50, 0.5), ("median", 25, 1), (0.9, 50, 1)]
)
def test_the_interval_covers_the_true_slope(statistic, repetitions, shape):
    """At 99%, 3 misses in 300 are expected, and more than 9 have a chance of 0.001."""
    sizes = SIZES[:3]
    rates = [
        check_rate(sizes, runs(1 / sizes, repetitions, seed, shape), Exponent(-1), statistic=statistic, seed=seed)
        for seed in range(300)
    ]
    assert sum(not rate.interval[0] <= -1 <= rate.interval[1] for rate in rates) <= 9
    half_width = np.mean([np.ptp(rate.interval) / 2 for rate in rates])
    assert half_width < 1.5 * 2.58 * np.std([rate.slope for rate in rates])


@pytest.mark.parametrize("prediction", [Exponent(-1.1), ExponentAtMost(-1.1), Bound([1, 1, 1, 1e-4])])
def test_a_truth_on_the_edge_is_rarely_decided(prediction):
    """It is the worst case for both errors."""
    counts = Counter(check_rate(SIZES, runs(1 / SIZES, 40, seed), prediction).outcome for seed in range(300))
    assert counts["inconclusive"] >= 291


def test_the_seed_fixes_the_interval():
    first, again, other = (check_rate(SIZES, runs(1 / SIZES), Exponent(-1), seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.interval != other.interval


def test_truth_value():
    data = runs(1 / SIZES)
    assert check_rate(SIZES, data, Exponent(-1))
    assert not check_rate(SIZES, data, Exponent(-2))
    with pytest.raises(ValueError, match="inconclusive"):
        bool(check_rate(SIZES, data[:, :3], Exponent(-1)))


@pytest.mark.parametrize(("value", "need"), [(np.nan, "finite"), (np.inf, "finite"), (0, "positive"), (-1, "positive")])
def test_a_bad_measurement_is_named(value, need):
    data = runs(1 / SIZES)
    data[2, 7] = value
    with pytest.raises(InputError, match=rf"measurements\[2, 7\]: must be {need}"):
        check_rate(SIZES, data, Exponent(-1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sizes": [1, 3, 2, 4]}, "sizes: must be a list of two or more increasing"),
        ({"sizes": [1, 2, 2, 4]}, "increasing"),
        ({"sizes": 5}, "increasing"),
        ({"sizes": [0, 1, 2, 3]}, r"sizes\[0\]: must be positive"),
        ({"measurements": np.ones((20, 4))}, "must have 4 rows"),
        ({"measurements": np.ones((4, 0))}, "must have 4 rows"),
        ({"measurements": [[1, 2], [1], [1], [1]]}, "equal length"),
        ({"measurements": np.ones((4, 20), complex)}, "real numbers"),
        ({"measurements": None}, "real numbers"),
        ({"measurements": np.full((4, 20), 1e308)}, "too large"),
        ({"prediction": -1}, "expected an Exponent"),
        ({"prediction": Bound([1, 2])}, "bound: must have 4 entries"),
        ({"prediction": Bound(np.inf)}, "bound: must be finite"),
        ({"statistic": "max"}, "statistic: must be"),
        ({"statistic": 90}, "statistic: must be"),
    ],
)
def test_bad_arguments(change, message):
    with pytest.raises(InputError, match=message):
        check_rate(**{"sizes": SIZES, "measurements": np.ones((4, 20)), "prediction": Exponent(0)} | change)


@pytest.mark.parametrize("arguments", [(np.nan,), ("-1",), (-1, -0.1), (-1, np.inf)])
def test_bad_exponents(arguments):
    with pytest.raises(InputError, match="must be a finite number"):
        ExponentAtMost(*arguments)
