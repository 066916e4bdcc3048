"""Moves wished-for values into their ranges, exactly."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from flint import arb

from truncverify.evaluate.precise import Evaluator, Undefined, Unknown
from truncverify.expression.graph import TRUE, Expr, bit_size, number, substitute
from truncverify.search.refutation.region import Range, Region
from truncverify.search.refutation.short_numbers import as_fraction, decade, power_of_ten
from truncverify.search.refutation.solving import EQUAL, HIGH, LOW, Bound

_ACCURACY = 160
_FLOAT_RESOLUTION, _FLOAT_FLOOR = power_of_ten(-12), power_of_ten(-290)


@dataclass
class Settled:
    point: dict[str, Expr] = field(default_factory=dict)
    values: dict[str, Fraction] = field(default_factory=dict)
    """The same, with irrational values approximated."""
    pins: dict[str, int] = field(default_factory=dict)
    """For each variable that was moved, the side that stopped it."""
    ends: dict[str, list[Fraction]] = field(default_factory=dict)
    beside_closed_end: bool = False
    """Whether a variable stopped short of a closed end, because that is irrational."""

    @property
    def is_rational(self) -> bool:
        return all(value.op == "number" for value in self.point.values())

    @cached_property
    def bits(self) -> int:
        return max(map(bit_size, self.values.values()), default=0)


@dataclass(frozen=True)
class _End:
    bound: Bound
    inner: Fraction
    """The bound, or a number just inside it."""
    radius: Fraction


def _enclose(expr: Expr, point: Mapping[str, Expr], guard: Expr = TRUE) -> tuple[Fraction, Fraction] | None:
    """The middle and radius of a value, or None if there is none or the guard does not hold."""
    if expr.op == "number" and guard is TRUE:
        return expr.value, Fraction(0)
    size = max((bit_size(point[name].value) for name in expr.free if point[name].op == "number"), default=0)
    found = None
    for precision in (_ACCURACY + 64 + size, 4 * (_ACCURACY + size)):
        evaluator = Evaluator(point, precision)
        try:
            if not evaluator.holds(guard):
                return None
            value = evaluator.value(expr)
            if not isinstance(value, arb):
                return as_fraction(value), Fraction(0)
            found = as_fraction(value), as_fraction(value.rad())
            if value.rel_accuracy_bits() >= _ACCURACY:
                break
        except (Undefined, OverflowError):
            return None
        except Unknown:
            continue
    return found


def approximate(constant: Expr) -> Fraction | None:
    found = _enclose(constant, {})
    return None if found is None else found[0]


class Settler:
    def __init__(self, region: Region) -> None:
        self.region = region
        self._constant_ends: dict[Bound, _End | None] = {}

    def settle(self, wishes: Mapping[str, Fraction | Expr], digits: int = 17, on_ends: bool = False) -> Settled | None:
        """The point of the region's ranges that is next to the wishes, or None if a range is empty there.

        A value that is stopped by an open or irrational end agrees with that end to ``digits`` digits. With
        ``on_ends``, it lies on a closed end even if that is irrational.
        """
        settled = Settled()
        for each in self.region.ranges:
            wish = wishes[each.name]
            value = approximate(wish) if isinstance(wish, Expr) else wish
            if value is None:
                return None
            if each.integer:
                wish = value = Fraction(round(value))
            settled.point[each.name] = wish if isinstance(wish, Expr) else number(value)
            settled.values[each.name] = value
            if not self._place(each, settled, digits, on_ends):
                return None
        return settled

    def spread(self, settled: Settled, positions: Mapping[str, Fraction], digits: int) -> Settled | None:
        """The point with each variable whose range is too thin for float64 at the given share of that range."""
        moved: Settled | None = settled
        for name, position in positions.items():
            if moved is not None and len(moved.ends[name]) == 2:
                low, high = moved.ends[name]
                if 0 < high - low < max(abs(low) * _FLOAT_RESOLUTION, _FLOAT_FLOOR):
                    moved = self.settle({**moved.values, name: low + (high - low) * position}, digits)
        return moved

    def _end(self, bound: Bound, point: Mapping[str, Expr]) -> _End | None:
        if bound in self._constant_ends:
            return self._constant_ends[bound]
        found = _enclose(bound.value, point, bound.guard)
        end = None if found is None else _End(bound, found[0] - bound.side * found[1], found[1])
        if not bound.value.free and not bound.guard.free:
            self._constant_ends[bound] = end
        return end

    def _place(self, each: Range, settled: Settled, digits: int, on_ends: bool) -> bool:
        name, wish = each.name, settled.values[each.name]
        ends = [end for bound in each.bounds if (end := self._end(bound, settled.point))]
        lows, highs = ([end for end in ends if end.bound.side in (side, EQUAL)] for side in (LOW, HIGH))
        low = max(lows, key=lambda end: (end.inner, end.bound.strict), default=None)
        high = min(highs, key=lambda end: (end.inner, not end.bound.strict), default=None)
        settled.ends[name] = [end.inner for end in (low, high) if end]

        def put(value: Fraction, side: int, exact: Expr | None = None) -> bool:
            settled.point[name] = number(value) if exact is None else exact
            settled.values[name], settled.pins[name] = value, side
            return not each.integer or (exact is None and value.denominator == 1)

        if low and high and low.inner >= high.inner:
            doubt = 2 * (low.radius + high.radius)
            if low.inner - high.inner > doubt or (not doubt and (low.bound.strict or high.bound.strict)):
                return False
            return put(low.inner, EQUAL, self._only_value(low, high, settled.point) if doubt else None)
        for side, end in ((LOW, low), (HIGH, high)):
            if end is None or (wish - end.inner) * side < 0:
                continue
            if each.integer:
                last = side * (math.ceil(side * end.inner) - 1 if end.bound.strict else math.floor(side * end.inner))
                return put(Fraction(last), side) and (not (low and high) or low.inner <= last <= high.inner)
            if not end.bound.strict and not end.radius:
                return put(end.inner, side)
            if not end.bound.strict and on_ends:
                return put(end.inner, side, substitute(end.bound.value, settled.point))
            settled.beside_closed_end |= not end.bound.strict
            room = abs(end.inner) if abs(end.inner) > 2 * end.radius else Fraction(1)
            unit = power_of_ten(decade(min(room, (high.inner - low.inner) / 2) if low and high else room) - digits)
            return put(side * (math.ceil(side * end.inner / unit) - 1) * unit, side)
        return True

    def _only_value(self, low: _End, high: _End, point: Mapping[str, Expr]) -> Expr:
        """The value in a range that is a single point, or too thin to tell from one."""
        closed = [end.bound.value for end in (low, high) if not end.bound.strict]
        exact = substitute(closed[0] if closed else (low.bound.value + high.bound.value) / 2, point)
        short = number(low.inner.limit_denominator(10**12))
        with suppress(Undefined, Unknown):
            if abs(short.value - low.inner) <= 4 * low.radius and Evaluator({}, _ACCURACY).sign(exact - short) == 0:
                return short
        return exact
