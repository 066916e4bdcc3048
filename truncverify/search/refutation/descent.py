"""Descent in ball arithmetic, for what float64 cannot see: tiny margins, far tails, and exact ties."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import combinations_with_replacement
from random import Random
from typing import TypeAlias

from flint import arb, arb_mat, ctx

from truncverify.expression.graph import Expr
from truncverify.search.refutation.gauge import Gauge
from truncverify.search.refutation.line import INFINITE, minimise
from truncverify.search.refutation.margins import Aim
from truncverify.search.refutation.settling import Settled, approximate
from truncverify.search.refutation.short_numbers import as_ball, as_fraction, power_of_ten, recognise, rounded

Values: TypeAlias = Mapping[str, Fraction]
Path: TypeAlias = Callable[[Fraction], Values]
"""New values for some variables, for each length of step."""

_OFFSET_DECADES = (2, 4, 7, 11, 17, 26, 40, 70, 130)
_DIGITS = 40
_LONGEST_STRETCH = 6000
_MOST_SECANT_STEPS = 12
_CLEARANCE = arb(10) ** -60
_MOST_NEWTON_VARIABLES = 12


class Descent:
    """One point, and the moves that lower its margin. While it is not admissible, they lower its shortfall."""

    def __init__(self, gauge: Gauge, start: Settled, random: Random, relative: bool) -> None:
        self._gauge, self._judge, self._random, self._relative = gauge, gauge.judge, random, relative
        self._integers = {each.name for each in self._judge.region.ranges if each.integer}
        self._wall: tuple[Aim, str] | None = None
        self._restart(start)

    def _restart(self, start: Settled) -> None:
        self.at = start
        self.admissible = self._gauge.shortfall(start).is_zero()
        self.value = self._measure(start)

    def _measure(self, settled: Settled | None) -> arb:
        if settled is None:
            return INFINITE
        shortfall = self._gauge.shortfall(settled)
        if not self.admissible:
            return shortfall
        return self._gauge.height(settled, self._relative) if shortfall.is_zero() else INFINITE

    def moved(self, changes: Mapping[str, Fraction | Expr], digits: int = _DIGITS) -> Settled | None:
        # A variable that rests on a bound keeps pushing against it, so that it follows when the bound moves.
        wishes = {name: value + self.at.pins.get(name, 0) * abs(value) / 2 for name, value in self.at.values.items()}
        if self._wall is not None:
            return self._onto_wall({**wishes, **changes}, *self._wall)
        return self._judge.settle({**wishes, **changes}, digits)

    def lean(self) -> str | None:
        """If an unsolved assumption is in the way, give one variable the job of keeping the point just inside it."""
        wall = self._gauge.wall(self.at)
        names = [] if wall is None else sorted(wall.margin.free - self._integers - self.at.pins.keys())
        if wall is None or not names or len(self.at.values) < 2:
            return None
        self._wall = wall, self._random.choice(names)
        if leaning := self.moved({}):
            self._restart(leaning)
            return self._wall[1]
        self._wall = None
        return None

    def _onto_wall(self, wishes: Mapping[str, Fraction | Expr], wall: Aim, name: str) -> Settled | None:
        """The secant method, in one variable."""
        value = self.at.values[name]
        step, before = rounded(value or Fraction(1), 1) / 10**12, None
        for _ in range(_MOST_SECANT_STEPS):
            settled = self._judge.settle({**wishes, name: value}, _DIGITS)
            if settled is None:
                return None
            with ctx.workprec(320):
                miss = self._gauge.clearance(wall, settled) - _CLEARANCE
                if abs(miss) < _CLEARANCE / 2:
                    return settled
                ratio = arb(1) if before is None else miss / (before - miss)
                if not abs(ratio) < 10**15:
                    return None
                step, before = step * as_fraction(ratio), miss
            value = rounded(value + step, 70)
            step = rounded(step, 70)
        return None

    def follow(self, path: Path, step: Fraction) -> None:
        visited: dict[Fraction, tuple[Settled | None, arb]] = {}

        def value(length: Fraction) -> arb:
            try:
                settled = self.moved(path(length))
            except OverflowError:
                return INFINITE
            visited[length] = settled, self._measure(settled)
            return visited[length][1]

        best, lowest = visited.get(minimise(value, self.value, step), (None, INFINITE))
        if best is not None:
            self.at, self.value = best, lowest
            if not self.admissible and lowest.is_zero():
                self._restart(best)

    def slide(self, direction: Values, step: Fraction) -> None:
        start = self.at.values
        self.follow(lambda length: {name: start[name] + length * part for name, part in direction.items()}, step)

    def stretch(self, centres: Values, step: Fraction) -> None:
        """Move towards or away from some values by a common factor, which reaches every scale in a few steps."""
        start = self.at.values

        def path(length: Fraction) -> Values:
            if abs(length) > _LONGEST_STRETCH:
                raise OverflowError
            with ctx.workprec(24 + max(0, length.denominator.bit_length())):
                factor = as_fraction(as_ball(length).exp())
            return {name: centre + (start[name] - centre) * factor for name, centre in centres.items()}

        self.follow(path, step)

    def centres(self, name: str) -> list[Fraction]:
        """The values from which a variable's distance may matter, nearest first."""
        value = self.at.values[name]
        others = [near for other, near in self.at.values.items() if other != name]
        simple = [Fraction(0), value.limit_denominator(4)]
        return sorted({*simple, *self.at.ends[name], *others} - {value}, key=lambda centre: abs(centre - value))

    def along(self, name: str) -> None:
        """Minimise over one variable."""
        value, centres = self.at.values[name], self.centres(name)
        step = Fraction(self._random.choice([1, -1]), self._random.choice([2, 16]))
        if name in self._integers and abs(value) < 100:
            self.slide({name: Fraction(1)}, Fraction(1))
        elif not centres:
            self.slide({name: Fraction(1)}, step)
        elif self._random.random() < 0.5:
            self.slide({name: rounded(self._random.choice(centres) - value, 2)}, step)
        else:
            self.stretch({name: centres[0] if self._random.random() < 0.5 else Fraction(0)}, step)

    def together(self, names: list[str]) -> None:
        """Minimise along a diagonal."""
        step = Fraction(self._random.choice([1, -1]), 8)
        if self._random.random() < 0.5:
            self.stretch(dict.fromkeys(names, Fraction(0)), step)
        else:
            self.slide(dict.fromkeys(names, rounded(self.at.values[names[0]], 1) or Fraction(1)), step)

    def newton(self, names: list[str]) -> None:
        """One step of Newton's method, with differences for derivatives, over the variables that are free to move."""
        names = [name for name in names if name not in self.at.pins and name not in self._integers]
        if not 2 <= len(names) <= _MOST_NEWTON_VARIABLES or not self.value.is_finite():
            return
        start = self.at.values
        units = {name: (rounded(start[name], 1) or Fraction(1)) / 10**20 for name in names}

        def shifted(*shifts: str, sign: int = 1) -> arb:
            changes = {name: start[name] + sign * shifts.count(name) * units[name] for name in shifts}
            return self._measure(self.moved(changes))

        ahead, behind = ([shifted(name, sign=sign) for name in names] for sign in (1, -1))
        curvature = arb_mat(len(names), len(names))
        with ctx.workprec(256), suppress(ZeroDivisionError, OverflowError):
            for i, j in combinations_with_replacement(range(len(names)), 2):
                both = shifted(names[i], names[j]) - ahead[i] - ahead[j] if i != j else ahead[i] + behind[i]
                curvature[i, j] = curvature[j, i] = both + self.value if i != j else both - 2 * self.value
            slope = arb_mat([[(back - front) / 2] for front, back in zip(ahead, behind, strict=True)])
            step = curvature.solve(slope, algorithm="approx")
            direction = {name: rounded(as_fraction(step[i, 0]) * units[name], 20) for i, name in enumerate(names)}
            self.slide(direction, Fraction(1))

    def probe(self, name: str, centre: Fraction) -> None:
        """Look beside a value on every scale: a constant that is a little too sharp fails just beside a tie."""
        for decades in _OFFSET_DECADES:
            for side in (1, -1):
                self._measure(self.moved({name: centre + side * power_of_ten(-decades)}))

    def snap(self, names: list[str]) -> None:
        """Try the short constants that the descent seems to be closing in on."""
        constants = {name: found for name in names if (found := recognise(self.at.values[name])) is not None}
        if not constants:
            return
        self._judge.try_wishes({**self.at.values, **constants}, _DIGITS)
        name = self._random.choice(list(constants))
        if (snapped := self.moved(constants)) and (centre := approximate(constants[name])) is not None:
            Descent(self._gauge, snapped, self._random, self._relative).probe(name, centre)
