"""The circular functions and their inverses."""

from __future__ import annotations

import math
from fractions import Fraction

from flint import arb

from truncverify.evaluate.batch.program import Value, copysign, equal, muladd, native_recipe, recipe, rint, select, sqrt
from truncverify.evaluate.batch.recipes.polynomials import fit, polynomial, split

_HALF_PI = Fraction("1.570796326794896619231321691639751442098584699687552910487472296")
_LARGEST_REDUCED = 1e6
"""Up to here the count of quarter turns has 20 bits, so its products with 33-bit parts of pi/2 are exact."""


def _sine_remainder(square: arb) -> arb:
    return (square.sqrt().sinc() - 1) / square


def _cosine_remainder(square: arb) -> arb:
    return (square.sqrt().cos() - 1) / square


def _sine_after(turns: Value, r: Value) -> Value:
    """sin(turns*pi/2 + r) for whole turns and |r| <= pi/4."""
    square = r * r
    sine = muladd(r * square, polynomial(square, fit(_sine_remainder, 0, 0.617, 6)), r)
    cosine = muladd(square, polynomial(square, fit(_cosine_remainder, 0, 0.617, 6)), 1)
    quadrant = turns - 4 * rint(turns / 4 - 0.375)
    value = select(equal(abs(quadrant - 2), 1), cosine, sine)
    return select(quadrant >= 2, -value, value)


def _quarter_turns(x: Value) -> tuple[Value, Value]:
    turns = rint(x * (2 / math.pi))
    for part in split(_HALF_PI, 33, 33, 33):
        x = muladd(turns, -part, x)
    return turns, x


# Reducing a huge argument takes a thousand bits of pi and does not vectorise. The C library has them.
@recipe
def _huge_sin(x: Value) -> Value:
    return Value("library", x, detail="sin")


@recipe
def _huge_cos(x: Value) -> Value:
    return Value("library", x, detail="cos")


@native_recipe
def sin(x: Value) -> Value:
    huge = abs(x) > _LARGEST_REDUCED
    return select(huge, _huge_sin(select(huge, x, 0), where=huge), _sine_after(*_quarter_turns(x)))


@native_recipe
def cos(x: Value) -> Value:
    huge = abs(x) > _LARGEST_REDUCED
    turns, r = _quarter_turns(x)
    return select(huge, _huge_cos(select(huge, x, 0), where=huge), _sine_after(turns + 1, r))


@native_recipe
def tan(x: Value) -> Value:
    return sin(x) / cos(x)


def sin_pi(x: Value, quarter_turns: int = 0) -> Value:
    """sin(pi*x + quarter_turns*pi/2), with exact zeros."""
    fraction = x - 2 * rint(x / 2)
    turns = rint(2 * fraction)
    return _sine_after(turns + quarter_turns, math.pi * (fraction - turns / 2))


def _atan_remainder(square: arb) -> arb:
    z = square.sqrt()
    return (z.atan() / z - 1) / square


@native_recipe
def atan(x: Value) -> Value:
    size = abs(x)
    large, small = size > math.tan(3 * math.pi / 8), size < math.tan(math.pi / 8)
    z = select(large, -1, select(small, size, size - 1)) / select(large, size, select(small, 1, size + 1))
    share, square = select(large, 1, select(small, 0, 0.5)), z * z
    high, low = split(_HALF_PI, 53)
    rest = muladd(z * square, polynomial(square, fit(_atan_remainder, 0, 0.1716, 11)), share * low)
    return copysign(muladd(share, high, z + rest), x)


@native_recipe
def asin(x: Value) -> Value:
    return atan(x / sqrt((1 - x) * (1 + x)))


@native_recipe
def acos(x: Value) -> Value:
    return 2 * atan(sqrt((1 - x) / (1 + x)))
