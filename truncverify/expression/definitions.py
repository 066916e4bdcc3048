"""The table's facts about one application of a function, as graphs."""

from __future__ import annotations

from functools import cache

from truncverify.expression.build import build
from truncverify.expression.graph import FALSE, TRUE, Expr, apply, substitute
from truncverify.expression.infinity import fold_infinities
from truncverify.formulas import FORMULAS


@cache
def _template(text: str, infinite_ends: tuple[tuple[str, Expr], ...]) -> Expr:
    return fold_infinities(substitute(build(text), dict(infinite_ends)))


def instantiate(text: str, call: Expr) -> Expr:
    """A text from the row of ``call``'s function, with the call's arguments in place of the parameters."""
    arguments = dict(zip(FORMULAS[call.op].parameters, call.args, strict=True))
    infinite_ends = tuple((name, arg) for name, arg in arguments.items() if arg.op == "infinity")
    return substitute(_template(text, infinite_ends), arguments)


def definition(expr: Expr) -> Expr | None:
    """One step of unfolding, equal to ``expr`` wherever that is defined. None for a primitive."""
    row = FORMULAS.get(expr.op)
    return None if row is None or row.definition is None else instantiate(row.definition, expr)


def domain(expr: Expr) -> Expr:
    """The condition under which the outermost operation is defined, given that its arguments are.

    It says nothing of whether a derivative exists or an integral converges.
    """
    if expr.op == "undefined":
        return FALSE
    if expr.op == "div":
        return apply("ne", expr.args[1], 0)
    if expr.op == "pow":
        return _power_domain(*expr.args)
    row = FORMULAS.get(expr.op)
    return TRUE if row is None or row.domain is None else instantiate(row.domain, expr)


def _power_domain(base: Expr, exponent: Expr) -> Expr:
    if exponent.op == "number" and exponent.value.denominator == 1:
        return TRUE if exponent.value >= 0 else apply("ne", base, 0)
    if exponent.op == "number":
        return base >= 0 if exponent.value > 0 else base > 0
    at_zero = apply("and", apply("eq", base, 0), exponent >= 0)
    return apply("or", base > 0, apply("or", at_zero, apply("and", base < 0, apply("is_integer", exponent))))
