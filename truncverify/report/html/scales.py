"""Axes for numbers of any size. The caller sets the ``WIDE`` decimal context."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from itertools import count

from truncverify.report.margins.framing import shortest

WIDE = Context(prec=16, Emax=MAX_EMAX, Emin=MIN_EMIN)
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_TICKS = 6
_LEAST_RELATIVE_SPAN = Fraction(1, 200)
_LEAST_VISIBLE_SHARE = Decimal("0.01")
_MOST_DECADES = 5

Ticks = list[tuple[float, str]]


def number_label(value: Decimal, digits: int = 6) -> str:
    value = value.normalize(Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN))
    power = value.adjusted()
    if not value:
        return "0"
    if -3 <= power <= 3:
        return f"{value:f}".replace("-", "−")
    leading = f"{value.copy_abs().scaleb(-power, WIDE)}×".removeprefix("1×")
    return "−" * (value < 0) + leading + "10" + str(power).translate(_SUPERSCRIPTS)


def _decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / Decimal(value.denominator)


def decades(value: Decimal) -> float:
    """The common logarithm of the size of a number that is not zero."""
    return value.adjusted() + math.log10(abs(value).scaleb(-value.adjusted()))


class Linear:
    def __init__(self, low: Decimal, high: Decimal, start: float, end: float) -> None:
        self._low, self._high, self._start, self._end = low, high, start, end

    def __call__(self, value: Decimal) -> float:
        return round(self._start + (self._end - self._start) * float((value - self._low) / (self._high - self._low)), 1)

    def ticks(self, most: int = _MOST_TICKS, least_step: int = 0) -> Ticks:
        span = self._high - self._low
        steps = (Decimal(digit).scaleb(power) for power in count(span.adjusted() - 1) for digit in (1, 2, 5))
        step = next(step for step in steps if span / step <= most and step >= least_step)
        values = (index * step for index in range(math.ceil(self._low / step), math.floor(self._high / step) + 1))
        return [(self(value), number_label(value)) for value in values]


class SignedLog:
    """Logarithmic on each side of zero, and linear within ``10**power`` of it."""

    def __init__(self, low: Decimal, high: Decimal, power: int, start: float, end: float) -> None:
        self._power, self._low, self._high = power, low, high
        self._line = Linear(self._height(low), self._height(high), start, end)

    def _height(self, value: Decimal) -> Decimal:
        above = decades(value) - self._power if value else -math.inf
        return Decimal(max(above, 0) + math.log10(1 + 10 ** -abs(above))).copy_sign(value)

    def __call__(self, value: Decimal) -> float:
        return self._line(self._height(value))

    def ticks(self) -> Ticks:
        step = math.ceil((self._height(self._high) - self._height(self._low)) / _MOST_TICKS)
        powers = range(self._power + step, self._power + step * (_MOST_TICKS + 1), step)
        values = [Decimal(0), *(Decimal(sign).scaleb(power) for power in powers for sign in (1, -1))]
        return [(self(value), number_label(value)) for value in values if self._low <= value <= self._high]


def heights(values: Sequence[Decimal], must_show: Sequence[Decimal], start: float, end: float) -> Linear | SignedLog:
    """Linear, unless that would flatten most of the values or hide one that must be seen."""
    low, high = min(values), max(values)
    if high - low <= max(-low, high) * _decimal(_LEAST_RELATIVE_SPAN):
        padding = max(-low, high) * _decimal(_LEAST_RELATIVE_SPAN) or Decimal(1)
        return Linear(low - padding, high + padding, start, end)
    sizes = sorted(abs(value) for value in values if value)
    least = min([sizes[len(sizes) // 2], *(abs(value) for value in must_show if value)])
    if least >= _LEAST_VISIBLE_SHARE * (high - low):
        return Linear(low, high, start, end)
    power = min(least.adjusted() - 1, max(sizes[0].adjusted(), sizes[-1].adjusted() - _MOST_DECADES))
    return SignedLog(low, high, power, start, end)


class Ruler:
    """A variable's axis. A narrow range is measured from a round number within it, and that is ``origin``."""

    def __init__(self, nodes: Sequence[Fraction], integer: bool, start: float, end: float) -> None:
        low, high = nodes[0], nodes[-1]
        self.origin = shortest(low, high) if high - low < _LEAST_RELATIVE_SPAN * abs(high) else Fraction(0)
        offsets = [_decimal(node - self.origin) for node in nodes]
        line = Linear(offsets[0], offsets[-1], start, end)
        self.places = [line(offset) for offset in offsets]
        self.ticks = line.ticks(least_step=integer)
        if any(len(label) > 6 for _, label in self.ticks):
            self.ticks = line.ticks(4, least_step=integer)
