"""Checks a tree of steps against a claim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from truncverify.algebra.effort import at_most
from truncverify.checker.context import Context
from truncverify.checker.goal import ABSURD, Goal, require
from truncverify.checker.rules import RULES
from truncverify.checker.rules.instances import Statement, lemma_goals
from truncverify.expression.graph import FALSE
from truncverify.reading.claim import Problem

OPERATIONS_PER_STEP = 1_000_000


@dataclass(frozen=True)
class Step:
    """A rule, its arguments, and a proof of each goal that it leaves and that is not evident."""

    rule: str
    arguments: Mapping[str, Any]
    then: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Checked:
    """A goal and how it was shown. An evident goal has no step."""

    goal: Goal
    step: Step | None
    parts: tuple[Checked, ...] = ()


def first_goal(problem: Problem, *, vacuous: bool = False) -> Goal:
    """That the claim holds at every admissible point or, if ``vacuous``, that there is none."""
    if vacuous:
        problem = Problem(FALSE, problem.assumptions, problem.variables, problem.integers)
    return Goal(Context(), ABSURD, problem.integers, problem)


def lemma_of(step: Step) -> Statement | None:
    if step.rule != "instance":
        return None
    return tuple(step.arguments["facts"]), tuple(step.arguments["integers"]), step.arguments["fact"]


def check(goal: Goal, step: Step, lemmas: set[Statement | None] | None = None) -> Checked:
    """Raises Rejected, or Unsupported, unless the step proves the goal.

    ``lemmas`` are those of the steps that have been checked to their end. They are not proved again.
    """
    parts, proofs, lemmas = [], list(reversed(step.then)), set() if lemmas is None else lemmas
    with at_most(OPERATIONS_PER_STEP):
        done = len(lemma_goals(*lemma)) if (lemma := lemma_of(step)) and lemma in lemmas else 0
        left = RULES[step.rule](goal, **step.arguments)
        goals = [(part, index < done or part.evident) for index, part in enumerate(left)]
    for part, evident in goals:
        if evident:
            parts.append(Checked(part, None))
        else:
            require(proofs, f"a goal of '{step.rule}' has no proof")
            parts.append(check(part, proofs.pop(), lemmas))
    require(not proofs, f"'{step.rule}' has more proofs than goals")
    lemmas.add(lemma)
    return Checked(goal, step, tuple(parts))
