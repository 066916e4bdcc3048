"""A claim that follows from its citations by algebra alone is easier to prove with its functions forgotten."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from truncverify.expression import graph
from truncverify.expression.definitions import definition
from truncverify.expression.graph import Expr
from truncverify.reading.claim import Problem

_ALGEBRA = {*graph.ARITHMETIC, "variable", "pow", "abs", "min", "max", "sqrt"}
_ALGEBRA |= {*graph.COMPARISONS, "if", "and", "or", "not"}


class General(NamedTuple):
    """The claim is this problem at these values."""

    problem: Problem
    values: dict[str, Expr]


def general_forms(problem: Problem, cited: list[tuple[Problem, Mapping[str, Expr]]]) -> Iterator[General]:
    """What the cited claims say is assumed, and each call of a function is a variable. The boldest form comes first."""
    usable = ((lemma, values) for lemma, values in cited if set(lemma.variables) <= {*values, *problem.variables})
    granted = [graph.substitute(lemma.statement, values) for lemma, values in usable]
    statement = _in_terms_of(problem.statement, set(_outside(*granted)))
    if statement is None or statement in granted or not any(map(_is_call, _outside(statement))):
        return
    problem = replace(problem, statement=statement)
    calls = set(filter(_is_call, _outside(problem.statement, *granted, *problem.assumptions)))
    if parts := _shared_parts(problem.statement, *granted):
        yield _named(problem, granted, calls | parts)
    yield _named(problem, granted, calls)


def _in_terms_of(root: Expr, known: set[Expr]) -> Expr | None:
    """With definitions written out until each call is a known one, if that can be done."""
    new: dict[Expr, Expr] = {}
    for expr in _outside(root):
        if not _is_call(expr):
            new[expr] = graph.rebuild(expr, tuple(new[arg] for arg in expr.args))
        elif expr in known:
            new[expr] = expr
        elif (body := definition(expr)) is None or (inner := _in_terms_of(body, known)) is None:
            return None
        else:
            new[expr] = inner
    return new[root]


def _is_call(expr: Expr) -> bool:
    return bool(expr.free) and (expr.op not in _ALGEBRA or (expr.op == "pow" and bool(expr.args[1].free)))


def _outside(*roots: Expr, hidden: Collection[Expr] = ()) -> Iterator[Expr]:
    """The parts that are not inside a call, or inside what is hidden."""
    return graph.walk(*roots, descend=lambda expr: not _is_call(expr) and expr not in hidden)


def _shared_parts(*roots: Expr) -> set[Expr]:
    """Square roots, and combinations of unknowns such as ``x - y``, that occur in more than one of the roots."""
    places = Counter(expr for root in roots for expr in _outside(root) if expr.op in (*graph.ARITHMETIC, "sqrt"))
    shared = (expr for expr, count in places.items() if count > 1 and expr.free)
    return {expr for expr in shared if expr.op == "sqrt" or sum(map(_is_unknown, _outside(expr))) > 1}


def _is_unknown(expr: Expr) -> bool:
    return expr.op == "variable" or _is_call(expr)


def _named(problem: Problem, granted: list[Expr], hidden: set[Expr]) -> General:
    new: dict[Expr, Expr] = {}
    values: dict[str, Expr] = {}
    for expr in _outside(problem.statement, *granted, *problem.assumptions, hidden=hidden):
        if expr in hidden:
            name = graph.fresh_name(f"q{len(values) + 1}", set(problem.variables))
            new[expr], values[name] = graph.variable(name), expr
        else:
            new[expr] = graph.rebuild(expr, tuple(new[arg] for arg in expr.args))
    # An assumption about anything else is only there for the cited claims to apply.
    names = frozenset().union(*(new[expr].free for expr in (problem.statement, *granted)))
    parts = (part for expr in (*problem.assumptions, *granted) for part in graph.conjuncts(new[expr]))
    assumptions = tuple(part for part in parts if part.free <= names)
    general = Problem(new[problem.statement], assumptions, tuple(sorted(names)), problem.integers & names)
    return General(general, {name: value for name, value in values.items() if name in names})
