"""An expression graph to a float program. An undefined value becomes NaN, and no operation loses a NaN."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache, reduce
from operator import and_, or_
from typing import NamedTuple

from truncverify.errors import InputError
from truncverify.evaluate.batch.edges import derivative_at_edges
from truncverify.evaluate.batch.kinks import smoothness
from truncverify.evaluate.batch.program import (
    ALWAYS,
    NEVER,
    Routine,
    Value,
    as_value,
    call,
    equal,
    is_finite,
    is_number,
    rint,
    select,
    sqrt,
    trace,
    whole_power,
)
from truncverify.evaluate.batch.quadrature import integrate
from truncverify.evaluate.batch.recipes import RECIPES, exponential
from truncverify.evaluate.precise import Undefined, Unknown, enclose
from truncverify.expression.build import build, is_condition
from truncverify.expression.definitions import domain
from truncverify.expression.derivative import expand_derivative
from truncverify.expression.graph import ARITHMETIC, BINDERS, Expr, walk
from truncverify.formulas import FORMULAS, QUANTITIES

_LARGEST_MULTIPLIED_POWER = 16
_CONSTANT_BITS, _CONSTANT_EXTRA_BITS = 80, 600
_NAN_OUTSIDE_DOMAIN = {"sqrt", "asin", "acos", "tan"}
"""These need no test of their domain. No float is a pole of the tangent."""
_row_text = cache(build)


class _Truth(NamedTuple):
    """A condition is undefined where it neither holds nor fails."""

    holds: Value
    fails: Value


def lower(outputs: Sequence[Expr], inputs: Sequence[str], *, hasty: bool = False) -> Routine:
    """The routine that takes the inputs to the outputs. A condition gives 1 or 0."""

    if missing := sorted(set().union(*(expr.free for expr in outputs)) - set(inputs)):
        raise InputError(f"'{missing[0]}' is not among the inputs")

    def function(*values: Value) -> list[Value]:
        scope = Scope(dict(zip(inputs, values, strict=True)), hasty=hasty)
        return [scope.choose(expr, 1, 0) if is_condition(expr) else scope.value(expr) for expr in outputs]

    return trace(function, len(inputs))


@lru_cache(1 << 12)
def _constant(expr: Expr) -> float | None:
    """The float nearest to an expression without variables, unless that is hard to find."""
    if expr.op == "infinity":
        return float(expr.value * math.inf)
    if expr.op == "number" and abs(expr.value) < 2**1023:
        return float(expr.value)
    if is_condition(expr) or expr.has_infinity or any(part.op == "integral" for part in walk(expr)):
        return None
    try:
        return float(enclose(expr, {}, _CONSTANT_BITS, _CONSTANT_EXTRA_BITS))
    except Undefined:
        return math.nan
    except Unknown:
        return math.nan if not expr.args else None


def _all(masks: Iterable[Value]) -> Value:
    return reduce(and_, masks, ALWAYS)


class Scope:
    """Lowers expressions in which each variable stands for a value.

    If ``hasty``, an integral that does not settle gets no second try. A search would rather move on.
    """

    def __init__(self, variables: Mapping[str, Value], *, hasty: bool = False) -> None:
        self._variables, self._hasty = variables, hasty
        self._values: dict[Expr, Value] = {}
        self._truths: dict[Expr, _Truth] = {}

    def value(self, expr: Expr) -> Value:
        if expr not in self._values:
            self._lower(expr)
        return self._values[expr]

    def truth(self, condition: Expr) -> _Truth:
        if condition not in self._truths:
            self._lower(condition)
        return self._truths[condition]

    def choose(self, condition: Expr, then: Value | float, otherwise: Value | float) -> Value:
        holds, fails = self.truth(condition)
        return select(holds, then, select(fails, otherwise, math.nan))

    def _lower(self, root: Expr) -> None:
        def is_new(expr: Expr) -> bool:
            return expr not in self._values and expr not in self._truths

        def needs_arguments(expr: Expr) -> bool:
            return is_new(expr) and expr.op not in BINDERS and (bool(expr.free) or _constant(expr) is None)

        for expr in filter(is_new, walk(root, descend=needs_arguments)):
            if is_condition(expr):
                self._truths[expr] = self._condition(expr)
            else:
                self._values[expr] = self._number(expr)

    def _condition(self, expr: Expr) -> _Truth:
        if expr.op in ("true", "false"):
            return _Truth(ALWAYS, NEVER) if expr.op == "true" else _Truth(NEVER, ALWAYS)
        if expr.op in ("and", "or", "not"):
            first, last = self.truth(expr.args[0]), self.truth(expr.args[-1])
            if expr.op == "and":
                return _Truth(first.holds & last.holds, first.fails | (first.holds & last.fails))
            if expr.op == "or":
                return _Truth(first.holds | (first.fails & last.holds), first.fails & last.fails)
            return _Truth(first.fails, first.holds)
        x, y = self.value(expr.args[0]), self.value(expr.args[-1])
        match expr.op:
            case "lt":
                return _Truth(x < y, x >= y)
            case "le":
                return _Truth(x <= y, x > y)
            case "eq":
                return _Truth(equal(x, y), (x < y) | (x > y))
            case "ne":
                return _Truth((x < y) | (x > y), equal(x, y))
            case "is_integer":
                whole = equal(x - rint(x), 0)
                return _Truth(whole, is_number(x) & ~whole)
        return _Truth(is_number(x), NEVER)

    def _number(self, expr: Expr) -> Value:
        if not expr.free and (constant := _constant(expr)) is not None:
            return as_value(constant)
        match expr.op:
            case "variable":
                return self._variables[expr.value]
            case "if":
                return self.choose(expr.args[0], *map(self.value, expr.args[1:]))
            case "diff":
                return self._derivative(expr)
            case "integral":
                return self._integral(expr)
        args = [self.value(arg) for arg in expr.args]
        if expr.op in FORMULAS:
            return _named_function(expr.op, args)
        value = _power(expr.args[1], *args) if expr.op == "pow" else ARITHMETIC[expr.op](*args)
        return select(self.truth(domain(expr)).fails, math.nan, value)

    def _derivative(self, diff: Expr) -> Value:
        body, bound, at = diff.args
        place = self.value(at)
        there = self if at is bound else Scope({**self._variables, bound.value: place}, hasty=self._hasty)
        defined = is_number(there.value(body))
        if test := smoothness(body, bound.value, diff.value):
            suspect = reduce(or_, (there.truth(tie).holds for tie in test.ties))
            defined &= ~suspect | equal(there._seldom(test.sides_agree, suspect), 1)
        value = self.value(expand_derivative(diff))
        if (at_edges := derivative_at_edges(body, bound.value, diff.value)) is not None:
            lost = defined & ~is_number(value)
            value = select(lost, there._seldom(at_edges, lost), value)
        return select(defined & is_number(place), value, math.nan)

    def _seldom(self, expr: Expr, where: Value) -> Value:
        """A value that is worked out only where it is needed."""
        names = sorted(expr.free)
        return call(lower([expr], names, hasty=self._hasty), *(self._variables[name] for name in names), where=where)[0]

    def _integral(self, integral: Expr) -> Value:
        body, bound = integral.args[:2]
        low, high = map(self.value, integral.args[2:])
        if bound.value not in body.free and not integral.has_infinity:
            return select(equal(low, high), 0, self.value(body) * (high - low))
        names = sorted(body.free - bound.free)

        def integrand(*values: Value) -> Value:
            return Scope(dict(zip([bound.value, *names], values, strict=True)), hasty=True).value(body)

        # Tries would multiply in nested integrals.
        hasty = self._hasty or any(part.op == "integral" for part in walk(body))
        return integrate(integrand, low, high, [self._variables[name] for name in names], hasty=hasty)


def _power(exact_exponent: Expr, base: Value, exponent: Value) -> Value:
    power = exact_exponent.value if exact_exponent.op == "number" else None
    if power is None or power.denominator > 2 or not 0 < abs(power) <= _LARGEST_MULTIPLIED_POWER:
        return select(is_number(base) & is_number(exponent), exponential.pow(base, exponent), math.nan)
    whole = int(abs(power))
    value = whole_power(base, whole) if whole else sqrt(base)
    if whole and power.denominator == 2:
        value *= sqrt(base)
    return value if power > 0 else 1 / value


def _named_function(name: str, args: list[Value]) -> Value:
    row = FORMULAS[name]
    arguments = dict(zip(row.parameters, args, strict=True))
    # The row's texts are lowered as they stand, without folding oo, because an infinite end can arrive in an array.
    scope = Scope(arguments)
    value = RECIPES[name](*args) if name in RECIPES else scope.value(_row_text(row.float_form or row.definition or ""))
    if row.domain is not None and name not in _NAN_OUTSIDE_DOMAIN:
        value = select(scope.truth(_row_text(row.domain)).holds, value, math.nan)
    if name in QUANTITIES:
        usable = _all(is_number(arg) if key in row.infinite else is_finite(arg) for key, arg in arguments.items())
        value = select(usable, value, math.nan)
    return value
