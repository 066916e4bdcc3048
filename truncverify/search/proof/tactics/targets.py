"""Brings a target to the form that the other tactics want: one irreducible sum, bounded below by zero."""

from __future__ import annotations

from collections.abc import Iterator

from truncverify.algebra.signs import NONNEGATIVE, NONZERO, NULL, POSITIVE, opposite
from truncverify.checker.context import Fact
from truncverify.search.proof.plans import Move, Next, cases, have, have_all
from truncverify.search.proof.position import Position


def is_reduced(position: Position) -> bool:
    _, unsettled = position.context.split(position.term)
    return len(unsettled) == 1 and unsettled[0][0] in (position.term, -position.term)


def turn(position: Position) -> Iterator[Move]:
    if 1 not in position.signs:
        yield Move(0, have(-position.term, opposite(position.signs)), forced=True)


def both_ways(position: Position) -> Iterator[Move]:
    yield Move(2, have(position.term, NONNEGATIVE, then=have(-position.term, NONNEGATIVE)))


def by_factors(position: Position) -> Iterator[Move]:
    """Show each factor's sign, or split on a factor that takes both."""
    context, cloud = position.context, position.cloud
    sign, unsettled = context.split(position.term)
    if position.signs == NULL:
        for base, power in unsettled if not is_reduced(position) else ():
            if power > 0 and cloud.allows(base, NULL):
                yield Move(0, have(base, NULL))
        return
    needed: list[tuple[Fact, Next]] = []
    wanted = POSITIVE if position.strict else NONNEGATIVE
    for base, power in unsettled:
        known = context.signs(base)
        if power % 2 != 1 or position.signs == NONZERO:
            if power > 0 and position.strict and 0 in known:
                side = cloud.sign(base)
                needed.append((Fact(base * side, POSITIVE) if side else Fact(base, NONZERO), None))
            continue
        seen = cloud.signs(base) or known - NULL
        if len(cloud.signs(base)) == 2:
            yield Move(0, cases(base, NONNEGATIVE), forced=len(base) <= 3)
            return
        # Where rounding hides a factor's sign, the other factors tell what it must be.
        others = [cloud.sign(other) for other, own in unsettled if other is not base and own % 2 == 1]
        side = min(seen) if len(seen) == 1 else min(sign) * (-1) ** others.count(-1)
        if not context.shows(Fact(base * side, wanted if power > 0 else NONNEGATIVE)):
            needed.append((Fact(base * side, wanted if power > 0 else NONNEGATIVE), None))
    if needed and needed != [(position.goal.target, None)]:
        yield Move(0, have_all(needed), equivalent=len(needed) == 1)
