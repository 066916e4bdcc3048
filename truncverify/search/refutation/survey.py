"""Runs the search in float64, has its suspects examined, and keeps starting points for finer searches."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from truncverify.search.refutation.judge import Judge, weight
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.margins import Aim
from truncverify.search.refutation.sweep import Floats, Sampler, Scores, Sweep, Walkers, as_wishes, most_moderate

_FIRST_BATCH, _BATCH = 1 << 13, 1 << 16
_MOST_DRAWS_PER_POINT = 4
# The work of a batch is its points times the weight of the claim. Only integrals are heavy enough to reach this.
_MOST_BATCH_WORK = 600_000_000
_SUSPECT_WORK = 2_000
_WALKERS, _ROUNDS, _MOST_WALKING_WORK = 96, 120, 100_000_000
_ASSORTED = 400


class Survey:
    def __init__(self, judge: Judge, sampler: Sampler, aims: Sequence[Aim], seed: int) -> None:
        self._judge, self._seed, self.sweep = judge, seed, Sweep(sampler, aims)
        self._random = np.random.default_rng([abs(seed), len(aims)])
        self._weight = weight(*(aim.margin for aim in aims), *judge.region.conditions)
        self._leaders: list[list[Floats]] = [[] for _ in aims]
        self._walked: Scores | None = None
        self.admissible_count = 0

    @staticmethod
    def of(judge: Judge, landmarks: Landmarks, aims: Sequence[Aim], seed: int, device: str) -> Survey:
        return Survey(judge, Sampler(judge.region, landmarks, device), aims, seed)

    def aimed_at(self, aims: Sequence[Aim]) -> Survey:
        return Survey(self._judge, self.sweep.sampler, aims, self._seed)

    @cached_property
    def _first(self) -> Scores:
        scores = self._batch(_FIRST_BATCH)
        self._examine(most_moderate(scores.undefined(), 4))
        for index, aim in enumerate(self.sweep.aims):
            if aim.breaks_at_zero:
                self._examine(most_moderate(np.unique(scores.unclear(index), axis=1), 6))
        return scores

    def _batch(self, count: int) -> Scores:
        self._judge.spend(0)
        scores = self.sweep.score(self.sweep.sampler.draw(self._random, count))
        self.admissible_count += int(np.count_nonzero(scores.admissible))
        self._examine(most_moderate(scores.failing(), 3))
        for index, leaders in enumerate(self._leaders):
            leaders.append(scores.best_of_groups(index, 4, count // 4))
        return scores

    def _examine(self, points: Floats) -> None:
        with self._judge.allowing(_SUSPECT_WORK):
            for wishes in self._wishes(points):
                self._judge.try_wishes(wishes)

    def _wishes(self, points: Floats) -> list[dict[str, Fraction]]:
        return [as_wishes(self._judge.region, point) for point in points.T]

    def nearly_admissible(self) -> list[dict[str, Fraction]]:
        """Moderate admissible points or, failing those, the points that came closest after a descent."""
        scores = self._first
        if not scores.admissible.any():
            self.descend()
            scores = self._walked or scores
        closest = scores.points[:, np.argsort(scores.shortfall, kind="stable")[:8]]
        return self._wishes(np.hstack([most_moderate(scores.points[:, scores.admissible], 8), closest]))

    def cover(self, points: int) -> None:
        """Test this many admissible points, unless they are too rare or too costly."""
        most = min(_MOST_DRAWS_PER_POINT * points, _MOST_BATCH_WORK // self._weight)
        drawn = self._first.points.shape[1]
        while self.admissible_count < points and drawn < most:
            drawn += self._batch(_BATCH if most > 8 * _BATCH else _FIRST_BATCH).points.shape[1]

    def _starts(self, index: int, count: int) -> Floats:
        first, third = self._first, count // 3
        leaders = self.sweep.score(np.hstack(self._leaders[index]))
        ranked = leaders.points[:, np.argsort(leaders.ranks(index), kind="stable")[:third]]
        moderate = self.sweep.score(most_moderate(first.points, _FIRST_BATCH // 2)[:, ::-1])
        return np.hstack([ranked, first.best_of_groups(index, third, 24), moderate.best_of_groups(index, third, 6)])

    def descend(self) -> None:
        if self._walked is not None:
            return
        aims = range(len(self.sweep.aims))
        starts = [self._starts(index, max(_WALKERS // len(aims), 24)) for index in aims]
        walkers = Walkers(self.sweep, starts, self._random)
        for round_ in range(1, 1 + min(_ROUNDS, max(20, _MOST_WALKING_WORK // (1000 * self._weight)))):
            self._judge.spend(0)
            walkers.advance()
            if round_ % 20 == 0:
                self._walked = walkers.scores()
                self._examine(most_moderate(self._walked.failing(), 3))

    def best(self, index: int) -> list[dict[str, Fraction]]:
        """The lowest points, one from each valley."""
        pool = [*self._leaders[index], *([self._walked.points] if self._walked else [])]
        scores = self.sweep.score(np.hstack(pool))
        points = scores.points[:, np.argsort(scores.ranks(index), kind="stable")]
        # Points count as one valley if they agree roughly, or are extreme in the same way.
        with np.errstate(all="ignore"):
            places = np.round(4 * np.arcsinh(np.clip(points, -1e4, 1e4)))
        return self._wishes(points[:, np.sort(np.unique(places, axis=1, return_index=True)[1])[:12]])

    def assorted(self, index: int) -> list[dict[str, Fraction]]:
        """Low points, points that rounding hides, and ordinary ones, mixed."""
        first = self._first
        ordinary = most_moderate(first.points[:, first.admissible], _FIRST_BATCH // 2)
        kinds = [ordinary, ordinary, first.best_of_groups(index, 256, 16), first.unclear(index)]
        kinds += [self._walked.points] if self._walked else []
        chosen = [self._random.permutation(kind, axis=1)[:, : _ASSORTED // len(kinds)] for kind in kinds]
        return self._wishes(self._random.permutation(np.hstack(chosen), axis=1))
