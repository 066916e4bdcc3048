"""Minimises a function of one variable, with steps and values of any size."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx

from truncverify.search.refutation.short_numbers import as_ball, as_fraction

INFINITE = arb.pos_inf()
_MOST_EXPANSIONS, _MOST_REFINEMENTS = 14, 70
_NEGLIGIBLE_GAIN = 2**-12
_NARROWEST = Fraction(1, 2**150)


class _Sample(NamedTuple):
    at: Fraction
    value: arb


def _short(step: arb | Fraction) -> Fraction:
    """Steps are rounded so that points stay short however many are added up."""
    with ctx.workprec(48):
        return as_fraction(as_ball(step) if isinstance(step, Fraction) else +step)


def minimise(function: Callable[[Fraction], arb], start: arb, step: Fraction) -> Fraction:
    """The place of a local minimum, going downhill from 0, where the value is ``start``. Values are exact balls."""

    def sample(at: Fraction) -> _Sample:
        return _Sample(at, function(at))

    best, ahead = _Sample(Fraction(0), start), sample(step)
    behind = best if ahead.value < start else sample(-step)
    if behind.value < start:
        behind, ahead = best, behind
    for expansion in range(_MOST_EXPANSIONS):
        if not ahead.value < best.value:
            break
        behind, best = best, ahead
        ahead = sample(best.at + (2 + expansion // 2) * (best.at - behind.at))
    if ahead.value < best.value:
        return ahead.at
    if ahead.value == best.value or behind.value == best.value:
        # Level ground, as beyond a bound, says nothing of where to look.
        return best.at
    low, high = sorted((behind, ahead), key=lambda each: each.at)
    return _refine(sample, low, best, high)


def _refine(sample: Callable[[Fraction], _Sample], low: _Sample, best: _Sample, high: _Sample) -> Fraction:
    """Brent's method: parabolas through the three best samples, and golden sections when those do not gain."""
    second, third = (low, high) if low.value < high.value else (high, low)
    last = before_last = high.at - low.at
    narrowest = last * _NARROWEST
    for _ in range(_MOST_REFINEMENTS):
        step, gain = _vertex(best, second, third)
        if step is not None and gain < _NEGLIGIBLE_GAIN * abs(best.value):
            break
        if not step or abs(step) > abs(before_last) / 2 or not low.at < best.at + step < high.at:
            before_last = max(low.at - best.at, high.at - best.at, key=abs)
            last = step = _short(before_last * Fraction(3, 8))
        else:
            before_last, last = last, step
        new = sample(best.at + step)
        if new.value < best.value:
            low, high = (best, high) if step > 0 else (low, best)
            best, second, third = new, best, second
        else:
            low, high = (low, new) if step > 0 else (new, high)
            if new.value <= second.value:
                second, third = new, second
            elif new.value <= third.value:
                third = new
        if abs(step) < narrowest or best.value.is_zero() or new.value == second.value == third.value == best.value:
            break
    return best.at


def _vertex(best: _Sample, second: _Sample, third: _Sample) -> tuple[Fraction | None, arb]:
    """The step from ``best`` to the bottom of the parabola through three samples, and how much lower that is."""
    with ctx.workprec(192):
        near, far = as_ball(second.at - best.at), as_ball(third.at - best.at)
        near_slope, far_slope = (second.value - best.value) / near, (third.value - best.value) / far
        curvature = (far_slope - near_slope) / (far - near)
        step = (near - near_slope / curvature) / 2
        if not curvature > 0 or not abs(step) < 4 * (abs(near) + abs(far)):
            return None, INFINITE
        # A wide parabola may have its vertex at ``best`` by chance, so its own depth counts as possible gain.
        gain = curvature * (step * step + abs(near * far) / 64)
        return (_short(step) if abs(step) > abs(near) / 2**100 else None), gain
