"""From a cited claim as it was written to lemmas about signs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import add

from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.conversion import Converter
from truncverify.algebra.signs import NONNEGATIVE, NONZERO, NULL, POSITIVE
from truncverify.algebra.terms import ZERO, Term, Unsupported
from truncverify.checker.context import Fact
from truncverify.checker.goal import Goal
from truncverify.checker.proof import first_goal
from truncverify.checker.rules import RULES
from truncverify.expression import graph
from truncverify.expression.graph import Expr
from truncverify.reading.claim import Problem
from truncverify.search.proof.cloud import Cloud
from truncverify.search.proof.lemmas import Lemma, upwards
from truncverify.search.proof.tactics.claims import unfoldings

_MOST_UNFOLDINGS, _WORK_PER_UNFOLDING = 32, 200
_SIGNS_OF_GAP = {"lt": POSITIVE, "le": NONNEGATIVE, "eq": NULL, "ne": NONZERO}


def lemmas_of(label: str, problem: Problem, spend: Callable[[int], None]) -> list[Lemma]:
    """One for each comparison in each branch. Raises Unsupported, or Rejected, if the claim cannot be unfolded."""
    gap, lemmas = graph.fresh_name("gap", set(problem.variables)), []
    for part in graph.conjuncts(problem.statement):
        # The checker passes over what is evident, and an equation with a new variable never is.
        is_comparison = part.op in _SIGNS_OF_GAP
        marked = graph.apply("eq", graph.variable(gap), part.args[1] - part.args[0]) if is_comparison else part
        for goal in _conclusions(replace(problem, statement=marked), spend):
            term, signs = goal.target
            facts = [Fact(*each) for each in goal.context.facts.items()]
            if facts and goal.context.shows(goal.target.negated()):
                # This is how a branch of 'or' or 'if' ends: its latest condition cannot hold.
                term, signs = facts.pop().negated()
            elif gap in term.free:
                term, signs = substitute(term, gap, ZERO), _SIGNS_OF_GAP[part.op]
            lemmas.append(Lemma(label, facts, sorted(goal.integers), upwards(Fact(term, signs))))
    return lemmas


def _conclusions(problem: Problem, spend: Callable[[int], None]) -> Iterator[Goal]:
    """The last goal of each branch. Those before it are about domains, and have become its hypotheses."""
    waiting = [first_goal(problem)]
    for _ in range(_MOST_UNFOLDINGS):
        spend(_WORK_PER_UNFOLDING)
        goal = waiting.pop()
        if (move := next(unfoldings(goal, spend), None)) is None:
            break
        parts = RULES[move.plan.rule](goal, **move.plan.arguments)
        waiting += [part for part in parts if part.problem and not part.context.empty]
        yield from (part for part in parts[-1:] if not part.problem)
        if not waiting:
            return
    raise Unsupported("the claim cannot be unfolded")


def terms_of(values: Mapping[str, Expr], problem: Problem, spend: Callable[[int], None]) -> list[dict[str, Term]]:
    """Expressions in a problem's variables as terms, once for each way in which their branches can be taken."""
    with suppress(Unsupported):
        return [{name: Converter().term(value) for name, value in values.items()}]
    taken = {*problem.variables}
    marks = {name: graph.fresh_name(f"of_{name}_", taken) for name in values}
    marked = reduce(add, (graph.variable(marks[name]) * value for name, value in values.items()))
    gap, found = graph.fresh_name("gap", taken), []
    for goal in _conclusions(replace(problem, statement=graph.apply("eq", graph.variable(gap), marked)), spend):
        term, names = goal.target.term, frozenset().union(*(term.free for term in goal.context.facts))
        spend(_WORK_PER_UNFOLDING)
        if gap in term.free and Cloud(goal.context, names, goal.integers, None).points.count:
            found.append({name: derivative(term, mark) for name, mark in marks.items()})
    return found
