"""One quick try in plain ball arithmetic, which settles an ordinary point. Anything doubtful is left to ``precise``."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from flint import arb

from truncverify.algebra.balls import WorkingPrecision, normal_cdf
from truncverify.evaluate.precise import Evaluator, Undefined, Unknown
from truncverify.expression.build import is_condition
from truncverify.expression.definitions import definition, domain
from truncverify.expression.graph import ARITHMETIC, BINDERS, TRUE, Expr

_Step: TypeAlias = Callable[[list[Any]], Any]
"""Gives one node's value. The list holds the arguments, and then a place for each value that is worth keeping."""


def _doubt(*_: object) -> Any:
    raise Unknown("plain balls cannot tell")


_METHODS = ("exp", "expm1", "log", "log1p", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    **{name: getattr(arb, name) for name in (*_METHODS, "asinh", "atanh", "erf", "gamma", "digamma", "min", "max")},
    "pow": operator.pow,
    "abs": abs,
    "softplus": lambda x: x.exp().log1p(),
    "loggamma": arb.lgamma,
    "normal_cdf": normal_cdf,
    "not": operator.not_,
    # Between balls, True is certain and False means nothing.
    "lt": lambda x, y: x < y or (False if x >= y else _doubt()),
    "le": lambda x, y: x <= y or (False if x > y else _doubt()),
    "eq": lambda x, y: x == y or (False if x != y else _doubt()),
    "ne": lambda x, y: x != y or (False if x == y else _doubt()),
    "is_integer": lambda x: x.is_integer() or (_doubt() if x.contains_integer() else False),
}


class PlainBalls:
    """An expression prepared for one precision. Each operation runs only where its domain certainly holds."""

    def __init__(self, expr: Expr, parameters: Sequence[str], precision: int) -> None:
        self._parameters, self._precision = parameters, precision
        self._constants = Evaluator({}, precision)
        self._steps: dict[Expr, _Step] = {}
        self._blank: list[None] = []
        try:
            self._root = self._step(expr)
        except RecursionError:
            self._root = _doubt

    def __call__(self, arguments: list[Any]) -> arb | None:
        """A ball that holds the value at finite balls, or None. It may be wide, or not finite."""
        with WorkingPrecision(self._precision):
            try:
                value: arb = self._root(arguments + self._blank)
            except (Unknown, RecursionError):
                return None
        return value

    def _step(self, expr: Expr) -> _Step:
        if expr not in self._steps:
            self._steps[expr] = self._prepare(expr)
        return self._steps[expr]

    def _prepare(self, expr: Expr) -> _Step:
        if expr.op == "variable":
            return operator.itemgetter(self._parameters.index(expr.value))
        if expr.op in (*BINDERS, "infinity"):
            return _doubt
        if not expr.free:
            try:
                constant = self._constants.holds(expr) if is_condition(expr) else self._constants.ball(expr)
            except (Undefined, Unknown):
                return _doubt
            return lambda _: constant
        args = [self._step(arg) for arg in expr.args]
        match expr.op, args:
            case "if", (test, then, otherwise):
                return self._kept(lambda known: (then if test(known) else otherwise)(known))
            case "and", (first, second):
                return self._kept(lambda known: first(known) and second(known))
            case "or", (first, second):
                return self._kept(lambda known: first(known) or second(known))
        step = self._operation(expr, args)
        if (condition := domain(expr)) is TRUE:
            return step
        inside = self._step(condition)
        return lambda known: step(known) if inside(known) else _doubt()

    def _operation(self, expr: Expr, args: list[_Step]) -> _Step:
        operation = _OPERATIONS.get(expr.op)
        if operation is None:
            body = _doubt if (unfolded := definition(expr)) is None else self._step(unfolded)
            # A definition may drop an argument, which must have a value all the same.
            needed = [step for step, arg in zip(args, expr.args, strict=True) if arg.op != "infinity"]
            return self._kept(lambda known: [step(known) for step in needed] and body(known))
        if len(args) == 1:
            (inner,) = args
            return self._kept(lambda known: operation(inner(known)))
        left, right = args
        place = self._place()

        def binary(known: list[Any]) -> Any:
            if (value := known[place]) is None:
                value = known[place] = operation(left(known), right(known))
            return value

        return binary

    def _place(self) -> int:
        self._blank.append(None)
        return len(self._parameters) + len(self._blank) - 1

    def _kept(self, step: _Step) -> _Step:
        place = self._place()

        def kept(known: list[Any]) -> Any:
            if (value := known[place]) is None:
                value = known[place] = step(known)
            return value

        return kept
