"""Folds ``oo`` away, so that no arithmetic has to know of it.

Afterwards it remains only as a limit of an integral, as an infinite end of a quantity, or as the value of a whole
expression. Variables are finite. Forms such as ``oo - oo`` and ``0*oo`` are undefined.
"""

from __future__ import annotations

from truncverify.expression.build import build, is_condition
from truncverify.expression.graph import (
    COMPARISONS,
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    TRUE,
    UNDEFINED,
    ZERO,
    Expr,
    apply,
    rebuild,
    substitute,
    truth,
    walk,
)
from truncverify.formulas import FORMULAS

_ALWAYS_DEFINED = {"number", "variable", "pi", "infinity", "add", "sub", "mul", "neg"}.union(
    name for name, row in FORMULAS.items() if row.domain is None
)


def fold_infinities(root: Expr) -> Expr:
    done: dict[Expr, Expr] = {}
    for expr in walk(root, descend=lambda e: e.has_infinity):
        done[expr] = _fold(expr, tuple(done[arg] for arg in expr.args)) if expr.has_infinity else expr
    return done[root]


def _may_be_infinite(expr: Expr) -> bool:
    return expr.op == "infinity" or (expr.op == "if" and expr.has_infinity and any(map(_may_be_infinite, expr.args)))


def _choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    if not is_condition(then):
        return apply("if", condition, then, otherwise)
    return apply("or", apply("and", condition, then), apply("and", apply("not", condition), otherwise))


def _fold(expr: Expr, args: tuple[Expr, ...]) -> Expr:
    if expr.op == "if" or not any(map(_may_be_infinite, args)):
        return rebuild(expr, args)
    if expr.op in ("diff", "integral") and _may_be_infinite(args[0]):
        return rebuild(expr, (_finite_part(args[0]), *args[1:]))
    for index, arg in enumerate(args):
        if arg.op == "if" and _may_be_infinite(arg):
            then, otherwise = (_fold(expr, (*args[:index], branch, *args[index + 1 :])) for branch in arg.args[1:])
            return _choose(arg.args[0], then, otherwise)
    if expr.op == "integral" or _takes_infinite_ends(expr.op, args):
        return rebuild(expr, args)
    result = _limit(expr.op, args)
    for arg in args:
        # An argument that the result no longer mentions must still be defined.
        if not all(part.op in _ALWAYS_DEFINED for part in walk(arg)):
            defined = apply("defined", arg)
            result = apply("and", defined, result) if is_condition(result) else apply("if", defined, result, UNDEFINED)
    return result


def _finite_part(expr: Expr) -> Expr:
    if expr.op == "if":
        return apply("if", expr.args[0], *map(_finite_part, expr.args[1:]))
    return UNDEFINED if expr.op == "infinity" else expr


def _takes_infinite_ends(op: str, args: tuple[Expr, ...]) -> bool:
    row = FORMULAS.get(op)
    return row is not None and all(
        name in row.infinite for name, arg in zip(row.parameters, args, strict=True) if arg.op == "infinity"
    )


def _signed(sign: int) -> Expr:
    return INFINITY if sign > 0 else MINUS_INFINITY


def _times(sign: int, factor: Expr) -> Expr:
    if factor.op == "infinity":
        return _signed(sign * factor.value)
    return apply("if", factor > 0, _signed(sign), apply("if", factor < 0, _signed(-sign), UNDEFINED))


def _limit(op: str, args: tuple[Expr, ...]) -> Expr:
    """The value of an operation with an infinite argument."""
    signs = [arg.value if arg.op == "infinity" else 0 for arg in args]
    if op in COMPARISONS:
        return truth(COMPARISONS[op](*signs))
    if op in ("is_integer", "defined"):
        return TRUE if op == "defined" else FALSE
    if op in ("add", "sub", "neg"):
        total = signs[0] + signs[1] if op == "add" else sum(signs[:-1]) - signs[-1]
        return _signed(total) if total else UNDEFINED
    if op == "mul":
        return _times(signs[0], args[1]) if signs[0] else _times(signs[1], args[0])
    if op == "div":
        return UNDEFINED if all(signs) else ZERO if signs[1] else _times(signs[0], args[1])
    if op == "pow":
        return _power_limit(*args)
    row = FORMULAS.get(op)
    if row is not None and len(args) == 1:
        limit = row.limits[signs[0] > 0]
        return UNDEFINED if limit is None else fold_infinities(build(limit))
    if row is not None and row.definition is not None and row.domain is None:
        return fold_infinities(substitute(build(row.definition), dict(zip(row.parameters, args, strict=True))))
    return UNDEFINED


def _power_limit(base: Expr, exponent: Expr) -> Expr:
    if base is MINUS_INFINITY:
        if exponent.op != "number" or exponent.value.denominator != 1:
            return UNDEFINED
        if exponent.value > 0 and exponent.value % 2:
            return base
    if base.op == "infinity":
        return fold_infinities(apply("if", apply("eq", exponent, 0), 1, apply("exp", exponent * INFINITY)))
    at_zero = ZERO if exponent is INFINITY else UNDEFINED
    return fold_infinities(apply("if", apply("eq", base, 0), at_zero, apply("exp", exponent * apply("log", base))))
