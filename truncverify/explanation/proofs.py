"""A checked proof as the argument that a person would write, and what an unfinished one leaves."""

from __future__ import annotations

from collections.abc import Iterator

from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.terms import Unsupported
from truncverify.checker.context import PRECISION, Fact
from truncverify.checker.goal import ABSURD, Goal
from truncverify.checker.proof import Checked
from truncverify.explanation.argument import Argument
from truncverify.explanation.formulas import Formulas
from truncverify.explanation.tasks import Task
from truncverify.reading.claim import ClaimText
from truncverify.result import ProofStep

_MOST_GOALS = 12


def explain(checked: Checked, claim: ClaimText | None = None) -> tuple[ProofStep, ...]:
    """With the ``claim``, the functions that the proof names avoid the names that the claim defines."""
    taken = [*_variables(checked), *(entry.name for entry in (claim.definitions if claim else ()))]
    try:
        with WorkingPrecision(PRECISION):
            return tuple(Argument(taken).tell(Task(checked)))
    except (Unsupported, RecursionError):
        return (ProofStep("The proof is too large to put into words; the certificate has it."),)


def explain_partial(proved: list[Goal], left: list[Goal]) -> tuple[ProofStep, ...]:
    """Empty if all that is left is the claim as it was written."""
    if not proved and all(goal.problem and not goal.context.facts for goal in left):
        return ()
    try:
        with WorkingPrecision(PRECISION):
            shared = _shared_facts([*proved, *left])
            region = Formulas(left[0].context).region(shared) if shared and left else ""
            opening = [ProofStep(f"Throughout, {region}.")] if region else []
            skipped = set(shared if region else ())
            return (*opening, *_listing("Proved", proved, skipped), *_listing("Left to prove", left, skipped))
    except (Unsupported, RecursionError):
        return ()


def _variables(checked: Checked) -> frozenset[str]:
    named = checked.step.arguments.get("variable") if checked.step else None
    own = checked.goal.problem.variables if checked.goal.problem else [named] if named else []
    return frozenset(own).union(*map(_variables, checked.parts))


def _facts(goal: Goal) -> list[Fact]:
    return [Fact(*fact) for fact in goal.context.facts.items()]


def _shared_facts(goals: list[Goal]) -> list[Fact]:
    """What several goals have in common need be said only once."""
    return [fact for fact in _facts(goals[0]) if all(fact in _facts(goal) for goal in goals)] if goals[1:] else []


def _listing(label: str, goals: list[Goal], skipped: set[Fact]) -> Iterator[ProofStep]:
    for goal in goals[:_MOST_GOALS]:
        formulas = Formulas(goal.context)
        region = formulas.region(fact for fact in _facts(goal) if fact not in skipped)
        absurd = "the claim" if goal.problem else "that there is no point"
        statement = absurd if goal.target == ABSURD else formulas.statement(goal.target)
        yield ProofStep(f"{label}: {statement}{f' where {region}' * bool(region)}.")
    if len(goals) > _MOST_GOALS:
        yield ProofStep(f"{label}: {len(goals) - _MOST_GOALS:,} more.")
