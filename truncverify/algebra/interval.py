"""Intervals with open, closed and infinite ends. Ends are exact Arb numbers, rounded outward."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, fmpq

from truncverify.algebra.balls import integer_power
from truncverify.algebra.signs import Signs
from truncverify.algebra.terms import Exponent, rational

_ZERO, _INFINITY = arb(0), arb("inf")


def _down(ball: arb) -> arb:
    return -_INFINITY if ball.is_nan() else ball if ball.is_exact() else ball.lower()


def _up(ball: arb) -> arb:
    return _INFINITY if ball.is_nan() else ball if ball.is_exact() else ball.upper()


class Interval(NamedTuple):
    """An operation's result holds its value at every point of the operands where it is defined."""

    low: arb
    high: arb
    low_open: bool = False
    high_open: bool = False

    @staticmethod
    def around(value: arb | fmpq | int) -> Interval:
        ball = arb(value)
        return Interval(_down(ball), _up(ball))

    @property
    def signs(self) -> Signs:
        low, high, low_open, high_open = self
        if low > high or (low == high and (low_open or high_open)):
            return frozenset()
        has_zero = (low < 0 or (low == 0 and not low_open)) and (high > 0 or (high == 0 and not high_open))
        return frozenset(sign for sign, has in ((-1, low < 0), (0, has_zero), (1, high > 0)) if has)

    @property
    def bounded(self) -> bool:
        return bool(self.low.is_finite() and self.high.is_finite())

    def meet(self, other: Interval) -> Interval:
        below = other if other.low > self.low or (other.low == self.low and other.low_open) else self
        above = other if other.high < self.high or (other.high == self.high and other.high_open) else self
        return Interval(below.low, above.high, below.low_open, above.high_open)

    def within(self, signs: Signs) -> Interval:
        """The part that has one of these signs, or an interval around that part."""
        strict = 0 not in signs or (self.low == 0 == self.high and not signs)
        low, high = -_INFINITY if -1 in signs else _ZERO, _INFINITY if 1 in signs else _ZERO
        part = self.meet(Interval(low, high, strict, strict))
        return Interval(
            *part[:2], part.low_open or (strict and part.low == 0), part.high_open or (strict and part.high == 0)
        )

    def plus(self, other: Interval) -> Interval:
        low, high = _down(self.low + other.low), _up(self.high + other.high)
        return Interval(low, high, self.low_open or other.low_open, self.high_open or other.high_open)

    def negated(self) -> Interval:
        return Interval(_down(-self.high), _up(-self.low), self.high_open, self.low_open)

    def times(self, other: Interval) -> Interval:
        if self.low > 0 and other.low > 0:
            low, high = _down(self.low * other.low), _up(self.high * other.high)
            return Interval(low, high, self.low_open or other.low_open, self.high_open or other.high_open)
        corners = []
        for a, a_open in ((self.low, self.low_open), (self.high, self.high_open)):
            for b, b_open in ((other.low, other.low_open), (other.high, other.high_open)):
                if a.is_zero() or b.is_zero():
                    corners.append((_ZERO, (a_open or not a.is_zero()) and (b_open or not b.is_zero())))
                else:
                    corners.append((a * b, a_open or b_open))
        # At a tie the closed end wins. Exact Arb numbers compare exactly.
        low, low_open = min((_down(value), is_open) for value, is_open in corners)
        high, high_closed = max((_up(value), not is_open) for value, is_open in corners)
        return Interval(low, high, low_open, not high_closed)

    def magnitude(self) -> Interval:
        if self.low >= 0 or self.high <= 0:
            return self if self.low >= 0 else self.negated()
        return Interval(_ZERO, max(self.high, _up(-self.low)))

    def increasing(self, function: Callable[[arb], arb], values: Interval) -> Interval:
        """The image under a strictly increasing function whose values lie in ``values``."""
        low = _down(function(self.low)) if self.low.is_finite() else values.low
        high = _up(function(self.high)) if self.high.is_finite() else values.high
        return Interval(low, high, self.low_open, self.high_open).meet(values)

    def reciprocal(self) -> Interval:
        if self.high <= 0 and self.low < 0:
            return self.negated().reciprocal().negated()
        if self.low < 0 or self.high <= 0:
            return REALS
        low = _down(1 / self.high) if self.high.is_finite() else _ZERO
        high = _up(1 / self.low) if self.low > 0 else _INFINITY
        return Interval(low, high, self.high_open or low.is_zero(), self.low_open)

    def power(self, power: Exponent) -> Interval:
        if power == 1:
            return self
        if power < 0:
            return self.power(-power).reciprocal()
        if isinstance(power, int):
            base, values = (self, REALS) if power % 2 else (self.magnitude(), FROM_ZERO)
            return base.increasing(lambda x: integer_power(x, power), values)
        return self.meet(FROM_ZERO).increasing(lambda x: x ** arb(rational(power)) if x > 0 else _ZERO, FROM_ZERO)


REALS = Interval(-_INFINITY, _INFINITY, True, True)
FROM_ZERO = Interval(_ZERO, _INFINITY, False, True)
ABOVE_ZERO = Interval(_ZERO, _INFINITY, True, True)
