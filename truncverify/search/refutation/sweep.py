"""The search in float64: batches of drawn points, then descent from the best of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial, reduce
from operator import and_
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from truncverify.evaluate.batch import Kernel
from truncverify.evaluate.batch.devices import choose_device
from truncverify.evaluate.batch.fused import FusedSearch, uniforms_of
from truncverify.evaluate.batch.lowering import Scope, lower
from truncverify.evaluate.batch.program import ALWAYS, Value, as_value, bits, equal, from_bits, select, trace
from truncverify.expression.graph import TRUE, UNDEFINED, ZERO, Expr, apply, variable
from truncverify.search.refutation.drawing import clamp, draw, uniform_count
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.margins import Aim, rounding_error
from truncverify.search.refutation.region import Region

Floats: TypeAlias = NDArray[np.float64]
"""Points are held with one row for each variable, in the region's order."""

_TINY, _HUGE = Fraction(1, 2**1000), 2**999
_BOUNDARY_TOLERANCE = Fraction(1, 2**46)
_RELATIVE = "relative'"
_PROPOSALS = 12
_MOST_OCTAVES = 1e9


def _nearly_holds(aim: Aim) -> Expr:
    return aim.margin > 0 if aim.breaks_at_zero else aim.margin + _BOUNDARY_TOLERANCE * aim.scale >= 0


def _shortfall(limits: Sequence[Aim]) -> Expr:
    """Zero where the conditions hold up to rounding, and otherwise how far they are from holding."""
    return sum((apply("if", _nearly_holds(aim), 0, _TINY - aim.margin / (aim.scale + _TINY)) for aim in limits), ZERO)


def as_wishes(region: Region, point: Floats) -> dict[str, Fraction]:
    finite = np.nan_to_num(point).tolist()
    return {name: Fraction(repr(value)) for name, value in zip(region.names, finite, strict=True)}


def most_moderate(points: Floats, count: int) -> Floats:
    """The points whose values are nearest to 1 in size, or zero."""
    extremity = np.abs(np.log(np.where(points == 0, 1, np.abs(points)))).sum(axis=0)
    return points[:, np.argsort(extremity, kind="stable")[:count]]


def _octaves_from_one(x: Value) -> Value:
    """About |log2|x||, from the bits of the exponent, and 0 at 0."""
    exponent = from_bits(bits("bit_add", bits("shr", bits("to_bits", abs(x)), 12), 0x40B << 52))
    return select(equal(x, 0), 0, abs(exponent - (4096.0 + 1023)))


def is_moderate(points: Floats) -> NDArray[np.bool_]:
    return np.asarray(((points == 0) | ((abs(points) > 1e-3) & (abs(points) < 100))).all(axis=0))


def _table(kernel: Kernel, rows: Floats, *more: Floats | float) -> Floats:
    table = np.empty((kernel.result_count, rows.shape[1]))
    kernel(*rows, *more, out=list(table))
    return table


class Sampler:
    """Points of a region. A seed numbers them, and the same number gives the same point on every device."""

    def __init__(self, region: Region, landmarks: Landmarks, device: str = "cpu") -> None:
        self.region, self._landmarks, self.device = region, landmarks, choose_device(device)
        self.uniform_count = uniform_count(region)
        self.limits = [Aim.at(condition) for condition in region.conditions]

    def drawn(self, uniforms: Sequence[Value]) -> tuple[dict[str, Value], Value]:
        """As a float program: the point that some uniform numbers give, and whether it is admissible."""
        point = draw(self.region, self._landmarks, uniforms)
        scope = Scope(point, hasty=True)
        tests = [abs(value) < float(_HUGE) for value in point.values()]
        return point, reduce(and_, (*tests, *(scope.truth(_nearly_holds(aim)).holds for aim in self.limits)), ALWAYS)

    @cached_property
    def _draw(self) -> Kernel:
        def program(*uniforms: Value) -> list[Value]:
            point, admissible = self.drawn(uniforms)
            return [*point.values(), select(admissible, 1, 0)]

        return Kernel(trace(program, self.uniform_count))

    @cached_property
    def _clamp(self) -> Kernel:
        return Kernel(trace(lambda *wishes: clamp(self.region, wishes), len(self.region.names)))

    def at(self, uniforms: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """The points that columns of uniform numbers give, and which are admissible."""
        table = _table(self._draw, uniforms)
        return table[:-1], table[-1] == 1

    def numbered(self, seed: int, indices: Floats) -> Floats:
        return self.at(uniforms_of(seed, indices, self.uniform_count))[0]

    def clamp(self, wishes: Floats) -> Floats:
        return _table(self._clamp, wishes)


@dataclass(frozen=True)
class Scores:
    points: Floats
    shortfall: Floats
    margins: Floats
    """One row for each aim."""
    at_most: Floats
    """The margins with their rounding errors added."""

    @cached_property
    def admissible(self) -> NDArray[np.bool_]:
        return np.asarray(self.shortfall == 0)

    def _where(self, mask: NDArray[np.bool_]) -> Floats:
        return self.points[:, np.flatnonzero(mask.any(axis=0) & self.admissible)[:2000]]

    def failing(self) -> Floats:
        return self._where(self.at_most < 0)

    def undefined(self) -> Floats:
        """Points with no value, which overflow and underflow also cause."""
        return self._where(np.isnan(self.margins))

    @np.errstate(all="ignore")
    def unclear(self, aim: int) -> Floats:
        """Points where rounding hides the sign of the margin."""
        return self._where(~(2 * self.margins[aim : aim + 1] > self.at_most[aim : aim + 1]))

    @np.errstate(all="ignore")
    def ranks(self, aims: NDArray[np.intp] | int) -> Floats:
        """Lower is better: admissible points by margin, then the others by shortfall."""
        own = self.at_most[aims] if isinstance(aims, int) else self.at_most[aims, np.arange(len(aims))]
        ranks = np.where(self.admissible, np.minimum(own, 1e200), 1e250 * (1e-30 + self.shortfall))
        return np.where(np.isnan(ranks), np.inf, ranks)

    def leaders(self, aim: int, count: int) -> Floats:
        """The best admissible point from each of this many parts. It is quicker than ranking them all."""
        own = np.fmin(self.at_most[aim], np.inf)
        own[~self.admissible] = np.inf
        return self.points[:, own.reshape(count, -1).argmin(axis=1) + len(own) // count * np.arange(count)]

    def best_of_groups(self, aim: int, groups: int, size: int) -> Floats:
        """The best of a small group is seldom the best overall, so these spread over the valleys."""
        ranks = self.ranks(aim)[: groups * size].reshape(groups, size)
        return self.points[:, ranks.argmin(axis=1) + size * np.arange(groups)]


class Sweep:
    """Scores points against some aims. Small batches are quicker on the CPU, so only ``search`` uses the device."""

    def __init__(self, sampler: Sampler, aims: Sequence[Aim]) -> None:
        self.sampler, self.aims = sampler, aims
        self._at_most = [aim.margin + rounding_error(aim.margin) for aim in aims]
        scales = [apply("if", variable(_RELATIVE) > 0, aim.scale + _TINY, 1) for aim in aims]
        margins = [aim.margin / scale for aim, scale in zip(aims, scales, strict=True)]
        at_most = [margin / scale for margin, scale in zip(self._at_most, scales, strict=True)]
        finite = [apply("abs", variable(name)) < _HUGE for name in sampler.region.names]
        missing = apply("if", reduce(partial(apply, "and"), finite, TRUE), _shortfall(sampler.limits), UNDEFINED)
        self._kernel = Kernel(lower([missing, *margins, *at_most], [*sampler.region.names, _RELATIVE], hasty=True))

    @cached_property
    def search(self) -> FusedSearch:
        """Ranks are relative margins. Failing points come first, and of those the most moderate: they mislead least."""

        def trial(uniforms: list[Value]) -> tuple[Value, list[Value]]:
            point, admissible = self.sampler.drawn(uniforms)
            scope, failing = (
                Scope(point, hasty=True),
                sum(map(_octaves_from_one, point.values()), as_value(-_MOST_OCTAVES)),
            )
            scaled = zip(map(scope.value, self._at_most), (scope.value(aim.scale) for aim in self.aims), strict=True)
            ranks = [margin / (scale + float(_TINY)) for margin, scale in scaled]
            return admissible, [select(rank < 0, failing, rank) for rank in ranks]

        return FusedSearch(trial, self.sampler.uniform_count, len(self.aims), self.sampler.device)

    def score(self, points: Floats, relative: Floats | float = 1.0) -> Scores:
        table = _table(self._kernel, points, relative)
        return Scores(points, table[0], table[1 : 1 + len(self.aims)], table[1 + len(self.aims) :])


class Walkers:
    """Points that descend side by side. Each round, each one takes the best of a few random moves."""

    def __init__(self, sweep: Sweep, starts: Sequence[Floats], random: np.random.Generator) -> None:
        self._sweep, self._random = sweep, random
        self.points = np.concatenate(starts, axis=1)
        self.aims = np.repeat(np.arange(len(starts)), [part.shape[1] for part in starts])
        count = len(self.aims)
        self._relative = (random.random(count) < 0.6).astype(float)
        # Holding some variables still keeps a walker from sliding to a trivial zero, such as t = 0.
        self._free = random.random(self.points.shape) < random.choice([1, 1, 0.85, 0.5], count)
        self._steps = np.full(count, 0.1)
        self._pins = np.zeros_like(self.points)
        self._trail = [self.points]
        self._ranks = sweep.score(self.points, self._relative).ranks(self.aims)

    def scores(self) -> Scores:
        return self._sweep.score(self.points)

    @np.errstate(all="ignore")
    def advance(self) -> Scores:
        wishes, steps = self._propose()
        moved = self._sweep.sampler.clamp(wishes)
        scores = self._sweep.score(moved, np.repeat(self._relative, _PROPOSALS))
        ranks = scores.ranks(np.repeat(self.aims, _PROPOSALS))
        best = ranks.reshape(-1, _PROPOSALS).argmin(axis=1) + _PROPOSALS * np.arange(len(self.aims))
        better = ranks[best] < self._ranks
        self.points = np.where(better, moved[:, best], self.points)
        self._pins = np.where(better, np.sign(wishes[:, best] - moved[:, best]), self._pins)
        self._ranks = np.where(better, ranks[best], self._ranks)
        self._steps = np.clip(np.where(better, np.sqrt(self._steps * steps[best]), self._steps / 3), 1e-16, 3)
        self._trail = [*self._trail[-7:], self.points]
        return scores

    @np.errstate(all="ignore")
    def _propose(self) -> tuple[Floats, Floats]:
        def repeated(values: NDArray[np.generic]) -> Floats:
            return np.repeat(values, _PROPOSALS, axis=-1).astype(float, copy=False)

        random, points = self._random, repeated(self.points)
        size, count = points.shape
        kind = np.arange(count) % _PROPOSALS
        steps = repeated(self._steps) * np.exp(1.5 * random.standard_normal(count))
        steps = np.where(random.random(count) < 0.2, np.exp(random.uniform(-8, 3, count)), steps)
        single = np.arange(size)[:, None] == random.integers(size, size=count)
        chosen = np.where(kind < 4, single, single | (random.random(points.shape) < 0.7)) * repeated(self._free)
        # Moving several variables by the same amount, or the same factor, follows a diagonal.
        direction = np.where(kind < 8, random.standard_normal(points.shape), random.standard_normal(count))
        move = chosen * direction * steps
        wishes = np.where(kind % 2, points + move, points * np.exp(move))
        # Going on the way that it came follows a curved valley.
        onward = repeated(self.points - self._trail[random.integers(len(self._trail))])
        wishes = np.where(kind >= 10, points + onward * np.exp(1.5 * random.standard_normal(count)), wishes)
        # A variable that rests on a bound keeps pushing against it, so that it follows when the bound moves.
        pushing = repeated(self._pins) * (random.random(points.shape) < 0.7) * ((chosen == 0) | (kind >= 10))
        return wishes + pushing * np.abs(points) / 2, steps
