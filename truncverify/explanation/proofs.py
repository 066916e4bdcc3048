"""A checked proof as the argument that a person would write."""

from __future__ import annotations

from truncverify.algebra.notation import write
from truncverify.algebra.signs import RELATION_OF
from truncverify.checker.goal import Goal
from truncverify.checker.proof import Checked
from truncverify.result import ProofStep


def explain(checked: Checked) -> tuple[ProofStep, ...]:
    if checked.step is None:
        return ()
    inner = tuple(line for part in checked.parts for line in explain(part))
    return (ProofStep(f"{_goal_text(checked.goal)} by '{checked.step.rule}'.", inner),)


def explain_partial(proved: list[Goal], left: list[Goal]) -> tuple[ProofStep, ...]:
    groups = (("Proved", proved), ("Left", left))
    return tuple(ProofStep(f"{label}: {_goal_text(goal)}.") for label, goals in groups for goal in goals)


def _goal_text(goal: Goal) -> str:
    return "The claim" if goal.problem else f"`{write(goal.target.term)} {RELATION_OF[goal.target.signs]} 0`"
