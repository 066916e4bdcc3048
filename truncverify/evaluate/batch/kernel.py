"""Expressions evaluated on arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from truncverify.expression.definitions import definition
from truncverify.expression.derivative import expand_derivative
from truncverify.expression.graph import COMPARISONS, Expr
from truncverify.expression.infinity import fold_infinities

_NATIVE: dict[str, Any] = {
    **{name: getattr(np, name) for name in "exp expm1 sqrt abs sin cos tan sinh cosh tanh asin acos atan asinh".split()},
    **{name: getattr(special, name) for name in "erf erfc gamma digamma polygamma".split()},
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "neg": np.negative, "min": np.minimum, "max": np.maximum,
    "div": lambda x, y: np.where(y == 0, np.nan, x / y),
    "log": lambda x: np.where(x > 0, np.log(x), np.nan),
    "log1p": lambda x: np.where(x > -1, np.log1p(x), np.nan),
    "loggamma": lambda x: np.where(x > 0, special.gammaln(x), np.nan),
    "pow": lambda x, y: np.where(np.isnan(x) | np.isnan(y) | ((x == 0) & (y < 0)), np.nan, x**y),
    "normal_cdf": special.ndtr, "sigmoid": special.expit, "softplus": lambda x: np.logaddexp(0, x),
    "if": lambda c, x, y: np.where(c == 1, x, np.where(c == 0, y, np.nan)),
    "and": lambda x, y: np.where(x == 1, y, x), "or": lambda x, y: np.where(x == 0, y, x), "not": lambda x: 1 - x,
    "is_integer": lambda x: np.where(np.isnan(x), np.nan, x == np.floor(x)),
    "defined": lambda x: np.where(np.isnan(x), np.nan, 1.0),
}  # fmt: skip
_LEAVES = {"pi": np.pi, "undefined": np.nan, "true": 1.0, "false": 0.0}


def _value(expr: Expr, point: dict[str, Any], done: dict[Expr, Any]) -> Any:
    if expr not in done:
        done[expr] = _compute(expr, point, done)
    return done[expr]


def _compute(expr: Expr, point: dict[str, Any], done: dict[Expr, Any]) -> Any:
    if expr.op == "variable":
        return point[expr.value]
    if expr.op == "number":
        return np.float64(expr.value if abs(expr.value) < 2**1023 else np.inf if expr.value > 0 else -np.inf)
    if not expr.args:
        return np.float64(expr.value * np.inf if expr.op == "infinity" else _LEAVES[expr.op])
    if expr.op == "diff":
        return _value(fold_infinities(expand_derivative(expr)), point, done)
    if expr.op == "integral":
        low, high = (np.arctan(_value(end, point, done)) for end in expr.args[2:])
        total = 0.0
        for node, weight in zip(*np.polynomial.legendre.leggauss(64), strict=True):
            t = np.tan((low + high + node * (high - low)) / 2)
            total += weight * (1 + t * t) * _value(expr.args[0], point | {expr.args[1].value: t}, {})
        return total * (high - low) / 2
    if expr.op not in _NATIVE and (unfolded := definition(expr)) is not None:
        return _value(unfolded, point, done)
    args = [_value(arg, point, done) for arg in expr.args]
    if expr.op in COMPARISONS:
        return np.where(np.isnan(args[0]) | np.isnan(args[1]), np.nan, COMPARISONS[expr.op](*args))
    return _NATIVE[expr.op](*args)


class Kernel:
    """Evaluates ``outputs`` on arrays of ``inputs``: NaN where undefined, and 1.0 or 0.0 for a condition."""

    def __init__(self, outputs: Sequence[Expr], inputs: Sequence[str], device: str = "cpu") -> None:
        self.outputs, self.inputs, self.device = tuple(map(fold_infinities, outputs)), tuple(inputs), device

    def __call__(self, *arrays: Any) -> tuple[Any, ...]:
        point = {name: np.asarray(array, float) for name, array in zip(self.inputs, arrays, strict=True)}
        shape = np.broadcast_shapes(*(array.shape for array in point.values()))
        done: dict[Expr, Any] = {}
        with np.errstate(all="ignore"):
            return tuple(np.broadcast_to(_value(expr, point, done), shape).copy() for expr in self.outputs)
