"""Removes a parameter that only sets the scale or the origin of the other variables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import fmpq, fmpq_mat

from truncverify.algebra.calculus import substitute
from truncverify.algebra.signs import POSITIVE
from truncverify.algebra.terms import Atom, Monomial, Term, Unsupported, exponent, rational, symbol
from truncverify.expression.graph import fresh_name
from truncverify.search.proof.plans import Move, Next, Plan, plan
from truncverify.search.proof.position import Position


def remove_parameter(position: Position) -> Iterator[Move]:
    """Each change is a parameter, and for each other variable x a factor and a shift: ``x = factor*y + shift``."""
    if not 1 < len(position.variables) <= 6:
        return
    for parameter, change in (*_scalings(position), *_shifts(position)):
        position.spend(30 + 10 * len(position.term))
        with suppress(Unsupported):
            term = position.term
            for name, (factor, shift) in change.items():
                term = substitute(term, name, factor * symbol(name) + shift)
            if change and not any(parameter in base.free for base, _ in position.context.split(term)[1]):
                yield Move(0, _changed(position, change))
                return


def _changed(position: Position, change: dict[str, tuple[Term, Term]]) -> Plan:
    steps: Next = None
    taken = set(position.goal.variables)
    for name, (factor, shift) in change.items():
        taken.add(new := next((letter for letter in "yzuvw" if letter not in taken), fresh_name(name, taken)))
        value = (symbol(name) - shift) * (
            factor.atoms[0].power(-min(factor.coefficients(factor.atoms[0]))) if factor.atoms else factor
        )
        steps = plan(
            "name",
            plan("substitute", steps, variable=name, value=factor * symbol(new) + shift),
            variable=new,
            value=value,
        )
    assert isinstance(steps, Plan)
    return steps


def _shifts(position: Position) -> Iterator[tuple[str, dict[str, tuple[Term, Term]]]]:
    differences = [
        term
        for term in position.arguments
        if len(term.free) == 2 and all(each.kind == "variable" for each in term.atoms)
    ]
    for parameter in position.variables if differences else ():
        if all(parameter in term.free for term in differences):
            others = {name for term in differences for name in term.free} - {parameter} - position.goal.integers
            yield parameter, {name: (symbol(name) ** 0, symbol(parameter)) for name in sorted(others)}


def _scalings(position: Position) -> Iterator[tuple[str, dict[str, tuple[Term, Term]]]]:
    """Give each variable a weight so that the target and the facts are homogeneous."""
    terms = [position.term, *position.context.facts]
    names = sorted(frozenset().union(*(term.free for term in terms)))
    rows: list[list[Fraction]] = [
        [Fraction(name == whole) for name in names] for whole in sorted(position.goal.integers)
    ]

    def of_monomial(monomial: Monomial) -> list[Fraction]:
        parts = [[power * weight for weight in of_atom(each)] for each, power in sorted(monomial)]
        return [sum(column, Fraction()) for column in zip([Fraction()] * len(names), *parts, strict=True)]

    def of_atom(each: Atom) -> list[Fraction]:
        inner = [of_term(arg) for arg in each.args if each.kind != "integral"]
        if each.kind in ("base", "abs"):
            return inner[0]
        rows.extend(inner if each.kind != "log" else [])
        return [Fraction(each.kind == "variable" and each.label == name) for name in names]

    def of_term(term: Term) -> list[Fraction]:
        first, *others = (of_monomial(monomial) for monomial, _ in term.ordered)
        rows.extend([a - b for a, b in zip(other, first, strict=True)] for other in others)
        return first

    for term in terms:
        position.spend(3 * len(term))
        of_term(term)
    distinct = list(dict.fromkeys(map(tuple, rows))) or [tuple(Fraction() for _ in names)]
    whole, _ = fmpq_mat([[rational(entry) for entry in row] for row in distinct]).numer_denom()
    basis, count = whole.nullspace()
    for column in range(count):
        weights = {name: basis[index, column] for index, name in enumerate(names) if basis[index, column]}
        for parameter in (name for name in weights if name in position.variables):
            if position.context.signs(symbol(parameter)) == POSITIVE:
                (scale,), origin = symbol(parameter).atoms, symbol(parameter) * 0
                powers = {name: exponent(fmpq(weight, weights[parameter])) for name, weight in weights.items()}
                yield (
                    parameter,
                    {name: (scale.power(power), origin) for name, power in powers.items() if name != parameter},
                )
