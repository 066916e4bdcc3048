"""The map from uniform numbers to points of a region, as expression graphs for float64 on any device."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce

from truncverify.expression.graph import ONE, TRUE, ZERO, Expr, apply, number, substitute, variable
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.region import Range, Region
from truncverify.search.refutation.solving import EQUAL, HIGH, LOW, Bound

SHARED_UNIFORMS, UNIFORMS_PER_VARIABLE = 2, 3

_FAR = number(2**1000)
_NUDGE, _TINY = number(Fraction(1, 2**51)), number(Fraction(1, 2**1000))
# Adding this to a float and taking it away again leaves the nearest integer.
_ROUNDER = number(3 * 2**51)
_MOST_ROOTS, _MOST_CONSTANTS, _MOST_NEIGHBOURS = 4, 4, 3


def uniform_names(region: Region) -> list[str]:
    """The inputs of ``draw``. No user can type such a name."""
    return [f"u'{index}" for index in range(SHARED_UNIFORMS + UNIFORMS_PER_VARIABLE * len(region.ranges))]


def draw(region: Region, landmarks: Landmarks) -> dict[str, Expr]:
    """Each variable's value, in terms of uniform numbers in [0, 1). Small uniforms give simple points."""
    breadth, unison, *uniforms = map(variable, uniform_names(region))
    # The scales of one point's variables are drawn together, or a point with many would never be moderate in all.
    spread = apply("exp", Fraction(1, 2) + 6 * breadth * breadth * breadth)
    values: dict[str, Expr] = {}
    for index, each in enumerate(region.ranges):
        own, position, choice = uniforms[UNIFORMS_PER_VARIABLE * index : UNIFORMS_PER_VARIABLE * (index + 1)]
        # Some points treat all their variables alike, which gives corners and diagonals.
        style = apply("if", unison > Fraction(3, 4), 4 * unison - 3, own)
        anchor = _pick(choice, _anchors(each, landmarks, values))
        values[each.name] = _draw_one(each, values, style, position, anchor, spread)
    return values


def clamp(region: Region) -> dict[str, Expr]:
    """Each variable's value, moved into its range, in terms of the values wished for."""
    values: dict[str, Expr] = {}
    for each in region.ranges:
        wish = variable(each.name)
        values[each.name] = _clamp(each, wish, *_ends(each.bounds, values | {each.name: wish}))
    return values


def _anchors(each: Range, landmarks: Landmarks, earlier: Mapping[str, Expr]) -> list[Expr]:
    roots = [substitute(root, earlier) for root in landmarks.roots[each.name] if root.free <= earlier.keys()]
    neighbours = list(earlier.values())[-_MOST_NEIGHBOURS:]
    simple = [ZERO, ONE, number(Fraction(1, 2)), number(2), -ONE]
    others = [*roots[:_MOST_ROOTS], *landmarks.constants[:_MOST_CONSTANTS], *(-value for value in neighbours[-1:])]
    branches = [bound.value for bound in each.bounds if each.name in bound.guard.free and not bound.value.free]
    return [*dict.fromkeys([*simple, *others, *branches[:_MOST_ROOTS], *neighbours]), *neighbours[-1:] * 2]


def _pick(uniform: Expr, options: Sequence[Expr], start: int = 0, count: int = 0) -> Expr:
    """One of the options, each with the same chance."""
    count, half = count or len(options), len(options) // 2
    if not half:
        return options[0]
    below, above = _pick(uniform, options[:half], start, count), _pick(uniform, options[half:], start + half, count)
    return below if below is above else apply("if", uniform < Fraction(start + half, count), below, above)


def _draw_one(
    each: Range, earlier: Mapping[str, Expr], style: Expr, position: Expr, anchor: Expr, spread: Expr
) -> Expr:
    rising = position >= Fraction(1, 2)
    fraction = apply("if", rising, 2 * position - 1, 2 * position)
    size = apply("exp", spread * (2 * fraction - 1))
    small = apply("min", size, 1 / size)
    small = small * small * small
    anywhere = apply("if", rising, size, -size)
    beside_anchor = anchor + apply("if", rising, small, -small) * _size_or_one(anchor)

    def within(low: Expr | None, high: Expr | None) -> Expr:
        if low is None and high is None:
            inside, at_end, beside_end = 8 * position - 4, anywhere, anywhere
        elif low is None or high is None:
            at_end, sign = (low, ONE) if low is not None else (high, -ONE)  # type: ignore[assignment]
            inside = at_end + sign * size
            beside_end = at_end + sign * small * _size_or_one(at_end)
        else:
            width = high - low
            at_end = apply("if", rising, apply("if", high < _FAR, high, low), apply("if", low > -_FAR, low, high))
            inward = apply("if", at_end > low, -ONE, ONE)
            inside = apply("if", width < _FAR / 2, low + width * position, at_end + inward * size)
            beside_end = at_end + inward * small * apply("min", width, _size_or_one(at_end))
        wish = _pick(style, [anchor, anchor, *[inside] * 4, anywhere, beside_anchor, beside_anchor, beside_end, at_end])
        fits = [*([] if low is None else [wish >= low]), *([] if high is None else [wish <= high])]
        return apply("if", reduce(partial(apply, "and"), fits, TRUE), wish, inside)

    # A guard chooses its branch by the value wished for, so that value is drawn from the unguarded bounds first.
    ends = _ends([bound for bound in each.bounds if each.name not in bound.guard.free], earlier)
    wish = within(*ends)
    if any(each.name in bound.guard.free for bound in each.bounds):
        ends = _ends(each.bounds, {**earlier, each.name: wish})
        wish = apply("if", apply("eq", _clamp(each, wish, *ends), wish), wish, within(*ends))
    return _clamp(each, wish, *ends)


def _size_or_one(value: Expr) -> Expr:
    return apply("if", apply("abs", value) > _TINY, apply("abs", value), ONE)


def _ends(bounds: Sequence[Bound], values: Mapping[str, Expr]) -> tuple[Expr | None, Expr | None]:
    def end(side: int) -> Expr | None:
        parts = []
        for bound in bounds:
            if bound.side in (side, EQUAL):
                value = substitute(bound.value, values)
                if bound.strict:
                    value = value - side * apply("max", apply("abs", value) * _NUDGE, _TINY)
                parts.append(apply("if", substitute(bound.guard, values), value, side * _FAR))
        return reduce(partial(apply, "max" if side == LOW else "min"), parts) if parts else None

    return end(LOW), end(HIGH)


def _nearest_integer(value: Expr) -> Expr:
    return apply("if", apply("abs", value) < 2**51, (value + _ROUNDER) - _ROUNDER, value)


def _clamp(each: Range, wish: Expr, low: Expr | None, high: Expr | None) -> Expr:
    value = _nearest_integer(wish) if each.integer else wish
    for side, end in ((LOW, low), (HIGH, high)):
        if end is not None:
            if each.integer:
                whole = _nearest_integer(end)
                end = apply("if", whole < end if side == LOW else whole > end, whole - side, whole)
            value = apply("max" if side == LOW else "min", value, end)
    return value
