"""From expression graphs to terms."""

from __future__ import annotations

from fractions import Fraction

from truncverify.algebra import functions
from truncverify.algebra.calculus import integral, nonnegative_power
from truncverify.algebra.factoring import quotient
from truncverify.algebra.special import TABLE
from truncverify.algebra.terms import PI, Term, Unsupported, constant, exponent, symbol
from truncverify.expression.definitions import definition
from truncverify.expression.graph import ARITHMETIC, Expr

DIRECT = {*ARITHMETIC, *TABLE, "number", "variable", "pi", "pow", "abs", "min", "max", "polygamma"}


def combine(expr: Expr, args: list[Term]) -> Term:
    """The value of an operation in ``DIRECT``, where it is defined. A power's exponent must be a number."""
    match expr.op:
        case "number":
            return constant(expr.value)
        case "variable":
            return symbol(expr.value)
        case "pi":
            return PI
        case "div":
            return quotient(*args)
        case "pow":
            if (power := args[1].rational) is None:
                raise Unsupported("a power whose base may not be positive")
            return nonnegative_power(args[0], exponent(power))
        case "abs":
            return functions.abs_power(args[0], 1)
        case "min" | "max":
            distance = functions.abs_power(args[0] - args[1], 1)
            return (args[0] + args[1] + (distance if expr.op == "max" else -distance)) * Fraction(1, 2)
        case "polygamma":
            return functions.polygamma(int(expr.args[0].value), args[1])
    if expr.op in ARITHMETIC:
        result: Term = ARITHMETIC[expr.op](*args)
        return result
    return TABLE[expr.op].apply(args[0])


def positive_base_power(base: Term, power: Term) -> Term:
    return functions.exp(power * functions.log(base))


class Converter:
    """Reads expressions that have no ``if`` and no ``diff``."""

    def __init__(self) -> None:
        self._done: dict[Expr, Term] = {}

    def term(self, expr: Expr) -> Term:
        if expr not in self._done:
            self._done[expr] = self._convert(expr)
        return self._done[expr]

    def power(self, base: Term, power: Term) -> Term:
        raise Unsupported("a power whose base may not be positive")

    def _convert(self, expr: Expr) -> Term:
        if expr.op == "integral":
            body, low, high = (self.term(expr.args[index]) for index in (0, 2, 3))
            return integral(body, expr.args[1].value, low, high)
        if expr.op in DIRECT:
            args = [self.term(arg) for arg in expr.args]
            return self.power(*args) if expr.op == "pow" and args[1].rational is None else combine(expr, args)
        unfolded = definition(expr)
        if unfolded is None:
            raise Unsupported(f"'{expr.op}' has no normal form")
        return self.term(unfolded)
