"""A few hundred points in float64, straight from the graph. It takes a tenth of the time of setting up a sweep."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from random import Random
from typing import Any, NamedTuple

import numpy as np

from truncverify.expression.definitions import definition
from truncverify.expression.derivative import expand_derivative
from truncverify.expression.graph import ARITHMETIC, TRUE, Expr
from truncverify.search.refutation.margins import without_not
from truncverify.search.refutation.region import Range, Region
from truncverify.search.refutation.short_numbers import SIMPLE
from truncverify.search.refutation.solving import EQUAL, HIGH, LOW

# The points come in kinds, the most readable first.
_EACH, _KINDS = 96, ("simple", "corner", "inside", "inside", "beside", "extreme")
_ROUNDING = 1e-13
# A strict comparison is looked at for ties only at points that floats hold nearly exactly.
_TIE = np.repeat([0 if kind in ("simple", "corner") else _ROUNDING for kind in _KINDS], _EACH)


def _compared(holds: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """1, 0, or NaN where a side has no value. ``holds`` takes the margin and the size of the sides."""
    return lambda left, right: holds(gap := right - left, abs(left) + abs(right)) + 0 * gap


_erfc = np.frompyfunc(math.erfc, 1, 1)
_CONSTANTS = {"pi": math.pi, "true": 1, "false": 0, "undefined": math.nan}
_NAMED = ("exp", "log", "log2", "log1p", "expm1", "sqrt", "abs", "pow", "sin", "cos", "atan", "sinh", "tanh", "asinh")
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    **{name: getattr(np, name) for name in _NAMED},
    "min": np.minimum,
    "max": np.maximum,
    "normal_cdf": lambda x: np.asarray(_erfc(x / -math.sqrt(2)), float) / 2,
    "lt": _compared(lambda gap, size: gap > -_TIE * size),
    "le": _compared(lambda gap, size: gap >= -_ROUNDING * size),
    "eq": _compared(lambda gap, size: abs(gap) <= _ROUNDING * size),
    "ne": _compared(lambda gap, _: gap != 0),
    "is_integer": lambda x: (x == np.rint(x)) + 0 * x,
    "defined": lambda x: 1 + 0 * x,
    "not": lambda a: 1 - a,
    "and": lambda a, b: np.where(a == 1, b, a),
    "or": lambda a, b: np.where(a == 0, b, a),
    "if": lambda test, a, b: np.where(test == 1, a, b) + 0 * test,
}


class Unseen(Exception):
    """The claim has an integral or a function that only a sweep evaluates."""


class _Dice(NamedTuple):
    """For one variable, at each point."""

    share: Any
    """Of a range with two ends."""
    size: Any
    """The distance from a range's only end, or from 0 on the side ``sign``."""
    sign: Any
    anchor: Any
    """A number to take instead if it is in range, or NaN."""
    ratio: Any
    """To the variable before, likewise."""


def _throw(kind: str, place: int, random: Random) -> tuple[float, ...]:
    share, size, anchor, ratio = random.random(), 10 ** random.uniform(-2, 2), math.nan, math.nan
    if kind == "simple":
        share, anchor = random.choice([0, 0.25, 0.5, 0.75, 1]), float(random.choice(SIMPLE[: place + 3]))
    elif kind == "corner":
        share, size = random.choice([0, 1]), random.choice([0, 0, 1, 10])
    elif kind == "beside":
        offset = random.choice([1, -1]) * 10.0 ** -random.randint(1, 4)
        share, anchor = abs(offset) if offset > 0 else 1 + offset, float(random.choice(SIMPLE[:5])) + offset
        ratio = random.choice([1 + offset, math.nan, math.nan])
    elif kind == "extreme":
        small = 10.0 ** -round(2 * 30 ** random.random())
        share, size = random.choice([share, small, 1 - small]), random.choice([size, small, 1 / small, 1 / small])
    return share, size, random.choice([1, -1]), anchor, ratio


@cache
def _dice(index: int) -> _Dice:
    """Later variables have the first one's throws, shuffled within each kind."""
    random = Random(index)
    if not index:
        return _Dice(*np.array([_throw(kind, place, random) for kind in _KINDS for place in range(_EACH)]).T.copy())
    order = np.add.outer(_EACH * np.arange(len(_KINDS)), random.sample(range(_EACH), _EACH)).ravel()
    return _Dice(*(row[order] for row in _dice(0)))


class _Points:
    def __init__(self, region: Region) -> None:
        self.columns: dict[str, Any] = {}
        self._values: dict[Expr, Any] = {}
        earlier = math.nan
        for index, each in enumerate(region.ranges):
            self.columns[each.name] = earlier = self._drawn(each, _dice(index), earlier)

    def _drawn(self, each: Range, dice: _Dice, earlier: Any) -> Any:
        lows, highs = (
            [self.value(bound.value) for bound in each.bounds if bound.side in (side, EQUAL) and bound.guard is TRUE]
            for side in (LOW, HIGH)
        )
        low, high = reduce(np.maximum, lows, -math.inf), reduce(np.minimum, highs, math.inf)
        if lows and highs:
            value = low * (1 - dice.share) + high * dice.share
        else:
            value = low + dice.size if lows else high - dice.size if highs else dice.sign * dice.size
        for other in (dice.anchor, dice.ratio * earlier):
            value = np.where((low < other) & (other < high), other, value)
        return np.rint(value) if each.integer else value

    def value(self, expr: Expr) -> Any:
        if expr not in self._values:
            self._values[expr] = self._computed(expr)
        return self._values[expr]

    def _computed(self, expr: Expr) -> Any:
        if expr.op in _OPERATIONS:
            return _OPERATIONS[expr.op](*map(self.value, expr.args))
        if expr.op == "variable":
            return self.columns[expr.value]
        if expr.op == "number" or expr.op in _CONSTANTS:
            return np.float64(_CONSTANTS.get(expr.op, expr.value))
        if (unfolded := expand_derivative(expr) if expr.op == "diff" else definition(expr)) is None:
            raise Unseen
        return self.value(unfolded)


@np.errstate(all="ignore")
def suspects(region: Region, most: int) -> list[dict[str, Fraction]]:
    """The first points at which the claim seems to fail or to have no value. Raises Unseen if it cannot look."""
    try:
        points = _Points(region)
        holds = points.value(without_not(region.problem.statement))
        failing = (holds == 0) | (np.isnan(holds) & (_TIE == 0))
        for condition in region.conditions if failing.any() else ():
            failing &= points.value(condition) == 1
    except (OverflowError, RecursionError):
        raise Unseen from None
    places = np.flatnonzero(failing & np.isfinite(sum(points.columns.values())))[:most]
    return [{name: Fraction(f"{column[at]:.15g}") for name, column in points.columns.items()} for at in places]
