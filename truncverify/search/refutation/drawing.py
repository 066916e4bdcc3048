"""The map from uniform numbers to points of a region, as a float program for any device."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_

from truncverify.evaluate.batch.lowering import Scope
from truncverify.evaluate.batch.program import (
    ALWAYS,
    Operand,
    Value,
    as_value,
    at_least,
    bits,
    copysign,
    equal,
    from_bits,
    known,
    recipe,
    rint,
    select,
)
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.region import Range, Region
from truncverify.search.refutation.solving import EQUAL, HIGH, LOW, Bound

SHARED_UNIFORMS, UNIFORMS_PER_VARIABLE = 3, 3

_FAR, _NUDGE, _TINY = 2.0**1000, 2.0**-51, 2.0**-1000
_MOST_ROOTS, _MOST_CONSTANTS, _MOST_NEIGHBOURS = 4, 4, 3
_SIMPLE = (0, 1, 0.5, 2, -1)
# A style below each of these draws an anchor, the inside of the range, anywhere, beside an anchor and beside an end.
_ANCHOR, _INSIDE, _ANYWHERE, _BESIDE_ANCHOR, _BESIDE_END = (share / 11 for share in (2, 6, 7, 9, 10))


def uniform_count(region: Region) -> int:
    return SHARED_UNIFORMS + UNIFORMS_PER_VARIABLE * len(region.ranges)


def draw(region: Region, landmarks: Landmarks, uniforms: Sequence[Value]) -> dict[str, Value]:
    """Each variable's value, from uniform numbers in [0, 1). Small uniforms give simple points."""
    alike, breadth, shared_style, *uniforms = uniforms
    # The scales of one point's variables are drawn together, or a point with many would never be moderate in all.
    octaves = _rough_two_to(1.25 + 8.625 * breadth * breadth * breadth)
    values: dict[str, Value] = {}
    for index, each in enumerate(region.ranges):
        style, position, choice = uniforms[UNIFORMS_PER_VARIABLE * index : UNIFORMS_PER_VARIABLE * (index + 1)]
        # Some points treat all their variables alike, which gives corners and diagonals.
        style = select(alike >= 0.75, shared_style, style)
        dice = style, position, _pick(choice, _anchors(each, landmarks, values)), octaves
        # A guard chooses its branch by the value wished for, so that value is drawn from the unguarded bounds first.
        ends = _ends([bound for bound in each.bounds if each.name not in bound.guard.free], values)
        wish = _within(*ends, *dice)
        if any(each.name in bound.guard.free for bound in each.bounds):
            ends = _ends(each.bounds, values | {each.name: wish})
            wish = select(equal(_clamp(each, wish, *ends), wish), wish, _within(*ends, *dice))
        values[each.name] = _clamp(each, wish, *ends)
    return values


def clamp(region: Region, wishes: Sequence[Value]) -> list[Value]:
    """The values wished for, each moved into its range."""
    values: dict[str, Value] = {}
    for each, wish in zip(region.ranges, wishes, strict=True):
        values[each.name] = _clamp(each, wish, *_ends(each.bounds, values | {each.name: wish}))
    return list(values.values())


def _anchors(each: Range, landmarks: Landmarks, earlier: Mapping[str, Value]) -> list[Operand]:
    roots = [root for root in landmarks.roots[each.name] if root.free <= earlier.keys()]
    branches = [bound.value for bound in each.bounds if each.name in bound.guard.free and not bound.value.free]
    marks = dict.fromkeys([*roots[:_MOST_ROOTS], *landmarks.constants[:_MOST_CONSTANTS], *branches[:_MOST_ROOTS]])
    neighbours = list(earlier.values())[-_MOST_NEIGHBOURS:]
    values = [*map(Scope(earlier).value, marks), *(-value for value in neighbours[-1:]), *neighbours]
    plain = (value if (constant := known(value)) is None else constant for value in values)
    return [*dict.fromkeys([*_SIMPLE, *plain]), *neighbours[-1:] * 2]


def _pick(uniform: Value, options: Sequence[Operand], start: int = 0, count: int = 0) -> Operand:
    """One of the options, each with the same chance."""
    count, half = count or len(options), len(options) // 2
    if not half:
        return options[0]
    below, above = _pick(uniform, options[:half], start, count), _pick(uniform, options[half:], start + half, count)
    return below if below is above else select(uniform < (start + half) / count, below, above)


def _rough_two_to(x: Value) -> Value:
    """2**x at whole x from -1022 to 1023, and straight in between. It is 0 at -1023."""
    # The sum holds the biased exponent and the fraction side by side, twelve bits below their place in a float.
    return from_bits(bits("shl", bits("to_bits", x + (4096.0 + 1023)), 12))


def _size_or_one(value: Value) -> Value:
    return select(abs(value) > _TINY, abs(value), 1)


def _lesser(x: Value, y: Value) -> Value:
    return select(y < x, y, x)


def _wish(low: Value | None, high: Value | None, style: Value, position: Value, anchor: Value, octaves: Value) -> Value:
    side = position - 0.5
    exponent = octaves * (4 * select(side < 0, position, side) - 1)
    size, small = _rough_two_to(exponent), _rough_two_to(at_least(-3 * abs(exponent), -1023))
    anywhere = copysign(size, side)
    beside_anchor = anchor + copysign(small, side) * _size_or_one(anchor)
    if low is not None and high is not None:
        width = high - low
        at_end = select(((side >= 0) & (high < _FAR)) | ((side < 0) & (low <= -_FAR)), high, low)
        inward = select(at_end > low, -1, 1)
        inside = select(width < _FAR / 2, low + width * position, at_end + inward * size)
        beside_end = at_end + inward * small * _lesser(width, _size_or_one(at_end))
    elif low is not None:
        inside, at_end, beside_end = low + size, low, low + small * _size_or_one(low)
    elif high is not None:
        inside, at_end, beside_end = high - size, high, high - small * _size_or_one(high)
    else:
        inside, at_end, beside_end = 8 * side, anywhere, anywhere
    near = select(style < _ANCHOR, anchor, select(style < _INSIDE, inside, anywhere))
    edge = select(style < _BESIDE_ANCHOR, beside_anchor, select(style < _BESIDE_END, beside_end, at_end))
    wish = select(style < _ANYWHERE, near, edge)
    fits = [*([] if low is None else [wish >= low]), *([] if high is None else [wish <= high])]
    return select(reduce(and_, fits, ALWAYS), wish, inside)


# As recipes, these are compiled once for all claims.
@recipe
def _between(low: Value, high: Value, style: Value, position: Value, anchor: Value, octaves: Value) -> Value:
    return _wish(low, high, style, position, anchor, octaves)


@recipe
def _above(low: Value, style: Value, position: Value, anchor: Value, octaves: Value) -> Value:
    return _wish(low, None, style, position, anchor, octaves)


@recipe
def _below(high: Value, style: Value, position: Value, anchor: Value, octaves: Value) -> Value:
    return _wish(None, high, style, position, anchor, octaves)


@recipe
def _unbounded(style: Value, position: Value, anchor: Value, octaves: Value) -> Value:
    return _wish(None, None, style, position, anchor, octaves)


def _within(low: Value | None, high: Value | None, *dice: Operand) -> Value:
    if low is None:
        return _unbounded(*dice) if high is None else _below(high, *dice)
    return _above(low, *dice) if high is None else _between(low, high, *dice)


def _ends(bounds: Sequence[Bound], values: Mapping[str, Value]) -> tuple[Value | None, Value | None]:
    scope = Scope(values)

    def place(bound: Bound, side: int) -> Value:
        value = scope.value(bound.value)
        if bound.strict and (constant := known(value)) is not None:
            value = as_value(constant - side * max(abs(constant) * _NUDGE, _TINY))
        elif bound.strict:
            value = value + -side * at_least(abs(value) * _NUDGE, _TINY)
        return select(scope.truth(bound.guard).holds, value, side * _FAR)

    def end(side: int) -> Value | None:
        parts = [place(bound, side) for bound in bounds if bound.side in (side, EQUAL)]
        return reduce(lambda value, limit: _held(value, limit, side), parts) if parts else None

    return end(LOW), end(HIGH)


def _held(value: Value, end: Value, side: int) -> Value:
    return select(end > value if side == LOW else end < value, end, value)


def _clamp(each: Range, wish: Value, low: Value | None, high: Value | None) -> Value:
    value = rint(wish) if each.integer else wish
    for side, end in ((LOW, low), (HIGH, high)):
        if end is not None:
            if each.integer:
                whole = rint(end)
                end = select(whole < end if side == LOW else whole > end, whole - side, whole)
            value = _held(value, end, side)
    return value
