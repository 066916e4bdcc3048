"""Conditions as numbers to minimise, and a bound on what rounding does to those numbers."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial, reduce

from truncverify.expression.derivative import derivative, expand_derivative
from truncverify.expression.graph import (
    COMPARISONS,
    ONE,
    PI,
    TRUE,
    UNDEFINED,
    ZERO,
    Expr,
    apply,
    number,
    rebuild,
    substitute,
    variable,
    walk,
)

_ROUNDING = number(Fraction(1, 2**50))
_UNDERFLOW = number(Fraction(1, 2**960))
# Errors that a formula's own recipe may make, in roundings.
_QUANTITY_ERROR, _QUADRATURE_ERROR = 2**10, 2**24
_MOST_TERMS = 32
_SIGNS_OF_ARGUMENTS = {"add": (1, 1), "sub": (1, -1), "neg": (-1,)}


@lru_cache(maxsize=1 << 12)
def without_not(condition: Expr, negate: bool = False) -> Expr:
    """The same condition, or its negation, with ``not`` pushed into the comparisons."""
    op, args = condition.op, condition.args
    if op == "not":
        return without_not(args[0], not negate)
    if op in ("and", "or"):
        return apply("and" if (op == "and") != negate else "or", *(without_not(arg, negate) for arg in args))
    if negate and op in ("lt", "le", "eq", "ne"):
        return apply({"lt": "le", "le": "lt", "eq": "ne", "ne": "eq"}[op], args[1], args[0])
    return apply("not", condition) if negate else condition


def without_derivatives(root: Expr) -> Expr:
    """Each derivative replaced by its formula, which is quicker to evaluate and blind to kinks."""
    done: dict[Expr, Expr] = {}
    for expr in walk(root):
        rebuilt = rebuild(expr, tuple(done[arg] for arg in expr.args))
        done[expr] = expand_derivative(rebuilt) if rebuilt.op == "diff" else rebuilt
    return done[root]


@lru_cache(maxsize=1 << 12)
def margin(condition: Expr) -> Expr:
    """Positive where a condition without ``not`` holds with room to spare, and negative where it fails."""
    op, args = condition.op, condition.args
    if op in ("lt", "le"):
        return args[1] - args[0]
    if op in ("eq", "ne"):
        distance = apply("abs", args[1] - args[0])
        return distance if op == "ne" else -distance
    if op == "is_integer":
        return -apply("abs", apply("sin", PI * args[0]))
    if op == "not":
        return -margin(args[0])
    if op in ("and", "or"):
        first, second = map(margin, args)
        # Like the condition, it does not evaluate a second part that may be undefined once the first has decided.
        decided = args[0] if op == "or" else apply("not", args[0])
        return apply("if", decided, first, apply("min" if op == "and" else "max", first, second))
    if op == "defined":
        return 1 + 0 * args[0]
    return ONE if condition is TRUE else -ONE


def _terms(condition: Expr) -> list[tuple[int, Expr]]:
    """The terms that a comparison weighs against each other, each with its sign in the margin."""
    pending = [(-1, condition.args[0]), (1, condition.args[1])] if condition.op in COMPARISONS else []
    terms: list[tuple[int, Expr]] = []
    while pending:
        sign, expr = pending.pop()
        if expr.op in _SIGNS_OF_ARGUMENTS and len(terms) + len(pending) < _MOST_TERMS:
            pending += [(sign * own, arg) for own, arg in zip(_SIGNS_OF_ARGUMENTS[expr.op], expr.args, strict=True)]
        elif expr is not ZERO:
            terms.append((sign, expr))
    return terms


@dataclass(frozen=True, eq=False)
class Aim:
    """A condition that the search tries to break."""

    margin: Expr
    scale: Expr
    """The total size of the terms. Dividing by it keeps a descent from sliding to where both sides vanish."""
    relative: Expr
    """Like margin/scale near a tie, but it still has a slope where one side is far larger than the other."""
    breaks_at_zero: bool
    is_distance: bool
    """The margin is never negative, and has a corner where it is zero."""

    @staticmethod
    def at(condition: Expr) -> Aim:
        condition = without_not(without_derivatives(condition))
        parts = walk(condition, descend=lambda e: e.op in ("and", "or"))
        strict = any(part.op in ("lt", "ne", "not") for part in parts)
        gap, terms = margin(condition), _terms(condition)
        scale = _total(*(_size(term) for _, term in terms)) if len(terms) > 1 else ONE
        relative = gap / scale
        if condition.op in ("lt", "le") and len(terms) > 1:
            against = _total(*(apply("max", -term if sign > 0 else term, 0) for sign, term in terms))
            relative = apply("if", apply("and", against > 0, gap > 0), apply("log1p", gap / against), relative)
        return Aim(gap, scale, relative, strict, condition.op == "ne")


def rounding_error(root: Expr) -> Expr:
    """An estimate, to first order, of how far the float64 value of an expression can be from the true one."""
    errors: dict[Expr, Expr] = {}
    for expr in walk(root, descend=lambda e: e.op != "integral"):
        errors[expr] = _error(expr, errors)
    return _ROUNDING * errors[root]


def _total(*parts: Expr) -> Expr:
    return reduce(partial(apply, "add"), [part for part in parts if part is not ZERO] or [ZERO])


def _size(expr: Expr) -> Expr:
    return number(abs(expr.value)) if expr.op == "number" else apply("abs", expr)


def _scaled(error: Expr, factor: Expr) -> Expr:
    return ZERO if error is ZERO else error * _size(factor)


def _error(expr: Expr, errors: dict[Expr, Expr]) -> Expr:
    """The error of one node in roundings, given its arguments' errors."""
    op, args, size = expr.op, expr.args, _size(expr)
    if op == "integral":
        return _QUADRATURE_ERROR * size + _UNDERFLOW
    if op == "infinity" or (op == "number" and expr.value.denominator <= 2 and abs(expr.value) < 2**50):
        return ZERO
    if not args:
        return size
    inner = [errors[arg] for arg in args]

    def relative(index: int) -> Expr:
        return ZERO if inner[index] is ZERO else inner[index] / (_size(args[index]) + _UNDERFLOW)

    match op:
        case "neg" | "abs":
            return inner[0]
        case "add" | "sub":
            return _total(*inner, size)
        case "mul":
            return _total(_scaled(inner[0], args[1]), _scaled(inner[1], args[0]), size, _UNDERFLOW)
        case "div":
            return _total(_total(inner[0], _scaled(inner[1], expr)) / _size(args[1]), size, _UNDERFLOW)
        case "if":
            return apply("if", args[0], inner[1], inner[2])
        case "min" | "max":
            return apply("if", args[0] < args[1], *(inner if op == "min" else inner[::-1]))
        case "sqrt":
            return _total(expr * _total(ONE, relative(0)))
        case "pow":
            by_exponent = _scaled(inner[1], apply("log", _size(args[0]) + _UNDERFLOW))
            return size * _total(ONE, _scaled(relative(0), args[1]), by_exponent) + _UNDERFLOW
        case "lt" | "le" | "eq" | "ne" | "and" | "or" | "not" | "is_integer" | "defined":
            return UNDEFINED
    if len(args) > 1:
        return size * _total(number(_QUANTITY_ERROR), *map(relative, range(len(args)))) + _UNDERFLOW
    slope = substitute(derivative(apply(op, variable("x")), "x"), {"x": args[0]})
    return _total(_scaled(inner[0], slope), size, _UNDERFLOW)
