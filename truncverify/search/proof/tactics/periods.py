"""Cuts an unbounded range down to one period."""

from __future__ import annotations

from collections.abc import Iterator

from truncverify.algebra.terms import PI, ZERO, symbol
from truncverify.checker.goal import is_whole
from truncverify.checker.rules.calculus import repeats
from truncverify.search.proof.plans import Move, plan
from truncverify.search.proof.position import Position, over

_MULTIPLES = (1, 2, 3, 4, 5, 6, 10, 12)


def one_period(position: Position) -> Iterator[Move]:
    waves = [each.args[0] for each in position.term.all_atoms if each.kind in ("sin", "cos")]
    for name in position.variables if waves else ():
        values = position.context.ranges.of(symbol(name))
        rates = dict.fromkeys(wave.coefficients(symbol(name).atoms[0]).get(1, ZERO) for wave in waves)
        periods = (over(2 * PI * count, rate) for count in _MULTIPLES for rate in rates if rate and not rate.free)
        period = next((each for each in periods if repeats(position.term, name, each)), None)
        if period is not None and values.high - values.low > 2 * position.context.ranges.of(period).high > 0:
            alone = all(
                term.all_atoms == symbol(name).all_atoms for term in position.context.facts if name in term.free
            )
            free = alone and (name not in position.goal.integers or is_whole(period, frozenset()))
            yield Move(0 if free else 2, plan("periodic", variable=name, period=period), forced=free)
            return
