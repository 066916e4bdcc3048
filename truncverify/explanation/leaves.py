"""One sentence for a step that leaves nothing to prove."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from truncverify.algebra.signs import NONNEGATIVE, NULL, POSITIVE
from truncverify.algebra.terms import ZERO, Term, Unsupported
from truncverify.checker.context import Context, Fact
from truncverify.checker.goal import Goal, Rejected
from truncverify.checker.proof import Checked
from truncverify.checker.rules import RULES
from truncverify.checker.rules.algebraic import Span
from truncverify.explanation.formulas import TOO_LONG, Formulas, listed
from truncverify.expression.graph import FALSE, Expr, apply, conjuncts, number
from truncverify.expression.printing import to_text
from truncverify.result_text import counted

NO_POINT = "No point satisfies these conditions."
_MOST_COMPARISONS = 4


def expansion(formulas: Formulas, spans: list[Span]) -> str:
    gaps = [power - low for power, low, _ in spans if low is not None]
    gaps += [high - power for power, _, high in spans if high is not None]
    if not gaps:
        return "The sign is evident."
    powers = listed([formulas.value(gap) for gap in gaps])
    verb = "is" if len(gaps) == 1 else "are"
    return f"Expand in powers of {powers}, which {verb} not negative: every coefficient has the right sign."


def subdivision(goal: Goal, steps: list[str]) -> str:
    return _confirmed("this", len(goal.target.term.free), steps)


def cover(goal: Goal, part: int, steps: list[str]) -> str:
    assert goal.problem is not None
    parts = conjuncts(goal.problem.statement)
    if goal.problem.statement is FALSE:
        return _confirmed("that an assumption fails", len(goal.problem.variables), steps)
    what = "the claim" if len(parts) == 1 else Formulas(goal.context).formula(to_text(parts[part]))
    return _confirmed(what, len(goal.problem.variables), steps)


def _confirmed(what: str, variables: int, steps: list[str]) -> str:
    pieces = sum(step.startswith(("range", "taylor")) for step in steps)
    method = "Taylor forms in ball arithmetic confirm" if "taylor" in "".join(steps) else "Interval arithmetic confirms"
    if pieces == 1:
        return f"{method} {what}."
    cover = counted(pieces, "interval") if variables == 1 else f"{pieces:,} boxes"
    return f"{method} {what} on {cover} that cover the region."


def evident_claim(node: Checked) -> str:
    """Why a claim needs no more than being written out."""
    assert node.goal.problem is not None
    if _unfolded(node, FALSE) == []:
        return NO_POINT
    comparisons = list(conjuncts(node.goal.problem.statement))
    if all(each.op == "eq" for each in comparisons):
        found = _difference(node, number(0), comparisons[0].args[1]) if len(comparisons) == 1 else None
        value = Formulas(found[1]).value(found[0]) if found else TOO_LONG
        return f"Both sides simplify to {'the same expression' if value == TOO_LONG else value}."
    if len(comparisons) <= _MOST_COMPARISONS and all(each.op in ("lt", "le", "eq") for each in comparisons):
        reasons = dict.fromkeys(_reason(node, each) for each in comparisons)
        if TOO_LONG not in reasons:
            shown = [reason for reason in reasons if reason]
            return (
                f"The claim comes down to {listed(shown)}, which is evident."
                if shown
                else "The sides simplify to the same expression."
            )
    return "Once it is written out and simplified, the claim is evident."


def _reason(node: Checked, comparison: Expr) -> str:
    """Empty if the sides are equal."""
    found = (ZERO, Context()) if comparison.op == "eq" else _difference(node, *comparison.args)
    if found is None:
        return TOO_LONG
    signs = POSITIVE if comparison.op == "lt" else NONNEGATIVE
    return Formulas(found[1]).evident(Fact(found[0], signs)) if found[0] else ""


def _difference(node: Checked, left: Expr, right: Expr) -> tuple[Term, Context] | None:
    """``right - left`` as the checker sees it. Evident goals are not kept, so it is asked for their equality."""
    goals = _unfolded(node, apply("eq", left, right))
    if goals is None or len(goals) > 1 or any(goal.problem or not goal.target.term for goal in goals):
        return None
    if goals and goals[0].target.signs != NULL:
        return None
    return (goals[0].target.term, goals[0].context) if goals else (ZERO, Context())


def _unfolded(node: Checked, statement: Expr) -> list[Goal] | None:
    assert node.step is not None
    assert node.goal.problem is not None
    goal = replace(node.goal, problem=replace(node.goal.problem, statement=statement))
    with suppress(Rejected, Unsupported):
        return [part for part in RULES["unfold"](goal, **node.step.arguments) if not part.evident]
    return None


def is_identity(node: Checked) -> bool:
    assert node.goal.problem is not None
    return all(each.op == "eq" for each in conjuncts(node.goal.problem.statement))


def identity(goals: list[Checked]) -> str:
    """Follows the lemmas of an identity."""
    if any(part.goal.target.signs == NULL for part in goals):
        return "The claim follows."
    return "So both sides are defined, and they simplify to the same expression."
