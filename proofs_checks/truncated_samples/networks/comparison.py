"""Means and intervals over the seeds, as the checks and tables of an experiment."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Outcome, Point, Rate, Table
from truncverify.solvers.models import Array

CONFIDENCE = 0.95
_LOWEST_SHARE = 0.1
"""The plots' axes are logarithmic, so an interval is drawn down to this share of its mean at most."""


@dataclass(frozen=True)
class _Curve(Rate):
    """It is plotted as a rate is, but is judged against another curve and has no slope."""

    @property
    def detail(self) -> str:
        return f"the dashed line is {self.prediction}; {self.reason}"


def half_width(runs: Array, shares: int = 1) -> Array:
    """Of Student's interval for the mean over the last axis. Several intervals may share the chance of error."""
    count = runs.shape[-1]
    return stdtrit(count - 1, 1 - (1 - CONFIDENCE) / 2 / shares) * runs.std(axis=-1, ddof=1) / math.sqrt(count)


def summary(runs: Array) -> str:
    return f"{runs.mean():z.1f} ± {half_width(runs):.1f}" if np.isfinite(runs).all() else "diverged"


@dataclass(frozen=True)
class Sweep:
    """The test errors of the standard loss, the listing's and ours, as one setting varies."""

    x: str
    levels: Sequence[float]
    listing: str
    kept: Array
    """The share of the samples that survive, as (level, seed)."""

    @property
    def names(self) -> tuple[str, str, str]:
        return "the standard loss", self.listing, "our loss"

    def table(self, title: str, errors: Array) -> Table:
        """``errors`` is (level, loss, seed)."""
        columns = [self.x, "kept", "standard", self.listing, "ours", "ours less standard", "ours less the listing"]
        rows = [
            [f"{level:g}", f"{kept.mean():.0%}", *map(summary, [*runs, runs[2] - runs[0], runs[2] - runs[1]])]
            for level, kept, runs in zip(self.levels, self.kept, errors, strict=True)
        ]
        return Table(f"{title}: means over {errors.shape[-1]} seeds, with {CONFIDENCE:.0%} intervals", columns, rows)

    def parts(self, y: str, errors: Array) -> Iterator[Part]:
        yield self.table(y.capitalize(), errors)
        for loss in 2, 1:
            title = f"As the {self.x} varies, {self.names[loss]} lowers the error of the standard loss"
            swapped = {f"{self.names[0]} against {self.names[loss]}": self._curve(y, errors, 0, loss)}
            yield Check(title, self._curve(y, errors, loss, 0), swapped)

    def _curve(self, y: str, errors: Array, loss: int, rival: int) -> Rate:
        """The losses share each seed's data and start, so they are judged by their differences."""
        ours, theirs = errors[:, loss], errors[:, rival]
        gap, margin = (ours - theirs).mean(axis=1), half_width(ours - theirs, shares=len(self.levels))
        lower, higher = int((gap < -margin).sum()), int((gap > margin).sum())
        outcome = Outcome.CONTRADICTED if higher else Outcome.CONSISTENT if lower else Outcome.INCONCLUSIVE
        reason = f"the error is clearly lower at {lower} and clearly higher at {higher} of {len(self.levels)} levels"
        columns = zip(self.levels, ours.mean(axis=1), half_width(ours), theirs.mean(axis=1), strict=True)
        points = tuple(
            Point(level, mean, max(mean - half, _LOWEST_SHARE * mean), mean + half, other)
            for level, mean, half, other in columns
            if 0 < mean < math.inf and 0 < other < math.inf
        )
        if not np.isfinite(gap).all():
            outcome, reason = Outcome.INCONCLUSIVE, "a run diverged"
        no_slope = math.nan, (math.nan, math.nan)
        return _Curve(outcome, "the other loss's mean", reason, *no_slope, points, ours.shape[1], self.x, y)
