"""What an unfinished search has to show: the goals that it proved, and those that are left."""

from __future__ import annotations

from typing import NamedTuple

from truncverify.checker.goal import Goal
from truncverify.search.proof.nodes import Node

_DIVIDING_RULES = ("unfold", "cases", "whole")


class Partial(NamedTuple):
    """The claim follows from all of these together."""

    proved: list[Goal]
    left: list[Goal]


def partial_proof(node: Node, above: tuple[Node, ...] = ()) -> Partial:
    """Follow the ways of dividing a goal into cases for as long as they prove some of it."""
    goal = node.position.goal
    if node.proof is not None:
        return Partial([goal], [])
    best = Partial([], [goal])
    for option in node.options if node not in above and len(above) < 8 else ():
        if option.draft is not None and (option.move.plan.rule in _DIVIDING_RULES or option.move.equivalent):
            parts = [partial_proof(part, (*above, node)) for part in option.open_goals]
            whole = Partial([g for part in parts for g in part.proved], [g for part in parts for g in part.left])
            if len(whole.proved) > len(best.proved) or (goal.problem is not None and option.move.plan.rule == "unfold"):
                best = whole
                break
    return best
