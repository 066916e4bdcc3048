"""Intervals with open, closed and infinite ends. Ends are exact Arb numbers, rounded outward."""

from __future__ import annotations

from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

from flint import arb, fmpq

from truncverify.algebra.balls import integer_power
from truncverify.algebra.signs import NEGATIVE, POSITIVE, Signs
from truncverify.algebra.terms import Exponent, Unsupported, rational
from truncverify.expression.graph import MAX_EXACT_BITS

_ZERO, _INFINITY = arb(0), arb("inf")


def _down(ball: arb) -> arb:
    # A ball such as [inf +/- inf] is not NaN, but its lower end is, and NaN would compare as neither sign.
    end = ball if ball.is_exact() else ball.lower()
    return -_INFINITY if end.is_nan() else end


def _up(ball: arb) -> arb:
    end = ball if ball.is_exact() else ball.upper()
    return _INFINITY if end.is_nan() else end


def exact_rational(end: arb) -> fmpq:
    mantissa, power = end.man_exp()
    if abs(power) > MAX_EXACT_BITS:
        raise Unsupported("a number too large or too small to write out")
    return fmpq(mantissa) * fmpq(2) ** int(power)


def _corner(a: arb, a_open: bool, b: arb, b_open: bool) -> tuple[arb, bool]:
    """The product of two ends, and whether it is only approached. Zero times infinity is zero here."""
    if a.is_zero() or b.is_zero():
        return _ZERO, (a_open or not a.is_zero()) and (b_open or not b.is_zero())
    return a * b, a_open or b_open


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
        if low > _ZERO or high < _ZERO:
            return POSITIVE if low > _ZERO else NEGATIVE
        below, above = low < _ZERO, high > _ZERO
        has_zero = (below or not low_open) and (above or not high_open)
        return frozenset(compress((-1, 0, 1), (below, has_zero, above)))

    @property
    def bounded(self) -> bool:
        return bool(self.low.is_finite() and self.high.is_finite())

    @property
    def ball(self) -> arb:
        return self.low if self.low == self.high else self.low.union(self.high)

    def meet(self, other: Interval) -> Interval:
        below = other if other.low > self.low or (other.low == self.low and other.low_open) else self
        above = other if other.high < self.high or (other.high == self.high and other.high_open) else self
        return Interval(below.low, above.high, below.low_open, above.high_open)

    def within(self, signs: Signs) -> Interval:
        """The part that has one of these signs, or an interval around that part."""
        strict = 0 not in signs
        low, high = -_INFINITY if -1 in signs else _ZERO, _INFINITY if 1 in signs else _ZERO
        part = self.meet(Interval(low, high, strict, strict))
        return Interval(
            *part[:2],
            part.low_open or (strict and part.low == _ZERO),
            part.high_open or (strict and part.high == _ZERO),
        )

    def plus(self, other: Interval) -> Interval:
        low, high = _down(self.low + other.low), _up(self.high + other.high)
        return Interval(low, high, self.low_open or other.low_open, self.high_open or other.high_open)

    def negated(self) -> Interval:
        return Interval(_down(-self.high), _up(-self.low), self.high_open, self.low_open)

    def times(self, other: Interval) -> Interval:
        (a, b, a_open, b_open), (c, d, c_open, d_open) = self, other
        if a >= _ZERO and c >= _ZERO and b > _ZERO and d > _ZERO:
            low_open = (a_open or c_open) and (a_open or a > _ZERO) and (c_open or c > _ZERO)
            return Interval(_down(a * c), _up(b * d), low_open, b_open or d_open)
        if a < _ZERO < b and c >= _ZERO and d > _ZERO:
            return Interval(_down(a * d), _up(b * d), a_open or d_open, b_open or d_open)
        if c < _ZERO < d and a >= _ZERO and b > _ZERO:
            return other.times(self)
        corners = [
            _corner(a, a_open, c, c_open),
            _corner(a, a_open, d, d_open),
            _corner(b, b_open, c, c_open),
            _corner(b, b_open, d, d_open),
        ]
        # At a tie the closed end wins. Exact Arb numbers compare exactly.
        low, low_open = min((_down(value), is_open) for value, is_open in corners)
        high, high_closed = max((_up(value), not is_open) for value, is_open in corners)
        return Interval(low, high, low_open, not high_closed)

    def scaled(self, factor: arb) -> Interval:
        """Times a ball that does not contain zero."""
        if factor > _ZERO:
            return Interval(_down(self.low * factor), _up(self.high * factor), self.low_open, self.high_open)
        return Interval(_down(self.high * factor), _up(self.low * factor), self.high_open, self.low_open)

    def magnitude(self) -> Interval:
        if self.low >= _ZERO or self.high <= _ZERO:
            return self if self.low >= _ZERO else self.negated()
        return Interval(_ZERO, max(self.high, _up(-self.low)))

    def increasing(self, function: Callable[[arb], arb], values: Interval) -> Interval:
        """The image under a strictly increasing function whose values lie in ``values``."""
        low = _down(function(self.low)) if self.low.is_finite() else values.low
        high = _up(function(self.high)) if self.high.is_finite() else values.high
        return Interval(low, high, self.low_open, self.high_open).meet(values)

    def decreasing(self, function: Callable[[arb], arb], values: Interval) -> Interval:
        return self.increasing(lambda x: -function(x), values.negated()).negated()

    def reciprocal(self) -> Interval:
        if self.high <= _ZERO and self.low < _ZERO:
            return self.negated().reciprocal().negated()
        if self.low < _ZERO or self.high <= _ZERO:
            return REALS
        low = _down(1 / self.high) if self.high.is_finite() else _ZERO
        high = _up(1 / self.low) if self.low > _ZERO else _INFINITY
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
