"""States a rate and checks it against repeated runs. The outcome is statistical evidence, never a proof."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, stdtrit

from truncverify.errors import InputError
from truncverify.solvers.findings import Outcome, Point, Rate

Array = NDArray[np.float64]
Statistic = Literal["mean", "median"] | float
"""A number is a quantile."""

CONFIDENCE = 0.99
RESAMPLES = 1000
FEWEST_SIZES = 3
FEWEST_REPETITIONS = 20
FEWEST_BEYOND_QUANTILE = 5
LEAST_SPAN = 4
"""The ratio of the largest size to the smallest."""
WIDEST_SLOPE_INTERVAL = 0.5
WIDEST_POINT_INTERVAL = 10
"""The ratio of its ends."""
_ENTRIES_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Exponent:
    """The statistic is proportional to ``size**value``, give or take ``tolerance`` in the exponent."""

    value: float
    tolerance: float = 0.1

    def __post_init__(self) -> None:
        if not _is_finite(self.value):
            raise InputError(f"must be a finite number, not {self.value!r}", place="exponent")
        if not _is_finite(self.tolerance) or self.tolerance < 0:
            raise InputError(f"must be a finite number, 0 or more, not {self.tolerance!r}", place="tolerance")

    @property
    def allowed(self) -> tuple[float, float]:
        return self.value - self.tolerance, self.value + self.tolerance

    def __str__(self) -> str:
        return f"slope {self.value:g} ± {self.tolerance:g}"


class ExponentAtMost(Exponent):
    """The statistic is ``O(size**value)``, give or take ``tolerance`` in the exponent."""

    @property
    def allowed(self) -> tuple[float, float]:
        return -math.inf, self.value + self.tolerance

    def __str__(self) -> str:
        return f"slope at most {self.value:g} (tolerance {self.tolerance:g})"


@dataclass(frozen=True)
class Bound:
    """The statistic is at most ``limit``: one number for each size, or a function of the array of sizes."""

    limit: ArrayLike | Callable[[Array], ArrayLike]
    formula: str = "the bound"

    def __str__(self) -> str:
        return f"at most {self.formula}"


def check_rate(
    sizes: ArrayLike,
    measurements: ArrayLike,
    prediction: Exponent | Bound,
    *,
    statistic: Statistic = "mean",
    seed: int | np.random.Generator = 0,
    x: str = "size",
    y: str = "measurement",
) -> Rate:
    """Compare the ``statistic`` of each row of ``measurements`` with the prediction, on log-log axes.

    There is a row for each size and a column for each independent repetition. Columns are resampled whole, so one
    column may hold checkpoints of one run. ``x`` and ``y`` name the axes.
    """
    if not isinstance(prediction, Exponent | Bound):
        raise InputError(f"expected an Exponent, ExponentAtMost or Bound, not {prediction!r}", place="prediction")
    quantile = _quantile(statistic)
    at, runs = _read(sizes, measurements)
    repetitions = runs.shape[1]
    values, resampled = _summarise(runs, quantile), _resample(runs, quantile, np.random.default_rng(seed))
    slope = float(_slope(at, values))
    interval = _slope_interval(at, resampled, repetitions)
    # A bound is contradicted at any one size, so the sizes share the chance of error.
    lower, upper = _interval(resampled, repetitions, shares=len(at))

    if isinstance(prediction, Bound):
        predicted = _limits(prediction, at)
        outcome, reason = _judge_bound(at, values / predicted, lower / predicted, upper / predicted)
    else:
        predicted = values[0] * (at / at[0]) ** prediction.value
        later = slice((len(at) - 1) // 2, None)
        outcome, reason = _judge_slope(prediction, interval, _slope_interval(at[later], resampled[later], repetitions))
    if shortage := _shortage(at, repetitions, quantile, prediction):
        outcome, reason = Outcome.INCONCLUSIVE, shortage
    points = tuple(Point(*row) for row in np.column_stack([at, values, lower, upper, predicted]).tolist())
    return Rate(outcome, str(prediction), reason, slope, interval, points, repetitions, x, y)


def _judge_slope(
    prediction: Exponent, interval: tuple[float, float], later: tuple[float, float]
) -> tuple[Outcome, str]:
    (least, most), (low, high) = prediction.allowed, interval
    if low > most or high < least:
        return Outcome.CONTRADICTED, "the whole interval is outside the prediction"
    if high - low > WIDEST_SLOPE_INTERVAL:
        return Outcome.INCONCLUSIVE, f"the interval is wider than {WIDEST_SLOPE_INTERVAL:g}"
    if low < least or high > most:
        return Outcome.INCONCLUSIVE, "part of the interval is outside the prediction"
    # A steep start can hide a plateau from a single line.
    if later[0] > most or later[1] < least:
        return Outcome.INCONCLUSIVE, f"the larger sizes have another slope, in [{later[0]:z.2f}, {later[1]:z.2f}]"
    return Outcome.CONSISTENT, "the whole interval is within the prediction"


def _judge_bound(sizes: Array, share: Array, lower: Array, upper: Array) -> tuple[Outcome, str]:
    """The arrays are in units of the bound."""
    if lower.max() > 1:
        worst = lower.argmax()
        return Outcome.CONTRADICTED, f"{share[worst]:.3g} times the bound at {sizes[worst]:g}"
    if upper.max() > 1:
        return Outcome.INCONCLUSIVE, f"the interval at {sizes[upper.argmax()]:g} holds the bound"
    if (widths := upper / lower).max() > WIDEST_POINT_INTERVAL:
        return Outcome.INCONCLUSIVE, f"the interval at {sizes[widths.argmax()]:g} spans a factor of {widths.max():.3g}"
    return Outcome.CONSISTENT, f"{share.min():.2g} to {share.max():.2g} of the bound"


def _shortage(sizes: Array, repetitions: int, quantile: float | None, prediction: Exponent | Bound) -> str:
    needed = FEWEST_REPETITIONS
    if quantile is not None:
        needed = max(needed, math.ceil(round(FEWEST_BEYOND_QUANTILE / min(quantile, 1 - quantile), 6)))
    if repetitions < needed:
        return f"too few repetitions: {repetitions}, where {needed} are needed"
    if len(sizes) < FEWEST_SIZES:
        return f"too few sizes: {len(sizes)}, where {FEWEST_SIZES} are needed"
    if isinstance(prediction, Exponent) and sizes[-1] < LEAST_SPAN * sizes[0]:
        return f"the sizes span less than a factor of {LEAST_SPAN}"
    return ""


def _summarise(runs: Array, quantile: float | None) -> Array:
    summary: Array = runs.mean(axis=-1) if quantile is None else np.quantile(runs, quantile, axis=-1)
    return summary


def _resample(runs: Array, quantile: float | None, rng: np.random.Generator) -> Array:
    """A row for each size and a column for each resample."""
    count, step = runs.shape[1], max(1, _ENTRIES_AT_ONCE // runs.size)
    picks = (rng.integers(count, size=(min(step, RESAMPLES - done), count)) for done in range(0, RESAMPLES, step))
    return np.concatenate([_summarise(runs.take(pick, axis=1), quantile) for pick in picks], axis=1)


def _slope(sizes: Array, values: Array) -> Array:
    centred = np.log(sizes) - np.log(sizes).mean()
    slope: Array = centred @ np.log(values) / (centred @ centred)
    return slope


def _slope_interval(sizes: Array, resampled: Array, repetitions: int) -> tuple[float, float]:
    low, high = _interval(_slope(sizes, resampled), repetitions)
    return float(low), float(high)


def _interval(resampled: Array, repetitions: int, shares: int = 1) -> Array:
    """The expanded percentile interval: plain percentiles are too narrow with few repetitions."""
    freedom = max(1, repetitions - 1)
    tail = ndtr(math.sqrt(repetitions / freedom) * stdtrit(freedom, (1 - CONFIDENCE) / 2 / shares))
    ends: Array = np.quantile(resampled, [tail, 1 - tail], axis=-1)
    return ends


def _read(sizes: ArrayLike, measurements: ArrayLike) -> tuple[Array, Array]:
    at, runs = _positive(sizes, "sizes"), _positive(measurements, "measurements")
    if at.ndim != 1 or len(at) < 2 or (np.diff(np.log(at)) <= 0).any():
        raise InputError("must be a list of two or more increasing numbers", place="sizes")
    if runs.ndim not in (1, 2) or len(runs) != len(at) or not runs.size:
        cause = f"must have {len(at)} rows, one for each size, and a column for each repetition, not shape {runs.shape}"
        raise InputError(cause, place="measurements")
    runs = runs.reshape(len(at), -1)
    if runs.max() > np.finfo(float).max / runs.shape[1]:
        raise InputError("are too large to add up; rescale them", place="measurements")
    return at, runs


def _limits(bound: Bound, sizes: Array) -> Array:
    limits = _positive(bound.limit(sizes) if callable(bound.limit) else bound.limit, "bound")
    if limits.shape not in ((), sizes.shape):
        raise InputError(f"must have {len(sizes)} entries, one for each size, not shape {limits.shape}", place="bound")
    return np.broadcast_to(limits, sizes.shape)


def _positive(values: ArrayLike, name: str) -> Array:
    try:
        array = np.asarray(values).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError("must be real numbers, in rows of equal length", place=name) from None
    for bad, need in ((~np.isfinite(array), "finite"), (array <= 0, "positive to go on a log scale")):
        if bad.any():
            where = np.argwhere(bad)[0].tolist()
            raise InputError(f"must be {need}, not {array[tuple(where)]:g}", place=f"{name}{where or ''}")
    return array


def _quantile(statistic: Statistic) -> float | None:
    if isinstance(statistic, str) and statistic in ("mean", "median"):
        return 0.5 if statistic == "median" else None
    if not _is_finite(statistic) or not 0 < float(statistic) < 1:
        cause = f"must be 'mean', 'median' or a quantile between 0 and 1, not {statistic!r}"
        raise InputError(cause, place="statistic")
    return float(statistic)


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
