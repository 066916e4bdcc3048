"""The search for a point at which a claim fails or is undefined, in stages of rising cost."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial, reduce
from random import Random
from typing import TYPE_CHECKING

from truncverify.evaluate.precise import Point
from truncverify.expression.graph import Expr, apply, conjuncts
from truncverify.reading.claim import Problem
from truncverify.result import Evidence
from truncverify.search.refutation.exact_trials import try_landmarks, try_simple_points, try_tails
from truncverify.search.refutation.gauge import Gauge
from truncverify.search.refutation.judge import Finding, Found, Judge
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.margins import Aim, without_not
from truncverify.search.refutation.region import Region
from truncverify.search.refutation.settling import Settled
from truncverify.search.refutation.short_numbers import rounded
from truncverify.search.refutation.simplifying import Simplifier
from truncverify.search.refutation.tactics import approach, polish, wander
from truncverify.search.refutation.tightest import Tightest
from truncverify.search.refutation.work import Budget, OutOfTime

if TYPE_CHECKING:
    from truncverify.search.refutation.survey import Survey

BATCH_POINTS = 1_000_000
EXAMPLES = 24
_MOST_AIMS, _MOST_HAZARDS = 6, 12
# Work is counted in nodes evaluated in ball arithmetic, which take a few microseconds each.
_QUICK_WORK, _EXAMPLE_WORK, _SIMPLIFYING_WORK = 3_000, 40_000, 60_000
_TRIAL_WORK, _POLISH_WORK, _WANDER_WORK = 25_000, 80_000, 200_000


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
        self._budget = Budget(deadline)
        self._judge = Judge(self._region, self._budget)
        self._landmarks = Landmarks(self._region)
        self._parts = _grouped(conjuncts(without_not(problem.statement)), _MOST_AIMS)
        self._tested = False
        self._examples = 0
        self.timed_out = False

    def glance(self) -> Finding | None:
        """What is worth trying even on a claim that is easy to prove. It takes about a millisecond."""
        return self._run(self._glance)

    def quick(self) -> Finding | None:
        """A few simple exact points. It takes milliseconds and does not import NumPy."""
        return self._run(self._quick)

    def standard(self) -> Finding | None:
        """The tests that every claim gets, proved or not: a million points in float64, and Hypothesis."""
        return self._run(self._standard)

    def deep(self) -> Finding | None:
        """The standard tests if they have not run yet, then descent in float64 and in ball arithmetic."""
        return self._run(self._deep)

    def sample(self, points: int, progress: Callable[[], None], threads: int | None = None) -> Finding | None:
        """The standard tests, then more points in float64 up to this many in all. It lifts the deadline."""
        self._budget.deadline = math.inf
        return self._run(partial(self._sample, points, progress, threads))

    def search_near(self, points: Iterable[Mapping[str, Fraction | float]]) -> Finding | None:
        """Descend from approximate points, such as those where a proof got stuck. They may leave variables out."""
        return self._run(partial(self._near, points))

    def admissible_point(self) -> Point | None:
        """An exact point that the checker found to satisfy the assumptions and, where it could tell, the claim."""
        self._run(self._seek_admissible)
        return None if self._judge.admissible is None else self._judge.admissible.point

    def evidence(self) -> Evidence:
        margin, point = self._tightest.as_text() if self._tested else (None, None)
        if "_survey" not in vars(self):
            return Evidence(smallest_margin=margin)
        return Evidence(self._survey.admissible_count, self._examples, margin, point, self._survey.sweep.sampler.device)

    @cached_property
    def _tightest(self) -> Tightest:
        return Tightest(self._judge, [gauge.aim for gauge in self._gauges])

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
            with suppress(OutOfTime), self._budget.allowing(_SIMPLIFYING_WORK):
                simplifier.run()
            return simplifier.finding
        return None

    def _glance(self) -> None:
        with self._budget.allowing(_QUICK_WORK):
            try_simple_points(self._judge, self._random("quick"), 2)
            # Only now, so that a claim that is plainly false does not wait for NumPy.
            from truncverify.search.refutation.glance import Unseen, suspects

            try:
                points = suspects(self._region, 2)
            except Unseen:
                return self._quick()
            for wishes in points:
                self._judge.try_wishes(wishes)
        if self._judge.admissible is None:
            return self._quick()
        self._try_landmarks()

    def _quick(self) -> None:
        with self._budget.allowing(_QUICK_WORK):
            try_simple_points(self._judge, self._random("quick"), 12)
        self._try_landmarks()

    def _try_landmarks(self) -> None:
        if self._judge.admissible is not None and not self._judge.weight.integrals:
            with self._budget.allowing(_QUICK_WORK):
                try_landmarks(self._judge, self._landmarks, self._judge.admissible, beside=False)

    def _seek_admissible(self) -> None:
        judge, random = self._judge, self._random("admissible")
        if judge.admissible is None:
            self._quick()
        if judge.admissible is None and self._region.names:
            with self._budget.allowing(_TRIAL_WORK):
                for wishes in self._survey.nearly_admissible():
                    for digits in (2, 17):
                        judge.try_wishes({name: rounded(value, digits) for name, value in wishes.items()}, digits)
                        if judge.admissible is not None:
                            return
            with self._budget.allowing(_POLISH_WORK):
                for wishes in self._survey.nearly_admissible():
                    if judge.admissible is None and (start := judge.settle(wishes)):
                        judge.test(polish(self._gauges[0], start, random))

    def _standard(self) -> None:
        if self._tested:
            return
        self._tested = True
        self._seek_admissible()
        if self._judge.admissible is not None:
            self._tightest.slack(self._judge.admissible)
        if not self._region.names:
            return
        from truncverify.search.refutation.examples import run_examples

        self._survey.cover(BATCH_POINTS)
        with self._budget.allowing(max(_EXAMPLE_WORK, 8 * self._judge.weight.nodes)):
            self._examples = run_examples(self._survey.sweep.sampler, self._tightest.slack, EXAMPLES, self._seed)
        self._confirm_tightest()

    def _sample(self, points: int, progress: Callable[[], None], threads: int | None) -> None:
        self._standard()
        if self._region.names:
            self._survey.sample(points, progress, threads)
            self._confirm_tightest()

    def _confirm_tightest(self) -> None:
        with self._budget.allowing(_QUICK_WORK):
            for index in range(len(self._gauges)):
                for wishes in self._survey.best(index)[:2]:
                    if settled := self._judge.settle({name: rounded(value, 6) for name, value in wishes.items()}, 6):
                        self._tightest.slack(settled)

    def _deep(self) -> None:
        self._standard()
        judge, random = self._judge, self._random("deep")
        if not self._region.names:
            return
        self._survey.descend()
        self._confirm_tightest()
        if judge.admissible is not None:
            with self._budget.allowing(_TRIAL_WORK):
                try_landmarks(judge, self._landmarks, judge.admissible, beside=True)
            for gauge in self._gauges:
                with self._budget.allowing(_TRIAL_WORK / len(self._gauges)):
                    try_tails(gauge, judge.admissible)
        hazards = [aim for aim in map(Aim.at, self._landmarks.hazards[:_MOST_HAZARDS]) if aim.margin.free]
        if gauges := [Gauge(judge, aim) for aim in hazards]:
            survey = self._survey.aimed_at(hazards)
            survey.descend()
            self._descend(approach, gauges, survey.best, random, _POLISH_WORK // 2)
        self._descend(polish, self._gauges, self._survey.best, random, _POLISH_WORK)
        self._descend(wander, self._gauges, self._survey.assorted, random, _WANDER_WORK)

    def _near(self, points: Iterable[Mapping[str, Fraction | float]]) -> None:
        self._seek_admissible()
        base = (
            self._judge.admissible.values if self._judge.admissible else dict.fromkeys(self._region.names, Fraction(1))
        )
        starts = [base | {name: _finite(point[name]) for name in base.keys() & point.keys()} for point in points]
        random = self._random("near")
        with self._budget.allowing(_TRIAL_WORK):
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
            with self._budget.allowing(work / len(gauges)):
                for wishes in starts(index):
                    if start := self._judge.settle(wishes):
                        with self._budget.allowing(work / (10 if tactic is wander else 3)):
                            tactic(gauge, start, random)


def _finite(value: Fraction | float) -> Fraction:
    if isinstance(value, float) and not math.isfinite(value):
        return Fraction(0 if math.isnan(value) else math.copysign(1e30, value))
    return Fraction(value)
