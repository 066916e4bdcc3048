"""Signs from monotonicity."""

from __future__ import annotations

from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.limits import limit
from truncverify.algebra.signs import ANY, NONE, NONZERO, POSITIVE, Signs, plus, times
from truncverify.algebra.special import TABLE
from truncverify.algebra.terms import Term, symbol
from truncverify.checker.context import Fact
from truncverify.checker.goal import ABSURD, Goal, require
from truncverify.expression.graph import fresh_name


def increasing(goal: Goal, function: str, left: Term, right: Term, signs: Signs, inverse: bool) -> list[Goal]:
    """For a strictly increasing f, ``f(left) - f(right)`` has the sign of ``left - right``.

    One is shown (the first, if ``inverse``) and the other may then be assumed. ``log`` needs positive arguments.
    """
    require(function in TABLE and TABLE[function].increasing, "the function is not listed as increasing")
    row = TABLE[function]
    domain = [goal.asking(side, POSITIVE) for side in (left, right) if row.analytic != ANY]
    differences = [left - right, row.apply(left) - row.apply(right)]
    shown, assumed = reversed(differences) if inverse else differences
    defined = goal.defining(left, right, known=goal.target.term)
    return [*defined, *domain, goal.asking(shown, signs), goal.given(Fact(assumed, signs))]


def monotone(
    goal: Goal,
    variable: str,
    start: Term | None,
    side: Signs,
    slope: Signs,
    value: Signs,
    by_limit: bool,
    keep: list[Fact],
) -> list[Goal]:
    """The mean value theorem: ``g(x) = g(start) + (x - start)*g'(w)`` for some w strictly between.

    g is the target's term; ``side``, ``slope`` and ``value`` are the signs of ``x - start``, ``g'`` and ``g(start)``.
    g must be analytic strictly between, and so is continuous at each end where it is defined. With ``by_limit`` its
    limit stands for ``g(start)``; a ``start`` of None is the infinity on that side. The facts in ``keep`` are shown
    to hold at each w, so that the slope's goal may use them.
    """
    term, here = goal.target.term, symbol(variable)
    require(variable.isidentifier(), "this is not the name of a variable")
    require(len(side & NONZERO) == 1 and slope != NONZERO and slope != NONE, "the direction is not fixed")
    require(plus(value, times(side, slope)) <= goal.target.signs, "the signs do not add up")
    require(by_limit or start is not None, "an infinite start needs a limit")
    require(not by_limit or 0 not in side, "a limit needs the variable to stay off its start")
    (direction,) = away = side & NONZERO
    goals, beyond = [], []
    if start is not None:
        require(variable not in start.free, "the start depends on the variable")
        goals += [*goal.defining(start, known=term), goal.asking(here - start, side)]
        beyond.append(Fact(here - start, away))

    if keep:
        between = symbol(
            fresh_name(f"{variable}_", goal.variables.union(*(fact.term.free for fact in (*beyond, *keep))))
        )
        inside = goal.given(Fact(here - between, away), *(_moved(fact, variable, between) for fact in beyond))
        for fact in keep:
            renamed = _moved(fact, variable, between)
            goals += [*inside.defining(fact.term, at=(variable, between)), inside.asking(*renamed)]
            inside = inside.given(renamed)

    others = goal.context.keeping(lambda each: variable not in each.free)
    segment = Goal(others.adding([*beyond, *keep]), ABSURD, goal.integers - {variable})
    goals += [
        *segment.defining(term, smooth_in=frozenset([variable])),
        segment.asking(derivative(term, variable), slope),
    ]

    if by_limit:
        first, infinite = limit(term, variable, start, direction, goal.context.signs)
        require(not infinite, "the limit is infinite")
    else:
        assert start is not None
        goals += goal.defining(term, at=(variable, start))
        first = substitute(term, variable, start)
    return [*goals, goal.asking(first, value)]


def _moved(fact: Fact, variable: str, value: Term) -> Fact:
    return Fact(substitute(fact.term, variable, value), fact.signs)
