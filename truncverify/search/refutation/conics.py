"""Rational points on a quadric, such as a circle, where solving for one variable would bring in a square root."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import islice, product

from flint import fmpq

from truncverify.evaluate.precise import Evaluator, Undefined, Unknown
from truncverify.expression.graph import Expr, number
from truncverify.search.refutation.region import Region
from truncverify.search.refutation.short_numbers import as_fraction

_GRID = [Fraction(text) for text in ["0", "1", "-1", "2", "1/2", "3", "-2", "4", "5", "1/3", "3/2", "1/4", "2/3", "10"]]
_GRID_POINTS = 3000
_DENOMINATORS = (1, 2, 3, 5, 8, 13, 30, 100, 10**3, 10**4, 10**6, 10**9, 10**16, 10**30)


def _exactly(expr: Expr, values: Mapping[str, Fraction]) -> Fraction | None:
    try:
        value = Evaluator({name: number(value) for name, value in values.items()}, 64).value(expr)
    except (Undefined, Unknown):
        return None
    return as_fraction(value) if isinstance(value, fmpq) else None


@lru_cache(maxsize=16)
def _rational_zero(gap: Expr) -> dict[str, Fraction] | None:
    names = sorted(gap.free)
    # Points with small parts come first, however many variables there are.
    grids = (product(_GRID[:size], repeat=len(names)) for size in (2, 5, len(_GRID)))
    points = (dict(zip(names, values, strict=True)) for grid in grids for values in grid)
    zeros = (point for point in islice(points, _GRID_POINTS) if _exactly(gap, point) == 0)
    # The origin is the tip of a cone, from which no chord leads anywhere.
    return next((point for point in zeros if any(point.values())), None)


def rational_neighbours(
    region: Region, values: Mapping[str, Fraction], least: int = 1
) -> Iterator[dict[str, Fraction]]:
    """Ever closer candidates: a chord with a rational slope from one rational point of a quadric ends in another.

    The first slope may have a denominator of about ``least``.
    """
    for equation in region.conditions:
        gap = equation.args[0] - equation.args[1] if equation.op == "eq" else None
        if gap is None or len(gap.free) < 2 or (base := _rational_zero(gap)) is None:
            continue
        longest = max(abs(values[name] - base[name]) for name in base) or 1
        for most in dict.fromkeys(max(most, least) for most in _DENOMINATORS):
            slope = {name: ((values[name] - base[name]) / longest).limit_denominator(most) for name in base}
            ahead, behind = (_exactly(gap, {name: base[name] + s * slope[name] for name in base}) for s in (1, -1))
            if ahead is not None and behind is not None and ahead + behind:
                length = (behind - ahead) / (ahead + behind)
                yield {**values, **{name: base[name] + length * slope[name] for name in base}}
