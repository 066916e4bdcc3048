"""Chooses the point that a plot passes through, its variables and their ranges."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from truncverify.evaluate.precise import Evaluator, Point, Undefined, Unknown, enclose
from truncverify.expression.graph import Expr, apply, number, substitute, variable
from truncverify.report.margins.measuring import Meter
from truncverify.search.refutation.short_numbers import as_fraction, decade, power_of_ten
from truncverify.search.refutation.signs import Signs
from truncverify.search.refutation.solving import EQUAL, solve

_ORDINARY = tuple(map(Fraction, ["1", "2", "-1", "1/2", "-2", "3", "1/4", "-1/2", "1/10", "4", "10", "1/100"]))
_PROBES = tuple(map(Fraction, ["1/2", "-1/2", "3", "-15/16"]))
_MOST_PROBED = 12
# A range that ends within this many usual ranges is shown whole.
_FARTHEST_END = 64
_ROOM_BESIDE_FAILURE = 4


def approximately(value: Expr) -> Fraction:
    """Raises Undefined, Unknown or OverflowError."""
    return value.value if value.op == "number" else as_fraction(enclose(value, {}, 120))


class Frame:
    """A point from which some variables can move. Those that an equation determines follow them."""

    def __init__(self, meter: Meter, point: Point, chosen: Collection[str]) -> None:
        """``chosen`` are the variables that must not be made to follow."""
        self._meter, self.point, problem = meter, dict(point), meter.problem
        declared = (each.args[0] for each in problem.assumptions if each.op == "is_integer")
        self.integers = problem.integers.union(each.value for each in declared if each.op == "variable")
        self.following: dict[str, Expr] = {}
        for equation in (each for each in problem.assumptions if each.op == "eq"):
            self._follow(substitute(equation, self.following), chosen)
        self.free = [name for name in problem.variables if name not in self.following]

    def _follow(self, equation: Expr, chosen: Collection[str]) -> None:
        for name in sorted(equation.free.difference(self.integers, chosen), reverse=True):
            solution = solve(equation, name, Signs(()))
            for bound in solution.bounds if solution else ():
                with suppress(Undefined, Unknown):
                    here = Evaluator(self.point, 128).holds(apply("eq", variable(name), bound.value))
                    if here and bound.side == EQUAL and name not in bound.value.free:
                        solved = {name: bound.value}
                        self.following = {key: substitute(old, solved) for key, old in self.following.items()} | solved
                        return

    def moved(self, values: Mapping[str, Expr]) -> Point:
        point = {**self.point, **values}
        return point | {name: substitute(value, point) for name, value in self.following.items()}

    def _along(self, name: str, value: Fraction) -> Point:
        return self.moved({name: number(round(value) if name in self.integers else value)})

    def make_ordinary(self, held: Collection[str]) -> None:
        """Move off zeros and ties, where many a margin vanishes whatever the other variables do."""
        pending = [name for name in self.free if name not in held][:_MOST_PROBED]
        for name in [*pending, *pending]:
            taken = {self.point[other] for other in self.free if other != name}
            values = (each for each in _ORDINARY if each.denominator == 1 or name not in self.integers)
            points = (self._along(name, each) for each in values if number(each) not in taken)
            if name in pending and (point := next(filter(self._meter.admits, points), None)):
                self.point = dict(point)
                pending.remove(name)

    def most_telling(self, names: Sequence[str], probes: int) -> str:
        """Best is a variable along which the claim both holds and fails, and then one that the margin depends on."""
        names = sorted(names, key=lambda name: (name not in self._meter.problem.statement.free, name in self.integers))
        names = names[: min(_MOST_PROBED, max(1, probes // len(_PROBES)))]
        if len(names) == 1:
            return names[0]
        start = self._meter.sample(self.point)

        def merit(name: str) -> tuple[bool, bool, bool, int]:
            centre = approximately(self.point[name])
            points = (self._along(name, centre + (centre or 1) * share) for share in _PROBES)
            samples = [each for each in (start, *map(self._meter.sample, points)) if each.state != "excluded"]
            margins, states = {each.margin for each in samples}, {each.state for each in samples}
            return len(margins) > 1, name not in self.integers, len(states - {"unknown"}) > 1, len(margins)

        return max(names, key=merit)

    def window(self, name: str, *, zoom: bool, widen: bool) -> tuple[Fraction, Fraction]:
        """``zoom`` closes in on the stretch that fails. ``widen`` adds what another variable may make admissible."""
        centre, integer = approximately(self.point[name]), name in self.integers
        usual = abs(centre) + max(3 * abs(centre), Fraction(20 if integer else 3))
        finest = Fraction(1) if integer else Fraction(1, 2**48 * centre.denominator)

        def reach(way: int, most: Fraction, test: Callable[[Point], bool], steps: int) -> tuple[Fraction, Fraction]:
            return _reach(lambda distance: test(self._along(name, centre + way * distance)), most, finest, steps)

        def edge(way: int, most: Fraction, test: Callable[[Point], bool]) -> Fraction:
            """The distance to where the test stops holding, at a round number if there is one."""
            inside, outside = reach(way, most, test, 10)
            if integer or not inside:
                return Fraction(round(inside))
            return abs(shortest(centre + way * inside, centre + way * outside) - centre)

        room = {way: edge(way, _FARTHEST_END * usual, self._meter.admits) for way in (-1, 1)}
        shown = {way: far if far < _FARTHEST_END * usual else usual - way * centre for way, far in room.items()}
        if zoom and (state := self._meter.sample(self.point).state) in ("fails", "undefined"):
            bad = {way: reach(way, shown[way], lambda at: self._meter.sample(at).state == state, 1) for way in shown}
            width = max(sum(inside for inside, _ in bad.values()), 5 * integer)
            shown = {
                way: min(far, bad[way][1] + _ROOM_BESIDE_FAILURE * width) if width else far
                for way, far in shown.items()
            }
        span = sum(shown.values()) or usual
        for way in (way for way in shown if widen and shown[way] == room[way]):
            room[way] = shown[way] = edge(way, shown[way] + span / 2, lambda at: self._meter.admits(at, name))
        if not any(shown.values()):
            return centre - usual, centre + usual
        low, high = (
            shortest(centre + way * far, centre + way * min(room[way], far + span / 8)) for way, far in shown.items()
        )
        return low, high


def _reach(test: Callable[[Fraction], bool], most: Fraction, finest: Fraction, steps: int) -> tuple[Fraction, Fraction]:
    """A distance at which the test holds and a nearby greater one at which it does not. Both are ``most`` if it holds
    there, and 0 if it holds nowhere."""
    if not most or test(most):
        return most, most
    failing, holding = 0, 2
    while not test(most / 2**holding):
        if most / 2**holding < finest:
            return Fraction(0), Fraction(0)
        failing, holding = holding, 2 * holding
    while holding - failing > 1:
        middle = (failing + holding) // 2
        failing, holding = (failing, middle) if test(most / 2**middle) else (middle, holding)
    inside, outside = most / 2**holding, most / 2**failing
    for _ in range(steps):
        between = (inside + outside) / 2
        inside, outside = (between, outside) if test(between) else (inside, between)
    return inside, outside


def shortest(one: Fraction, other: Fraction) -> Fraction:
    """A decimal with the fewest digits between two numbers, ends included."""
    low, high = sorted((one, other))
    if low == high:
        return low
    if low <= 0 <= high:
        return Fraction(0)
    units = (power_of_ten(decade(high - low) + shift) for shift in (1, 0, -1))
    return next(value for unit in units if (value := math.ceil(low / unit) * unit) <= high)
