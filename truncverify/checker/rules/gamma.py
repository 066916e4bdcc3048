"""Goals that are instances of the listed facts about the gamma family."""

from __future__ import annotations

from truncverify.algebra import stirling as facts
from truncverify.algebra.factoring import vanishes
from truncverify.algebra.signs import POSITIVE
from truncverify.algebra.terms import Term
from truncverify.checker.goal import Goal, require

_LARGEST_COUNT = 40


def stirling(goal: Goal, order: int, argument: Term, length: int, shift: int) -> list[Goal]:
    """For a positive argument, the partial sums of Stirling's series lie strictly above and below in turn."""
    require(all(0 <= count <= _LARGEST_COUNT for count in (order, length, shift)), "a count is out of range")
    return _instance(goal, facts.remainder(order, argument, length, shift), 1, argument)


def recurrence(goal: Goal, order: int | None, argument: Term) -> list[Goal]:
    """``gamma(u + 1) == u*gamma(u)`` for u > 0, and with it the logarithm of that equation and its derivatives."""
    require(order is None or 0 <= order <= _LARGEST_COUNT, "the order is out of range")
    return _instance(goal, facts.recurrence(order, argument), 0, argument)


def _instance(goal: Goal, known: Term, sign: int, argument: Term) -> list[Goal]:
    require(sign in goal.target.signs and vanishes(goal.target.term - known), "the target is not this fact")
    return [*goal.defining(argument), goal.asking(argument, POSITIVE)]
