"""The parts of an argument by monotonicity."""

from __future__ import annotations

from truncverify.algebra.signs import NONNEGATIVE
from truncverify.algebra.terms import symbol
from truncverify.checker.context import Context, Fact
from truncverify.checker.rules.calculus import End
from truncverify.explanation.formulas import TOO_LONG, Formulas, relation
from truncverify.explanation.tasks import Task, folded, size


def differentiated(task: Task) -> str | None:
    """The variable in which the task's own term is shown to be monotone or concave, perhaps case by case."""
    if task.rule in ("monotone", "concave"):
        return str(task.arguments["variable"])
    if task.rule != "cases":
        return None
    halves = (folded(task.part(index))[1] for index in (-2, -1))
    return next(filter(None, (differentiated(half) for half in halves if half.fact == task.fact)), None)


def starting_value(formulas: Formulas, task: Task, name: str) -> str:
    """The value or the limit from which a monotone function sets out."""
    start, direction = End(task.arguments["start"], task.arguments["by_limit"]), sum(task.arguments["side"])
    return end_value(formulas, task.part(-1).fact, name, task.arguments["variable"], start, direction)


def end_value(formulas: Formulas, first: Fact, name: str, variable: str, end: End, direction: int) -> str:
    """``direction`` points from the end into the range."""
    sign = f" {relation(first.signs)} 0"
    value = formulas.signed(first.term) + sign * (first.term.rational is None)
    at = formulas.term(end.place) if end.place is not None else "oo" if direction < 0 else "-oo"
    if end.by_limit:
        limit = formulas.formula(value).replace(TOO_LONG, "a limit of the right sign")
        return f"As `{variable}` tends to {formulas.formula(at)}, `{name}({variable})` tends to {limit}"
    full = formulas.formula(f"{name}({at}) == {value}")
    return f"Now {full if full != TOO_LONG else formulas.formula(f'{name}({at}){sign}')}"


def stretch(formulas: Formulas, slope: Task, variable: str) -> str:
    """Where the slope has its sign. Lemmas that it does not need are left out."""
    facts = [Fact(*fact) for fact in slope.context.facts.items() if variable in fact[0].free]
    plain = [fact for fact in facts if all(each.kind == "variable" or not each.free for each in fact.term.atoms)]
    if plain != facts:
        others: Context = slope.context.keeping(lambda term: variable not in term.free)
        if not others.adding(plain).shows(slope.node.goal.target):
            return " along the way"
    return f" for {formulas.region(plain)}" if plain else ""


def turning_point(task: Task) -> Task | None:
    """If both cases set out from one point, with one evident slope and value: the first of them."""
    sides = [folded(task.part(index)) for index in (-2, -1)]
    halves = [half for ratio, half in sides if not ratio.factors and half.rule == "monotone" and size(half.node) == 1]
    if len(halves) < 2 or any(half.fact != task.fact or half.arguments["by_limit"] for half in halves):
        return None
    first, second = (
        (half.arguments["variable"], half.arguments["start"], half.part(-2).fact.term, half.part(-1).fact)
        for half in halves
    )
    return halves[0] if first == second and task.context.shows(first[-1]) else None


def turning(formulas: Formulas, half: Task, name: str) -> str:
    variable, start = half.arguments["variable"], half.arguments["start"]
    slope = formulas.formula(f"diff({name}({variable}), {variable}) == {formulas.signed(half.part(-2).fact.term)}")
    away = formulas.value((symbol(variable) - start) * (1 if half.fact.signs <= NONNEGATIVE else -1))
    return f"{starting_value(formulas, half, name)}, and {slope} has the sign of {away} or is zero"
