"""A lemma in variables of its own, used at particular values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from truncverify.algebra.calculus import substitute
from truncverify.algebra.signs import NULL
from truncverify.algebra.terms import Term, symbol
from truncverify.checker.context import Context, Fact
from truncverify.checker.goal import Goal, all_conditions, is_whole, require
from truncverify.expression.graph import fresh_name

Statement: TypeAlias = tuple[tuple[Fact, ...], tuple[str, ...], Fact]
"""Of a lemma: its facts, its whole variables and what it concludes."""


class Value(NamedTuple):
    variable: str
    term: Term


def instance(
    goal: Goal, label: str, facts: list[Fact], integers: list[str], fact: Fact, values: list[Value]
) -> list[Goal]:
    """If ``fact`` is defined and holds wherever ``facts`` hold and ``integers`` are whole, it does at ``values``.

    The target must be that instance. A variable without a value stands for itself, and ``label`` is for the reader.
    """
    given = dict(values)
    require(len(given) == len(values), "a variable has two values")
    require(fact.signs <= goal.target.signs, "the lemma has other signs")
    whole = (is_whole(given.get(name, symbol(name)), goal.integers) for name in integers)
    require(all(whole), "a value may not be a whole number")
    # The conditions of a term do not cover the body of an integral.
    require(
        all(each.kind != "integral" for term, _ in facts for each in term.all_atoms), "a hypothesis has an integral"
    )
    needed = dict.fromkeys(each for own in facts for each in (*all_conditions(own.term, smooth=False), own))
    return [
        *lemma_goals(facts, integers, fact),
        *goal.defining(*given.values(), known=goal.target.term),
        *(goal.asking(at_values(term, given), signs) for term, signs in needed),
        goal.asking(goal.target.term - at_values(fact.term, given), NULL),
    ]


def lemma_goals(facts: Iterable[Fact], integers: Iterable[str], fact: Fact) -> list[Goal]:
    """They know nothing of the goal that uses the lemma."""
    lemma = Goal(Context().adding(facts), fact, frozenset(integers))
    return [*lemma.defining(fact.term), lemma.asking(*fact)]


def at_values(term: Term, values: dict[str, Term]) -> Term:
    """All at once: no value is put into another. Right wherever the term is defined at the values."""
    changed = {name: value for name, value in values.items() if name in term.free and value != symbol(name)}
    taken = term.free.union(*(value.free for value in changed.values()))
    for name in [name for name in changed if any(name in value.free for value in changed.values())]:
        fresh = fresh_name(name, taken)
        term, changed[fresh], taken = substitute(term, name, symbol(fresh)), changed.pop(name), taken | {fresh}
    for name, value in changed.items():
        term = substitute(term, name, value)
    return term
