"""The signs that an expression can take, as far as its form and the assumptions show."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

from truncverify.expression.graph import TRUE, Expr

ANY, POSITIVE, NON_NEGATIVE = frozenset({-1, 0, 1}), frozenset({1}), frozenset({0, 1})
_ALWAYS_POSITIVE = {"pi", "exp", "cosh", "sigmoid", "softplus", "normal_pdf", "normal_cdf", "erfc"}
_SIGN_OF_ARGUMENT = {"sinh", "tanh", "asinh", "atanh", "atan", "asin", "erf", "expm1", "log1p"}
_ALLOWED = {"lt": POSITIVE, "le": NON_NEGATIVE, "ne": frozenset({-1, 1})}


def _sum(left: frozenset[int], right: frozenset[int]) -> frozenset[int]:
    pairs = list(product(left, right))
    return ANY if any(a * b < 0 for a, b in pairs) else frozenset(a or b for a, b in pairs)


def _negated(signs: frozenset[int]) -> frozenset[int]:
    return frozenset(-sign for sign in signs)


class Signs:
    def __init__(self, assumptions: Iterable[Expr]) -> None:
        self._known: dict[Expr, frozenset[int]] = {}
        self._found: dict[Expr, frozenset[int]] = {}
        comparisons = [condition for condition in assumptions if condition.op in _ALLOWED]
        # Forwards and backwards, so that a sign travels along a chain such as 0 < x < y < z from either end.
        for condition in (*comparisons, *reversed(comparisons), *comparisons):
            (left, right), gap = condition.args, _ALLOWED[condition.op]
            self._learn(right, _sum(self.of(left), gap))
            self._learn(left, _sum(self.of(right), _negated(gap)))
            self._learn(right - left, gap)
            self._learn(left - right, _negated(gap))

    def _learn(self, expr: Expr, signs: frozenset[int]) -> None:
        if expr.free and signs and signs != ANY and not self._known.get(expr, ANY) <= signs:
            self._known[expr] = self._known.get(expr, ANY) & signs or signs
            self._found.clear()
            if expr.op in ("mul", "div") and signs in (POSITIVE, _negated(POSITIVE)):
                for part, other in (expr.args, expr.args[::-1]):
                    self._learn(part, frozenset(a * b for a, b in product(signs, self.of(other) - {0})))

    def of(self, expr: Expr) -> frozenset[int]:
        if expr not in self._found:
            self._found[expr] = self._by_form(expr) & self._known.get(expr, ANY) or ANY
        return self._found[expr]

    def shows(self, condition: Expr) -> bool:
        """Whether signs alone show that the condition holds."""
        if condition.op in ("and", "or"):
            return (all if condition.op == "and" else any)(map(self.shows, condition.args))
        if condition.op in _ALLOWED:
            return self.of(condition.args[1] - condition.args[0]) <= _ALLOWED[condition.op]
        return condition is TRUE

    def _by_form(self, expr: Expr) -> frozenset[int]:
        op, args = expr.op, expr.args
        if op in ("number", "infinity"):
            return frozenset({(expr.value > 0) - (expr.value < 0)})
        if op in _ALWAYS_POSITIVE:
            return POSITIVE
        if op in _SIGN_OF_ARGUMENT:
            return self.of(args[0])
        match op:
            case "neg":
                return _negated(self.of(args[0]))
            case "add":
                return _sum(self.of(args[0]), self.of(args[1]))
            case "sub":
                return _sum(self.of(args[0]), _negated(self.of(args[1])))
            case "mul" | "div":
                return frozenset(a * b for a, b in product(self.of(args[0]), self.of(args[1])) if b or op == "mul")
            case "abs" | "sqrt":
                return frozenset(map(abs, self.of(args[0])))
            case "min" | "max":
                return frozenset(map(min if op == "min" else max, product(self.of(args[0]), self.of(args[1]))))
            case "log" | "log2":
                return self.of(args[0] - 1)
            case "if":
                return self.of(args[1]) | self.of(args[2])
            case "pow" if args[1].op == "number" and args[1].value:
                return self.of(args[0]) if args[1].value % 2 == 1 else frozenset(map(abs, self.of(args[0])))
            case "pow" if self.of(args[0]) == POSITIVE:
                return POSITIVE
        return ANY
