"""A part of a claim, as it was written, by subdivision."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from truncverify.algebra.enclosures import Enclosures, Unsettled
from truncverify.algebra.interval import REALS, Interval
from truncverify.checker.goal import Goal, Rejected, require
from truncverify.checker.rules.boxes import Box, walk_tree
from truncverify.expression.graph import Expr, apply, conjuncts
from truncverify.reading.claim import Problem


def cover(goal: Goal, part: int, steps: list[str]) -> list[Goal]:
    """A condition that is defined and true on each box of a cover is so throughout. The other parts are left.

    ``part`` counts the conditions that ``and`` joins. The steps are those of ``boxes``, without Taylor forms.
    """
    if (problem := goal.problem) is None:
        raise Rejected("there is no claim to cover")
    parts = conjuncts(problem.statement)
    require(0 <= part < len(parts) and problem.variables, "there is no such part, or no variable")
    walk_tree(admissible_box(problem), steps, partial(_apply_step, problem, parts[part]))
    return other_parts(goal, problem, part)


def other_parts(goal: Goal, problem: Problem, part: int) -> list[Goal]:
    parts = [each for index, each in enumerate(conjuncts(problem.statement)) if index != part]
    return [replace(goal, problem=replace(problem, statement=reduce(partial(apply, "and"), parts)))] if parts else []


def admissible_box(problem: Problem) -> Box:
    """From the assumptions that compare a variable with something else."""
    sides = dict.fromkeys(problem.variables, REALS)
    comparisons = [each.args for each in problem.assumptions if each.op in ("lt", "le")]
    for left, right in comparisons * 2:
        known = Enclosures(dict(sides))
        with suppress(Unsettled):
            low, high = known.of(left).values.low, known.of(right).values.high
            for name in (each.value for each in (left, right) if each.op == "variable"):
                sides[name] = sides[name].meet(Interval(low, high))
    return Box(sides)


def _apply_step(problem: Problem, condition: Expr, box: Box, step: str) -> list[Box]:
    found = Enclosures(box.sides)
    with suppress(Unsettled):
        match step.split():
            case ["face", name] if name in box.sides and condition.op in ("lt", "le"):
                return [box.face(name, found.margin(condition).slopes[0, list(box.sides).index(name)])]
            case ["range"] if is_closed(problem, condition, box, found):
                return []
    raise Rejected("a step on a box does not apply")


def is_closed(problem: Problem, condition: Expr, box: Box, found: Enclosures) -> bool:
    """Whether the condition holds on all of the box, or an assumption on none of it."""
    for each, wanted in [(condition, True), *((each, False) for each in problem.assumptions if box.use_facts)]:
        with suppress(Unsettled):
            if found.truth(each) is wanted:
                return True
    return False
