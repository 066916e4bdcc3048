"""Symbolic differentiation, branch by branch.

The result is the derivative wherever the expression is smooth. It says nothing of kinks, jumps or the edge of a
domain, and it may be defined where the expression is not: whoever decides a verdict checks those separately.
"""

from __future__ import annotations

from functools import lru_cache

from truncverify.expression.definitions import definition, instantiate
from truncverify.expression.graph import ONE, ZERO, Expr, apply, substitute
from truncverify.formulas import FORMULAS


def _add(left: Expr, right: Expr) -> Expr:
    return right if left is ZERO else left if right is ZERO else left + right


def _sub(left: Expr, right: Expr) -> Expr:
    return left if right is ZERO else -right if left is ZERO else left - right


def _mul(left: Expr, right: Expr) -> Expr:
    if left is ZERO or right is ZERO:
        return ZERO
    return right if left is ONE else left if right is ONE else left * right


def _div(left: Expr, right: Expr) -> Expr:
    return left if left is ZERO or right is ONE else left / right


def _pow(base: Expr, exponent: Expr) -> Expr:
    return ONE if exponent is ZERO else base if exponent is ONE else base**exponent


@lru_cache(maxsize=1 << 16)
def derivative(expr: Expr, name: str) -> Expr:
    """The first derivative with respect to the variable ``name``."""
    if name not in expr.free:
        return ZERO
    match expr.op, expr.args:
        case "variable", _:
            return ONE
        case "if", (condition, then, otherwise):
            return apply("if", condition, derivative(then, name), derivative(otherwise, name))
        case "diff", _:
            return derivative(expand_derivative(expr), name)
        case "integral", _:
            return _leibniz(expr, name)
        case "neg", (inner,):
            return _sub(ZERO, derivative(inner, name))
        case "add" | "sub" | "mul" | "div" | "pow", (left, right):
            return _arithmetic(expr, derivative(left, name), derivative(right, name))
        case "polygamma", (order, inner):
            return _mul(apply("polygamma", order + 1, inner), derivative(inner, name))
    if text := FORMULAS[expr.op].derivative:
        return _mul(instantiate(text, expr), derivative(expr.args[0], name))
    unfolded = definition(expr)
    assert unfolded is not None, f"{expr.op} has neither a derivative nor a definition"
    return derivative(unfolded, name)


def _arithmetic(expr: Expr, d_left: Expr, d_right: Expr) -> Expr:
    left, right = expr.args
    match expr.op:
        case "add":
            return _add(d_left, d_right)
        case "sub":
            return _sub(d_left, d_right)
        case "mul":
            return _add(_mul(d_left, right), _mul(left, d_right))
        case "div":
            return _div(_sub(d_left, _mul(expr, d_right)), right)
    in_base = _mul(_mul(right, _pow(left, right - 1)), d_left)
    return _add(in_base, _mul(_mul(expr, apply("log", left)), d_right))


def _leibniz(integral: Expr, name: str) -> Expr:
    body, bound, low, high = integral.args
    at_low, at_high = (_mul(substitute(body, {bound.value: end}), derivative(end, name)) for end in (low, high))
    inside = ZERO if name == bound.value else derivative(body, name)
    return _add(_sub(at_high, at_low), ZERO if inside is ZERO else apply("integral", inside, bound, low, high))


def expand_derivative(diff: Expr) -> Expr:
    """The formula for a ``diff`` node."""
    body, bound, at = diff.args
    for _ in range(diff.value):
        body = derivative(body, bound.value)
    return substitute(body, {bound.value: at})
