"""Signs from the shape of a function: monotone, concave or periodic."""

from __future__ import annotations

from typing import NamedTuple

from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.factoring import quotient
from truncverify.algebra.limits import limit
from truncverify.algebra.signs import ANY, NONE, NONNEGATIVE, NONZERO, POSITIVE, Signs, plus, times
from truncverify.algebra.special import TABLE
from truncverify.algebra.terms import PI, ZERO, Atom, Term, symbol
from truncverify.checker.context import Fact
from truncverify.checker.goal import ABSURD, Goal, is_whole, require
from truncverify.expression.graph import fresh_name


class End(NamedTuple):
    """An end of a variable's range, None for infinity, and whether a term's limit stands for its value there."""

    place: Term | None
    by_limit: bool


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
    goals += segment.defining(term, smooth_in=frozenset([variable]))
    *defined, first = _at_end(goal, variable, End(start, by_limit), direction, value)
    return [*goals, *defined, segment.asking(derivative(term, variable), slope), first]


def concave(goal: Goal, variable: str, low: End, high: End, weight: Term, bend: Signs, value: Signs) -> list[Goal]:
    """If ``weight*g'`` never increases and ``weight > 0``, then g rises and then falls, so it is least at an end.

    g is the target's term. ``value`` is its sign at both ends, and ``-bend`` is that of the derivative of
    ``weight*g'``. If that is never zero then g is nowhere constant, and so exceeds the least strictly between the ends.
    g and the weight must be analytic there.
    """
    term, here = goal.target.term, symbol(variable)
    require(variable.isidentifier(), "this is not the name of a variable")
    require({goal.target.signs, bend, value} <= {POSITIVE, NONNEGATIVE}, "the signs must be lower bounds")
    require(goal.target.signs == NONNEGATIVE or POSITIVE in (bend, value), "the signs do not add up")
    needs_inside = goal.target.signs == POSITIVE and value != POSITIVE
    goals, inside = [], []
    for (place, by_limit), side in ((low, 1), (high, -1)):
        require(by_limit or place is not None, "an infinite end needs a limit")
        if place is not None:
            require(variable not in place.free, "an end depends on the variable")
            gap = (here - place) * side
            goals += [*goal.defining(place), goal.asking(gap, POSITIVE if by_limit or needs_inside else NONNEGATIVE)]
            inside.append(Fact(gap, POSITIVE))
    others = goal.context.keeping(lambda each: variable not in each.free)
    segment = Goal(others.adding(inside), ABSURD, goal.integers - {variable})
    slope = derivative(term, variable)
    # An integral has one derivative where its body is merely defined. A second needs a smooth body at the ends.
    smooth = [term, weight, *[slope] * any(each.kind == "integral" for each in term.all_atoms)]
    goals += [*segment.defining(*smooth, smooth_in=frozenset([variable])), segment.asking(weight, POSITIVE)]
    *first_defined, first = _at_end(goal, variable, low, 1, value)
    *last_defined, last = _at_end(goal, variable, high, -1, value)
    bent = segment.asking(-derivative(weight * slope, variable), bend)
    return [*goals, *first_defined, *last_defined, first, last, bent]


def periodic(goal: Goal, variable: str, period: Term) -> list[Goal]:
    """A term that has a variable only inside waves with a common period takes all its values within one period."""
    here = symbol(variable)
    require(variable.isidentifier() and not period.free, "this is not a variable and a constant")
    require(repeats(goal.target.term, variable, period), "the term may not have this period")
    others = goal.context.keeping(lambda each: variable not in each.free)
    once = others.adding([Fact(here, NONNEGATIVE), Fact(period - here, NONNEGATIVE)])
    integers = goal.integers if is_whole(period, frozenset()) else goal.integers - {variable}
    return [*goal.defining(period), goal.asking(period, POSITIVE), Goal(once, goal.target, integers)]


def repeats(term: Term, variable: str, period: Term) -> bool:
    def is_periodic(each: Atom) -> bool:
        if each.kind in ("sin", "cos"):
            rate = each.args[0].coefficients(symbol(variable).atoms[0]).get(1, ZERO)
            turns = quotient(rate * period, 2 * PI).rational if not rate.free else None
            if turns is not None and turns.q == 1 and repeats(each.args[0] - rate * symbol(variable), variable, period):
                return True
        return each.kind not in ("variable", "integral") and repeats(each.args[0], variable, period)

    return all(is_periodic(each) for each in term.atoms if variable in each.free)


def _at_end(goal: Goal, variable: str, end: End, direction: int, signs: Signs) -> list[Goal]:
    """That the target's term has these signs at an end. The last goal is the one about signs."""
    term = goal.target.term
    if end.by_limit:
        value, infinite = limit(term, variable, end.place, direction, goal.context.signs)
        require(not infinite, "the limit is infinite")
        return [goal.asking(value, signs)]
    assert end.place is not None
    defined = goal.defining(term, at=(variable, end.place))
    return [*defined, goal.asking(substitute(term, variable, end.place), signs)]


def _moved(fact: Fact, variable: str, value: Term) -> Fact:
    return Fact(substitute(fact.term, variable, value), fact.signs)
