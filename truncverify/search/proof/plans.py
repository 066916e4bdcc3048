"""Plans: a few steps of a proof, with goals left open for the search."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from truncverify.algebra.signs import Signs
from truncverify.algebra.terms import Term
from truncverify.checker.context import Fact
from truncverify.checker.goal import Goal

Next: TypeAlias = "Plan | Callable[[Goal], Plan | None] | None"

PROGRESS = -0.8
"""The cost of a move that removes a difficulty, although its goals look no simpler."""


@dataclass(frozen=True)
class Plan:
    rule: str
    arguments: Mapping[str, Any]
    inner: Mapping[int, Next] = field(default_factory=dict)
    """Plans for some of the rule's goals, by their position from the end."""


class Move(NamedTuple):
    cost: float
    plan: Plan
    forced: bool = False
    """Nothing is lost by this move, so no later tactic need be tried."""
    equivalent: bool = False
    """If one of its goals is false, so is the goal itself."""


def plan(rule: str, then: Next = None, **arguments: Any) -> Plan:
    """``then`` is for the rule's last goal."""
    return Plan(rule, arguments, {-1: then})


def have(term: Term, signs: Signs, by: Next = None, then: Next = None) -> Plan:
    return Plan("have", {"fact": Fact(term, signs)}, {-2: by, -1: then})


def have_all(facts: list[tuple[Fact, Next]], then: Next = None) -> Plan:
    for fact, by in reversed(facts):
        then = have(*fact, by=by, then=then)
    assert isinstance(then, Plan)
    return then


def cases(term: Term, signs: Signs, then: Next = None, otherwise: Next = None) -> Plan:
    """``then`` is for the case in which the term has these signs."""
    return Plan("cases", {"fact": Fact(term, signs)}, {-2: then} | ({-1: otherwise} if otherwise else {}))


def subtracting(weight: Fact, fact: Fact, rest: Signs, by: Next, then: Next = None) -> Plan:
    """``by`` shows the fact."""
    return Plan("subtract", {"weight": weight, "fact": fact, "rest": rest}, {-2: by, -1: then})


def increasing(function: str, left: Term, right: Term, signs: Signs, *, inverse: bool, then: Next = None) -> Plan:
    return plan("increasing", then, function=function, left=left, right=right, signs=signs, inverse=inverse)
