"""The parts of an argument by monotonicity."""

from __future__ import annotations

from dataclasses import replace

from truncverify.algebra.calculus import derivative
from truncverify.algebra.signs import NONNEGATIVE
from truncverify.algebra.terms import symbol
from truncverify.checker.context import Context, Fact
from truncverify.explanation.formulas import TOO_LONG, Formulas, relation
from truncverify.explanation.tasks import Task, folded, size


def differentiated(task: Task) -> str | None:
    """The variable in which the task's own term is shown to be monotone, perhaps case by case."""
    if task.rule == "monotone":
        return str(task.arguments["variable"])
    if task.rule != "cases":
        return None
    halves = (folded(task.part(index))[1] for index in (-2, -1))
    return next(filter(None, (differentiated(half) for half in halves if half.fact == task.fact)), None)


def slope_of(task: Task) -> Task:
    """It lies among the goals about definedness."""
    rate, signs = derivative(task.node.goal.target.term, task.arguments["variable"]), task.arguments["slope"]
    wanted = (part for part in task.node.parts[-2::-1] if part.goal.target.signs == signs)
    return replace(task, node=next(part for part in wanted if part.goal.target.term == part.goal.context.resolve(rate)))


def starting_value(formulas: Formulas, task: Task, name: str) -> str:
    """The value or the limit from which a monotone function sets out."""
    first, start, variable = task.part(-1).fact, task.arguments["start"], task.arguments["variable"]
    sign = f" {relation(first.signs)} 0"
    value = formulas.signed(first.term) + sign * (first.term.rational is None)
    at = formulas.term(start) if start is not None else "oo" if -1 in task.arguments["side"] else "-oo"
    if task.arguments["by_limit"]:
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
        (half.arguments["variable"], half.arguments["start"], slope_of(half).fact.term, half.part(-1).fact)
        for half in halves
    )
    return halves[0] if first == second and task.context.shows(first[-1]) else None


def turning(formulas: Formulas, half: Task, name: str) -> str:
    variable, start = half.arguments["variable"], half.arguments["start"]
    slope = formulas.formula(f"diff({name}({variable}), {variable}) == {formulas.signed(slope_of(half).fact.term)}")
    away = formulas.value((symbol(variable) - start) * (1 if half.fact.signs <= NONNEGATIVE else -1))
    return f"{starting_value(formulas, half, name)}, and {slope} has the sign of {away} or is zero"
