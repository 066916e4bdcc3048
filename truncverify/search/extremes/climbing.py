"""Climbs to the highest admissible point that can be found."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from random import Random

import numpy as np
from flint import arb

from truncverify.evaluate.batch import Kernel
from truncverify.evaluate.precise import Undefined, Unknown, enclose
from truncverify.expression.build import build
from truncverify.expression.graph import ONE, Expr, number
from truncverify.expression.printing import to_text
from truncverify.reading.claim import Problem
from truncverify.search.refutation.descent import Descent
from truncverify.search.refutation.gauge import Gauge
from truncverify.search.refutation.judge import Judge
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.margins import Aim, rounding_error, without_derivatives
from truncverify.search.refutation.region import Region
from truncverify.search.refutation.settling import Settled
from truncverify.search.refutation.short_numbers import as_fraction, recognise, rounded
from truncverify.search.refutation.sweep import Sampler, as_wishes, is_moderate
from truncverify.search.refutation.work import Budget

BITS = 140
_SAMPLES, _STARTS = 8192, 4
_WORK_PER_START, _WORK_AT_THE_TOP = 6_000, 40_000
_ROUNDS = 12
_STRIDE, _LONGEST_VALUE = 1000, 18


class Climber:
    """``best`` is an exact point that the checker found admissible, and ``height`` encloses the value there.

    The problem's statement says that the expression is defined. Found is raised at a point where it is not.
    """

    def __init__(self, problem: Problem, expression: Expr, seed: int, deadline: float) -> None:
        self._expression, self._seed, self._random = expression, seed, Random(seed)
        self._region, self._budget = Region(problem), Budget(deadline)
        self._judge = Judge(self._region, self._budget)
        self._formula = without_derivatives(expression)
        self.best: Settled | None = None
        self.height = arb("-inf")

    def survey(self) -> None:
        self.climb_from(self._starts() if self._region.names else [{}])

    def climb_from(self, starts: Iterable[Mapping[str, Fraction]]) -> None:
        """Climb a little from each start, and then all the way from the highest."""
        for wishes in starts:
            with self._budget.allowing(_WORK_PER_START * len(self._region.names) + 1000):
                base = self.best.values if self.best else {}
                if start := self._judge.settle({**base, **wishes}):
                    self._climb(start, 2)
        if self.best is not None:
            with self._budget.allowing(_WORK_AT_THE_TOP * len(self._region.names) + 1000):
                self._climb(self.best, _ROUNDS)
            self._snap()

    def rises_towards(self, limit: Mapping[str, str]) -> bool:
        """False if the best point is a peak that only happens to lie far out, or close to a simple value."""
        assert self.best is not None
        (name, value), *others = self.best.values.items()
        # With several variables the rates matter, and the straight path may fall although another one rises.
        if others:
            return True
        end = None if limit[name].endswith("oo") else as_fraction(enclose(build(limit[name]), {}, 4 * BITS).mid())
        settled = self._judge.settle(
            {name: value * _STRIDE if end is None else end + (value - end) / _STRIDE}, 4 * BITS
        )
        further = self._value(settled) if settled else None
        return further is None or not further < self.height

    def shortened(self, digits: int) -> tuple[Settled, arb]:
        """An admissible point with short decimals that is as high to this many digits, and the value there."""
        assert self.best is not None
        exact = {name: value for name, value in self.best.point.items() if len(to_text(value)) < _LONGEST_VALUE}
        for length in (3, 6, 10, 13, 16, 20, 30, 60, 120):
            wishes = {name: rounded(value, length) for name, value in self.best.values.items()}
            settled = self._judge.settle({**wishes, **exact}, length)
            value = self._value(settled) if settled and self._judge.admits(settled) else None
            if settled and value is not None and value > self.height - abs(self.height) / 10**digits:
                return settled, value
        return self.best, self.height

    def _starts(self) -> list[dict[str, Fraction]]:
        """The highest samples that lie well apart. Rounding errors count against a sample."""
        points = Sampler(self._region, Landmarks(self._region)).numbered(self._seed, np.arange(_SAMPLES, dtype=float))
        outputs = [self._formula - rounding_error(self._formula), *self._region.conditions]
        heights, *conditions = np.broadcast_arrays(*Kernel(outputs, self._region.names)(*points))
        usable = np.all([np.isfinite(heights), *(condition == 1 for condition in conditions)], axis=0)
        ranked = points[:, np.argsort(np.where(usable, -heights, np.inf), kind="stable")]
        peaks = ranked[
            :, np.sort(np.unique(np.round(np.arcsinh(np.clip(ranked, -1e3, 1e3))), axis=1, return_index=True)[1])
        ]
        chosen = np.hstack([peaks[:, is_moderate(peaks)][:, :_STARTS], peaks[:, :1]])
        return [as_wishes(self._region, point) for point in chosen.T]

    def _climb(self, at: Settled, rounds: int) -> None:
        self._offer(at)
        stalls, gain = 0, None
        for _ in range(rounds if self._region.names else 0):
            if (before := self._value(at)) is None:
                return
            with suppress(OverflowError):
                # A descent judges progress relative to its margin, so the ceiling comes down as the gains shrink.
                level = as_fraction(before)
                gain = gain or rounded(abs(level), 2) or Fraction(1)
                margin = number(rounded(level, 50) + gain) - self._formula
                descent = Descent(Gauge(self._judge, Aim(margin, ONE, margin, False, False)), at, self._random, False)
                leaning = descent.lean()
                names = [name for name in self._region.names if name != leaning]
                descent.newton(names)
                for name in self._random.sample(names, len(names)):
                    descent.along(name)
                at = descent.at
                after = self._offer(at)
                if after is not None and after > before:
                    stalls, gain = 0, rounded(min(gain, as_fraction(after - before)), 2) / 1000
                    continue
            stalls, gain = stalls + 1, gain and gain / 10**8
            if stalls == 4:
                return

    def _snap(self) -> None:
        """Prefer a simple point, such as 1 or sqrt(2), that is as high."""
        assert self.best is not None
        simple = {name: found for name, value in self.best.values.items() if (found := recognise(value)) is not None}
        for changes in [simple, *({name: value} for name, value in simple.items())]:
            if settled := self._judge.settle({**self.best.values, **self.best.point, **changes}, on_ends=True):
                self._offer(settled, ties=True)

    def _value(self, at: Settled) -> arb | None:
        try:
            return enclose(self._expression, at.point, BITS, 4 * BITS + 8 * at.bits)
        except (Undefined, Unknown):
            return None

    def _offer(self, at: Settled, *, ties: bool = False) -> arb | None:
        self._judge.test(at)
        value = self._value(at) if self._judge.admits(at) else None
        if value is not None and (value > self.height or (ties and not value < self.height)):
            self.best, self.height = at, value
        return value
