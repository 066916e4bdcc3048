"""Lemmas, cases and changes of variable."""

from __future__ import annotations

from dataclasses import replace

from truncverify.algebra import calculus
from truncverify.algebra.signs import NONNEGATIVE, NONPOSITIVE, NULL
from truncverify.algebra.terms import Term, symbol
from truncverify.checker.context import Context, Fact
from truncverify.checker.goal import Goal, is_whole, require


def have(goal: Goal, fact: Fact) -> list[Goal]:
    """A fact that is defined and holds may be assumed."""
    return [*goal.defining(fact.term, known=goal.target.term), goal.asking(*fact), goal.given(fact)]


def cases(goal: Goal, fact: Fact) -> list[Goal]:
    """Where its term is defined, a fact either holds or does not."""
    return [*goal.defining(fact.term, known=goal.target.term), goal.given(fact), goal.given(fact.negated())]


def whole(goal: Goal, term: Term) -> list[Goal]:
    """A whole number is at most 0 or at least 1."""
    require(is_whole(term, goal.integers), "the term may not be a whole number")
    return [goal.given(Fact(term, NONPOSITIVE)), goal.given(Fact(term - 1, NONNEGATIVE))]


def forget(goal: Goal, terms: list[Term]) -> list[Goal]:
    """What follows from fewer facts follows from all of them."""
    kept = [Fact(*fact) for fact in goal.context.facts.items() if fact[0] not in terms]
    return [replace(goal, context=Context()).given(*kept)]


def name(goal: Goal, variable: str, value: Term) -> list[Goal]:
    """A term that is defined may be given a new name."""
    require(variable.isidentifier() and variable not in goal.variables | value.free, "the name is taken")
    return [*goal.defining(value, known=goal.target.term), goal.given(Fact(symbol(variable) - value, NULL))]


def substitute(goal: Goal, variable: str, value: Term) -> list[Goal]:
    """A variable that equals a term may be replaced by it, in the facts and in the target."""
    require(variable.isidentifier(), "this is not the name of a variable")
    facts = [Fact(calculus.substitute(term, variable, value), signs) for term, signs in goal.context.facts.items()]
    target = Fact(calculus.substitute(goal.target.term, variable, value), goal.target.signs)
    rest = goal.context.keeping(lambda term: variable not in term.free)
    changed = [new for new, old in zip(facts, goal.context.facts, strict=True) if variable in old.free]
    return [
        *goal.defining(value, known=goal.target.term),
        goal.asking(symbol(variable) - value, NULL),
        Goal(rest, target, goal.integers - {variable}).given(*changed),
    ]
