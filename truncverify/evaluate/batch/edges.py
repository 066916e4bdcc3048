"""A derivative's formula for the points at which the plain one meets 0*oo: a base of 0, or an infinite end."""

from __future__ import annotations

from functools import lru_cache

from truncverify.expression.derivative import derivative
from truncverify.expression.graph import (
    BINDERS,
    INFINITY,
    MINUS_INFINITY,
    Expr,
    apply,
    rebuild,
    substitute,
    variable,
    walk,
)
from truncverify.formulas import QUANTITIES

_LOWER_ENDS = ("a", "r")
_HELD = variable("held'")
"""The variable of differentiation, where it is to be treated as a constant."""


@lru_cache(1 << 10)
def derivative_at_edges(body: Expr, name: str, order: int) -> Expr | None:
    """It holds where the body is defined and smooth. None if the body has no such points."""
    done: dict[Expr, Expr] = {}
    for expr in walk(body, descend=lambda part: name in part.free and part.op not in BINDERS):
        if name not in expr.free or expr.op in BINDERS:
            done[expr] = expr
            continue
        part = rebuild(expr, tuple(done[arg] for arg in expr.args))
        done[expr] = _power(part, name, order) if part.op == "pow" else _with_ends(part, 0)
    if (formula := done[body]) is body:
        return None
    for _ in range(order):
        formula = derivative(formula, name)
    return substitute(formula, {_HELD.value: variable(name)})


def _power(power: Expr, name: str, order: int) -> Expr:
    base, exponent = power.args
    if exponent.op == "number":
        return power
    if name not in exponent.free:
        # The power rule multiplies a pole by 0 once it has used up a whole exponent.
        for whole in range(order):
            power = apply("if", apply("eq", exponent, whole), base**whole, power)
        return power
    # The terms with log(base) vanish at 0 as long as they keep a positive power of the base.
    vanishing = apply("and", apply("eq", base, 0), exponent > (order - 1 if name in base.free else 0))
    return apply("if", vanishing, base ** substitute(exponent, {name: _HELD}), power)


def _with_ends(call: Expr, start: int) -> Expr:
    """A quantity, with a branch for each way in which its arguments from ``start`` on may be infinite."""
    if (row := QUANTITIES.get(call.op)) is None:
        return call
    for place in range(start, len(call.args)):
        if row.parameters[place] in row.infinite and call.args[place].free:
            end = MINUS_INFINITY if row.parameters[place] in _LOWER_ENDS else INFINITY
            endless = rebuild(call, (*call.args[:place], end, *call.args[place + 1 :]))
            branches = _with_ends(endless, place + 1), _with_ends(call, place + 1)
            return apply("if", apply("eq", call.args[place], end), *branches)
    return call
