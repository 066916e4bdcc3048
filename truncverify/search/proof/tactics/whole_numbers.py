"""Uses the gaps between whole numbers."""

from __future__ import annotations

from collections.abc import Iterator

from truncverify.algebra.interval import exact_rational
from truncverify.algebra.signs import NONNEGATIVE, POSITIVE
from truncverify.algebra.terms import symbol
from truncverify.checker.context import Fact
from truncverify.checker.goal import is_whole
from truncverify.search.proof.plans import Move, plan
from truncverify.search.proof.position import Position

_FEW_VALUES = 4


def round_bounds(position: Position) -> Iterator[Move]:
    """Round the bounds of whole numbers, and take the values of an integer one by one if it has few."""
    integers = position.goal.integers
    gaps = [term for term, signs in position.inequalities if signs == POSITIVE and is_whole(term, integers)]
    for term in gaps:
        if not position.context.shows(Fact(term - 1, NONNEGATIVE)):
            yield Move(0, plan("whole", term=term), forced=True)
            return
    # A variable that only its own bounds mention matters if there may be no whole number between them.
    facts = (term for term in position.context.facts if len(term.free) > 1 or not position.cloud.points.count)
    for name in sorted(integers & position.term.free.union(*(term.free for term in facts))):
        low, high, low_open, high_open = position.context.ranges.of(symbol(name))
        for end, side, is_open in ((low, 1, low_open), (high, -1, high_open)):
            is_few = side > 0 and 0 < high - low <= _FEW_VALUES
            if abs(end) < 1e9 and (is_open or not end.is_integer() or is_few):
                last_outside = int((exact_rational(end) * side).floor())
                yield Move(0, plan("whole", term=symbol(name) * side - last_outside), forced=True)
                return


def single_out(position: Position) -> Iterator[Move]:
    """Treat the least value of an integer, or the two sides of 0, on their own."""
    for name in sorted(position.goal.integers & position.term.free):
        low, high = position.context.ranges.of(symbol(name))[:2]
        if low < 0 < high:
            yield Move(1, plan("whole", term=symbol(name)))
        elif (near := low if low >= 0 else high).is_integer() and abs(near) < 1e6:
            away = (symbol(name) - exact_rational(near)) * (1 if low >= 0 else -1)
            yield Move(1 if high - low < 40 else 3, plan("whole", term=away))
