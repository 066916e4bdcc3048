"""Exact integrals of polynomials, with which a tie can be told from a near miss."""

from __future__ import annotations

from functools import lru_cache
from math import factorial, inf

from truncverify.expression.derivative import derivative
from truncverify.expression.graph import ZERO, Expr, substitute, walk

_HIGHEST_DEGREE = 12


@lru_cache(1 << 10)
def polynomial_integral(integral: Expr) -> Expr | None:
    """A formula that equals the integral wherever the formula is defined. None unless it is of a polynomial."""
    body, bound, low, high = integral.args
    degree = _degree(body, bound.value)
    if degree > _HIGHEST_DEGREE or "infinity" in (low.op, high.op):
        return None
    total = ZERO
    for order in range(1, int(degree) + 2):
        total += substitute(body, {bound.value: low}) * (high - low) ** order / factorial(order)
        body = derivative(body, bound.value)
    return total


def _degree(root: Expr, name: str) -> float:
    """A bound on the degree in ``name``; infinite for anything that is not written as a polynomial."""
    degrees: dict[Expr, float] = {}
    for expr in walk(root, descend=lambda e: name in e.free):
        parts = [degrees[arg] for arg in expr.args] if name in expr.free else []
        if not parts:
            degrees[expr] = name in expr.free
        elif expr.op in ("add", "sub", "neg") or (expr.op == "div" and name not in expr.args[1].free):
            degrees[expr] = max(parts)
        elif expr.op == "mul":
            degrees[expr] = sum(parts)
        elif expr.op == "pow" and expr.args[1].op == "number" and expr.args[1].value in range(1, _HIGHEST_DEGREE + 1):
            degrees[expr] = parts[0] * int(expr.args[1].value)
        else:
            return inf
    return degrees[root]
