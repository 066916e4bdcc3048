"""The search for a point at which a claim fails or is undefined, in three stages of rising cost."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial, reduce
from random import Random
from typing import TYPE_CHECKING

from flint import arb

from truncverify.evaluate.precise import Point
from truncverify.expression.graph import Expr, apply, conjuncts
from truncverify.reading.claim import Problem
from truncverify.result import Evidence
from truncverify.search.refutation.exact_trials import try_landmarks, try_simple_points, try_tails
from truncverify.search.refutation.gauge import Gauge
from truncverify.search.refutation.judge import Finding, Found, Judge, OutOfTime, point_text
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.margins import Aim, without_not
from truncverify.search.refutation.region import Region
from truncverify.search.refutation.settling import Settled
from truncverify.search.refutation.short_numbers import rounded
from truncverify.search.refutation.simplifying import Simplifier
from truncverify.search.refutation.tactics import polish, wander

if TYPE_CHECKING:
    from truncverify.search.refutation.survey import Survey

BATCH_POINTS = 1_000_000
EXAMPLES = 30
_MOST_AIMS, _MOST_HAZARDS = 6, 12
# Work is counted in nodes evaluated in ball arithmetic, which take a few microseconds each.
_QUICK_WORK, _EXAMPLE_WORK, _SIMPLIFYING_WORK = 3_000, 40_000, 60_000
_TRIAL_WORK, _POLISH_WORK, _WANDER_WORK = 25_000, 80_000, 150_000


def _grouped(conditions: list[Expr], most: int) -> list[Expr]:
    return [reduce(partial(apply, "and"), conditions[start::most]) for start in range(min(most, len(conditions)))]


class Refuter:
    """Each stage returns a finding that the checker has confirmed, or None.

    A stage does a fixed amount of work for a given claim and seed. ``deadline``, a reading of ``time.monotonic``, is
    only a backstop; ``timed_out`` says whether it was reached.
    """

    def __init__(self, problem: Problem, seed: int = 0, device: str = "cpu", deadline: float = math.inf) -> None:
        self._seed, self._device = seed, device
        self._region = Region(problem)
        self._judge = Judge(self._region, deadline)
        self._landmarks = Landmarks(self._region)
        self._parts = _grouped(conjuncts(without_not(problem.statement)), _MOST_AIMS)
        self._tested = False
        self._examples = 0
        self._tightest: tuple[arb, Settled] | None = None
        self.timed_out = False

    def quick(self) -> Finding | None:
        """A few simple exact points. It takes milliseconds and does not import NumPy."""
        return self._run(self._quick)

    def standard(self) -> Finding | None:
        """The tests that every claim gets, proved or not: a million points in float64, and Hypothesis."""
        return self._run(self._standard)

    def deep(self) -> Finding | None:
        """The standard tests if they have not run yet, then descent in float64 and in ball arithmetic."""
        return self._run(self._deep)

    def search_near(self, points: Iterable[Mapping[str, Fraction | float]]) -> Finding | None:
        """Descend from approximate points, such as those where a proof got stuck. They may leave variables out."""
        return self._run(partial(self._near, points))

    def admissible_point(self) -> Point | None:
        """An exact point at which the checker found that the claim holds, and so the assumptions too."""
        self._run(self._seek_admissible)
        return None if self._judge.holding is None else self._judge.holding.point

    def evidence(self) -> Evidence:
        points = self._survey.admissible_count if "_survey" in vars(self) else 0
        if self._tightest is None:
            return Evidence(points, self._examples, device=self._device)
        margin, settled = self._tightest
        text = "0" if margin.is_zero() else str(margin.str(3, radius=False)).replace("e+", "e")
        return Evidence(points, self._examples, text, point_text(settled.point), self._device)

    @cached_property
    def _gauges(self) -> list[Gauge]:
        return [Gauge(self._judge, Aim.at(part)) for part in self._parts]

    @cached_property
    def _survey(self) -> Survey:
        from truncverify.search.refutation.survey import Survey

        return Survey.of(self._judge, self._landmarks, [gauge.aim for gauge in self._gauges], self._seed, self._device)

    def _random(self, stage: str) -> Random:
        return Random(f"{self._seed} {stage}")

    def _run(self, stage: Callable[[], None]) -> Finding | None:
        try:
            stage()
        except OutOfTime:
            self.timed_out = True
        except Found as found:
            simplifier = Simplifier(self._judge, found.finding)
            with suppress(OutOfTime), self._judge.allowing(_SIMPLIFYING_WORK):
                simplifier.run()
            return simplifier.finding
        return None

    def _quick(self) -> None:
        with self._judge.allowing(_QUICK_WORK):
            try_simple_points(self._judge, self._random("quick"), 12)
        if self._judge.holding is not None:
            with self._judge.allowing(_QUICK_WORK):
                try_landmarks(self._judge, self._landmarks, self._judge.holding, beside=False)

    def _seek_admissible(self) -> None:
        judge, random = self._judge, self._random("admissible")
        if judge.holding is None:
            self._quick()
        if judge.holding is None and self._region.names:
            with judge.allowing(_TRIAL_WORK):
                for wishes in self._survey.nearly_admissible():
                    for digits in (2, 17):
                        judge.try_wishes({name: rounded(value, digits) for name, value in wishes.items()}, digits)
                        if judge.holding is not None:
                            return
            with judge.allowing(_POLISH_WORK):
                for wishes in self._survey.nearly_admissible():
                    if judge.holding is None and (start := judge.settle(wishes)):
                        judge.test(polish(self._gauges[0], start, random))

    def _standard(self) -> None:
        if self._tested:
            return
        self._tested = True
        self._seek_admissible()
        if not self._region.names:
            if self._judge.holding is not None:
                self._slack(self._judge.holding)
            return
        from truncverify.search.refutation.examples import run_examples

        self._survey.cover(BATCH_POINTS)
        with self._judge.allowing(_EXAMPLE_WORK):
            self._examples = run_examples(self._survey.sweep, self._slack, EXAMPLES, self._seed)
        self._confirm_tightest()

    def _slack(self, settled: Settled) -> float | None:
        """The logarithm of the margin, or None if the point is not admissible."""
        self._judge.test(settled)
        if self._judge.examine(settled).status == "inadmissible":
            return None
        margin = min(gauge.margin(settled) for gauge in self._gauges)
        smallest = margin.is_finite() and margin >= 0 and (self._tightest is None or margin < self._tightest[0])
        if smallest and self._judge.examine(settled).status == "holds":
            self._tightest = margin, settled
        return max(-1e6, min(1e6, float(margin.log()))) if margin > 0 else -1e6

    def _confirm_tightest(self) -> None:
        with self._judge.allowing(_QUICK_WORK):
            for index in range(len(self._gauges)):
                for wishes in self._survey.best(index)[:2]:
                    if settled := self._judge.settle({name: rounded(value, 6) for name, value in wishes.items()}, 6):
                        self._slack(settled)

    def _deep(self) -> None:
        self._standard()
        judge, random = self._judge, self._random("deep")
        if not self._region.names:
            return
        self._survey.descend()
        self._confirm_tightest()
        if judge.holding is not None:
            with judge.allowing(_TRIAL_WORK):
                try_landmarks(judge, self._landmarks, judge.holding, beside=True)
            with judge.allowing(_TRIAL_WORK):
                try_tails(judge, judge.holding)
        if hazards := self._landmarks.hazards[:_MOST_HAZARDS]:
            gauges = [Gauge(judge, Aim.at(hazard)) for hazard in hazards]
            survey = self._survey.aimed_at([gauge.aim for gauge in gauges])
            survey.descend()
            self._descend(polish, gauges, survey.best, random, _POLISH_WORK // 2)
        self._descend(polish, self._gauges, self._survey.best, random, _POLISH_WORK)
        self._descend(wander, self._gauges, self._survey.assorted, random, _WANDER_WORK)

    def _near(self, points: Iterable[Mapping[str, Fraction | float]]) -> None:
        self._seek_admissible()
        base = self._judge.holding.values if self._judge.holding else dict.fromkeys(self._region.names, Fraction(1))
        starts = [
            base | {name: _finite(value) for name, value in point.items() if name in base and value == value}
            for point in points
        ]
        random = self._random("near")
        with self._judge.allowing(_TRIAL_WORK):
            for wishes in starts:
                self._judge.try_wishes(wishes)
        self._descend(polish, self._gauges, lambda _: starts, random, _POLISH_WORK // 2)
        self._descend(wander, self._gauges, lambda _: starts * 8, random, _POLISH_WORK // 2)

    def _descend(
        self,
        tactic: Callable[[Gauge, Settled, Random], object],
        gauges: list[Gauge],
        starts: Callable[[int], list[dict[str, Fraction]]],
        random: Random,
        work: int,
    ) -> None:
        """Share some work among the aims, and each aim's share among its starting points."""
        for index, gauge in enumerate(gauges if self._region.names else []):
            with self._judge.allowing(work / len(gauges)):
                for wishes in starts(index):
                    if start := self._judge.settle(wishes):
                        with self._judge.allowing(work / (3 if tactic is polish else 10)):
                            tactic(gauge, start, random)


def _finite(value: Fraction | float) -> Fraction:
    return Fraction(math.copysign(1e30, value) if abs(value) == math.inf else value)
