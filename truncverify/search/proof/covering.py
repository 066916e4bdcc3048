"""Grows a tree of boxes, depth first, until each is closed or one is too small."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from math import inf, isfinite

from flint import arb, fmpq

from truncverify.algebra.interval import Interval, exact_rational
from truncverify.checker.goal import Rejected
from truncverify.checker.rules.boxes import Box

_DEEPEST_PER_VARIABLE = 36


class Covering:
    """One subdivision, carried on in instalments. A subclass knows the steps that close or shrink a box."""

    def __init__(self, first: Box, names: list[str], coupled: bool) -> None:
        self.names, self._coupled = names, coupled
        self.steps: list[str] = []
        self.waiting = [(first, 0)]
        self.stuck: Box | None = None

    def look(self, box: Box) -> tuple[str | None, Mapping[str, arb]]:
        """A step that closes the box, or else whichever slopes are known on it."""
        raise NotImplementedError

    def extend(self, most: int) -> bool:
        """Go on to this many steps in all. Whether the cover is whole."""
        while self.waiting and len(self.steps) < most and self.stuck is None:
            box, depth = self.waiting[-1]
            step, rates = self.look(box)
            step, parts = (step, []) if step else self._divided(box, rates)
            if step is None or depth > _DEEPEST_PER_VARIABLE * len(self.names):
                self.stuck = box
            else:
                self.steps.append(step)
                self.waiting[-1:] = [(part, depth + 1) for part in reversed(parts)]
        return not self.waiting

    @property
    def stubborn_points(self) -> list[dict[str, float]]:
        return [{name: float(_cut(side)) for name, side in self.stuck.sides.items()}] if self.stuck else []

    def _divided(self, box: Box, rates: Mapping[str, arb]) -> tuple[str | None, list[Box]]:
        sides = {name: box.sides[name] for name in self.names if box.sides[name].low < box.sides[name].high}
        widths = {name: float(side.high - side.low) for name, side in sides.items()}
        # A face may leave the region that the facts allow, and slopes say nothing of where its edge lies.
        if rates and not (self._coupled and box.use_facts):
            for name in (name for name in sides if rates[name] >= 0 or rates[name] <= 0):
                with suppress(Rejected):
                    return f"face {name}", [box.face(name, rates[name])]
            changes = {name: width * float(rates[name].abs_upper()) for name, width in widths.items()}
            widths = changes if all(map(isfinite, changes.values())) else widths
        with suppress(Rejected, ValueError):
            name = max(sides, key=lambda name: _urgency(sides[name], widths[name]))
            return f"split {name} {(cut := _cut(sides[name]))}", box.halves(name, cut)
        return None, []


def _urgency(side: Interval, width: float) -> float:
    """Sides with no end come first, until they are far out."""
    nearest = min(abs(float(end)) for end in side[:2])
    return width if side.bounded else 8 / (1 + nearest * (side.low >= 0 or side.high <= 0)) if nearest < inf else inf


def _cut(side: Interval) -> fmpq:
    """Near the middle, or one step further out on a side with no end."""
    if not side.bounded:
        if side.low >= 0:
            return 2 * exact_rational(side.low).floor() + fmpq(1)
        return 2 * exact_rational(side.high).ceil() - fmpq(1) if side.high <= 0 else fmpq(0)
    low, high = map(exact_rational, side[:2])
    if low >= high:
        return low
    unit = fmpq(2) ** ((high - low).p.bit_length() - (high - low).q.bit_length() - 4)
    return unit * ((low + high + unit) / 2 / unit).floor()
