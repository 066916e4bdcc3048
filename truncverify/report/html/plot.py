"""Lays out the log-log plots of a rate and its controls. The template draws them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from truncverify.solvers.findings import Finding, Point, Rate

_MOST_TICKS = 6
_MARGIN = 0.06
_LEAST_DECADES = 0.7
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Frame(NamedTuple):
    width: int = 300
    height: int = 220
    left: int = 44
    right: int = 292
    top: int = 20
    bottom: int = 186


@dataclass(frozen=True)
class Plot:
    x: str
    y: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    marks: list[Point]
    """In the frame's coordinates."""
    frame: Frame


class _Axis:
    def __init__(self, values: Sequence[float], start: int, end: int) -> None:
        low, high = math.log10(min(values)), math.log10(max(values))
        padding = max(_MARGIN * (high - low), (_LEAST_DECADES - (high - low)) / 2)
        self._low, self._high, self._start, self._end = low - padding, high + padding, start, end

    def __call__(self, value: float) -> float:
        return self._place(math.log10(value))

    def _place(self, power: float) -> float:
        return round(self._start + (self._end - self._start) * (power - self._low) / (self._high - self._low), 1)

    def ticks(self) -> list[tuple[float, str]]:
        span = self._high - self._low
        digits = (1, 2, 5) if span < 1.7 else (1, 3) if span < 2.7 else (1,)
        powers = range(math.floor(self._low), math.ceil(self._high) + 1)
        wanted = [(digit, power) for power in powers if power % math.ceil(span / _MOST_TICKS) == 0 for digit in digits]
        return [
            (self._place(exact), _label(digit, power))
            for digit, power in wanted
            if self._low <= (exact := power + math.log10(digit)) <= self._high
        ]


def _label(digit: int, power: int) -> str:
    if -3 <= power <= 3:
        return f"{digit * 10.0**power:g}"
    return f"{digit}×" * (digit > 1) + "10" + str(power).translate(_SUPERSCRIPTS)


def plots(findings: Sequence[Finding]) -> list[Plot | None]:
    """The rates share their axes, so that equal slopes look equal. A condition has no plot."""
    points = [point for finding in findings if isinstance(finding, Rate) for point in finding.points]
    if not points:
        return [None] * len(findings)
    frame = Frame()
    across = _Axis([point.size for point in points], frame.left, frame.right)
    up = _Axis([height for point in points for height in _heights(point)], frame.bottom, frame.top)

    def plot(rate: Rate) -> Plot:
        marks = [Point(across(point.size), *map(up, _heights(point))) for point in rate.points]
        return Plot(rate.x, rate.y, across.ticks(), up.ticks(), marks, frame)

    return [plot(finding) if isinstance(finding, Rate) else None for finding in findings]


def _heights(point: Point) -> tuple[float, ...]:
    return point.value, point.lower, point.upper, point.predicted
