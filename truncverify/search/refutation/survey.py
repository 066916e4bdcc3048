"""Runs the search in float64, has its suspects examined, and keeps starting points for finer searches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from truncverify.search.refutation.judge import Judge
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.margins import Aim
from truncverify.search.refutation.quota import draws_needed
from truncverify.search.refutation.sweep import (
    Floats,
    Sampler,
    Scores,
    Sweep,
    Walkers,
    as_wishes,
    is_moderate,
    most_moderate,
)

_FIRST_BATCH = 1 << 13
_MOST_LEADERS = 512
# A claim with integrals that is heavier than this gets fewer points and rounds, in proportion.
_FULL_WEIGHT = 400
_SUSPECT_WORK = 2_000
_WALKERS, _ROUNDS, _FEWEST_ROUNDS = 96, 120, 20
_ASSORTED = 400


def _cells(points: Floats, fineness: int) -> Floats:
    """Points share a cell if they agree roughly, or are extreme in the same way."""
    return np.round(fineness * np.arcsinh(np.clip(points, -1e4, 1e4)))


class Survey:
    def __init__(self, judge: Judge, sampler: Sampler, aims: Sequence[Aim], seed: int) -> None:
        self._judge, self._seed, self.sweep = judge, seed, Sweep(sampler, aims)
        self._random = np.random.Generator(np.random.SFC64([abs(seed), len(aims)]))
        self._share = min(1, _FULL_WEIGHT / judge.weight.nodes) if judge.weight.integrals else 1
        self._walked: Scores | None = None
        self._first = self.sweep.score(sampler.numbered(seed, np.arange(_FIRST_BATCH, dtype=float)))
        self._first_examined = False
        self._leaders = [self._first.leaders(index, 2) for index in range(len(aims))]
        self._suspects = most_moderate(self._first.failing(), 3)
        self._drawn, self._next_look = _FIRST_BATCH, 0
        self.admissible_count = int(np.count_nonzero(self._first.admissible))

    @staticmethod
    def of(judge: Judge, landmarks: Landmarks, aims: Sequence[Aim], seed: int, device: str) -> Survey:
        return Survey(judge, Sampler(judge.region, landmarks, device), aims, seed)

    def aimed_at(self, aims: Sequence[Aim]) -> Survey:
        return Survey(self._judge, self.sweep.sampler, aims, self._seed)

    def _examine_first(self) -> None:
        if self._first_examined:
            return
        self._first_examined = True
        self._examine_suspects()
        self._examine(most_moderate(self._first.undefined(), 4))
        for index, aim in enumerate(self.sweep.aims):
            if aim.breaks_at_zero:
                self._examine(most_moderate(np.unique(self._first.unclear(index), axis=1), 6))

    def _search(self, count: int) -> None:
        """Try the next points in the fused search, and draw again the few that it kept."""
        outcome = self.sweep.search.run(self._seed, self._drawn, count)
        self._drawn += outcome.drawn
        self.admissible_count += outcome.counted
        kept = self.sweep.sampler.numbered(self._seed, outcome.indices.ravel()).reshape(-1, *outcome.ranks.shape)
        self._suspects = most_moderate(np.hstack([self._suspects, kept[:, outcome.ranks < 0]]), 4)
        for index, ranks in enumerate(outcome.ranks):
            leaders = np.hstack([self._leaders[index], kept[:, index, ranks < np.inf]])
            if leaders.shape[1] > _MOST_LEADERS:
                order = np.argsort(self.sweep.score(leaders).ranks(index), kind="stable")
                leaders = leaders[:, order[: _MOST_LEADERS // 2]]
            self._leaders[index] = leaders

    def _examine_suspects(self) -> None:
        suspects, self._suspects = self._suspects, self._suspects[:, :0]
        self._examine(suspects)

    def _examine(self, points: Floats) -> None:
        with self._judge.budget.allowing(_SUSPECT_WORK):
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
        self.sample(round(points * self._share), lambda: None)

    def sample(self, points: int, progress: Callable[[], None], threads: int | None = None) -> None:
        """Go on until this many admissible points have been tested, unless they are too rare. Memory is constant."""
        self._examine_first()
        while count := draws_needed(points, self.admissible_count, self._drawn):
            self._judge.budget.check()
            search = self.sweep.search
            search.kernel.threads = threads or search.kernel.threads
            search.kernel.expect(count)
            self._pass(min(count, search.pass_size))
            progress()
        self._examine_suspects()

    def sample_numbers(self, numbers: range, progress: Callable[[], None]) -> None:
        """Test and count just the points with these numbers, of which there is a multiple of ``GRAIN``."""
        self._examine_first()
        self._drawn, self.admissible_count, search = numbers.start, 0, self.sweep.search
        search.kernel.expect(len(numbers))
        # Any other size would run over into the next piece.
        pass_size = 1 << (search.pass_size.bit_length() - 1)
        while self._drawn < numbers.stop:
            self._pass(min(numbers.stop - self._drawn, pass_size))
            progress()
        self._examine_suspects()

    def _pass(self, count: int) -> None:
        self._search(count)
        # Suspects are examined ever more rarely, since false alarms come in every pass or in none.
        if self._suspects.size and self._drawn >= self._next_look:
            self._next_look = 2 * self._drawn
            self._examine_suspects()

    @cached_property
    def _ordinary(self) -> Floats:
        """Admissible points of moderate size, in random order, with few near each other."""
        points = self._first.points[:, self._first.admissible] if self._first.admissible.any() else self._first.points
        moderate = is_moderate(points)
        points = points[:, moderate] if moderate.sum() > _ASSORTED else most_moderate(points, 4 * _ASSORTED)
        spaced = points[:, np.unique(_cells(points, 40), axis=1, return_index=True)[1]]
        return self._random.permutation(spaced, axis=1)

    def _starts(self, index: int, count: int) -> Floats:
        third = count // 3
        leaders = self.sweep.score(self._leaders[index])
        ranked = leaders.points[:, np.argsort(leaders.ranks(index), kind="stable")[:third]]
        ordinary = self.sweep.score(self._ordinary.take(np.arange(4 * third), axis=1, mode="wrap"))
        return np.hstack(
            [ranked, self._first.best_of_groups(index, third, 24), ordinary.best_of_groups(index, third, 4)]
        )

    def descend(self) -> None:
        if self._walked is not None:
            return
        self._examine_first()
        aims = range(len(self.sweep.aims))
        starts = [self._starts(index, max(_WALKERS // len(aims), 24)) for index in aims]
        walkers = Walkers(self.sweep, starts, self._random)
        for round_ in range(1, 1 + max(_FEWEST_ROUNDS, round(_ROUNDS * self._share))):
            self._judge.budget.check()
            walkers.advance()
            if round_ % _FEWEST_ROUNDS == 0:
                self._walked = walkers.scores()
                self._examine(most_moderate(self._walked.failing(), 3))

    def best(self, index: int) -> list[dict[str, Fraction]]:
        """The lowest points, one from each valley."""
        pool = [self._leaders[index], *([self._walked.points] if self._walked else [])]
        scores = self.sweep.score(np.hstack(pool))
        points = scores.points[:, np.argsort(scores.ranks(index), kind="stable")]
        valleys = points[:, np.sort(np.unique(_cells(points, 4), axis=1, return_index=True)[1])]
        # The lowest are often ties far out, so moderate points, which also make better witnesses, come in between.
        moderate = is_moderate(valleys)
        turns = np.where(moderate, np.cumsum(moderate), np.cumsum(~moderate) + 0.5)
        return self._wishes(valleys[:, np.argsort(turns)[:12]])

    def assorted(self, index: int) -> list[dict[str, Fraction]]:
        """Low points, points that rounding hides, and ordinary ones, mixed."""
        first = self._first
        kinds = [self._ordinary, self._ordinary, first.best_of_groups(index, 256, 16), first.unclear(index)]
        kinds += [self._walked.points] if self._walked else []
        chosen = [self._random.permutation(kind, axis=1)[:, : _ASSORTED // len(kinds)] for kind in kinds]
        return self._wishes(self._random.permutation(np.hstack(chosen), axis=1))
