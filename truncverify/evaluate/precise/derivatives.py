"""Whether a derivative exists at a point, and a formula for it there."""

from __future__ import annotations

from contextlib import suppress
from itertools import accumulate
from math import factorial
from typing import TYPE_CHECKING

from flint import acb, arb

from truncverify.algebra.balls import WorkingPrecision, only_integer
from truncverify.evaluate.precise.approach import Approach, towards
from truncverify.evaluate.precise.expansions import UNIT, Expansions, power_of_t
from truncverify.evaluate.precise.facts import derivative_formula, domain, unfolded
from truncverify.evaluate.precise.outcomes import Undefined, Unknown, undefined_is_unknown
from truncverify.evaluate.precise.regions import Exhausted, Region, Surroundings
from truncverify.expression.derivative import derivative
from truncverify.expression.graph import (
    ARITHMETIC,
    BINDERS,
    COMPARISONS,
    ONE,
    ZERO,
    Expr,
    apply,
    number,
    rebuild,
    substitute,
    variable,
    walk,
)
from truncverify.formulas import FORMULAS

if TYPE_CHECKING:
    from truncverify.evaluate.precise.evaluator import Evaluator

_CHECKING_BITS = 64
_DEEP = 100
_TAIL_STARTS = (16, 256, 65536)


class _NotSmooth(Unknown):
    """The point lies on the boundary of a branch or of a domain."""


def derivative_at(diff: Expr, evaluator: Evaluator) -> Expr:
    """A defined expression that equals the ``diff`` node at the evaluator's point."""
    body, bound, at = diff.args
    evaluator.value(at)
    inner = evaluator.with_variable(bound.value, at)
    inner.value(body)
    try:
        try:
            with undefined_is_unknown():
                formula = _Neighbourhood(evaluator, frozenset(), 0).derivative(diff)
                # A high order gives a deep formula, which is evaluated from the leaves up to spare the stack.
                for part in walk(formula, descend=lambda e: e.depth > _DEEP and e.op not in ("if", *BINDERS)):
                    evaluator.value(part)
            return formula
        except _NotSmooth:
            return substitute(_from_both_sides(diff, inner), {bound.value: at})
    except Exhausted:
        raise Unknown("a derivative takes too much work") from None


def _from_both_sides(diff: Expr, evaluator: Evaluator) -> Expr:
    """The derivative at a kink or an edge: the sides on which the body is defined must share a Taylor polynomial."""
    polynomials, unknown = [], None
    for side in (1, -1):
        try:
            polynomials.append(_taylor_coefficients(diff, side, evaluator))
        except Unknown as error:
            unknown = error
    if unknown:
        raise unknown
    found = [coefficients for coefficients in polynomials if coefficients is not None]
    if not found:
        raise Undefined(diff, "the expression is defined at this point but nowhere near it")
    for order, (right, left) in enumerate(zip(found[0], found[-1], strict=True), 1):
        if not evaluator.holds(apply("eq", left, right)):
            raise Undefined(diff, f"the derivatives of order {order} from the left and from the right differ")
    return found[0][-1] * factorial(diff.value)


def _taylor_coefficients(diff: Expr, side: int, evaluator: Evaluator) -> list[Expr] | None:
    """Those of orders 1 to n on one side, or None if the body is undefined there.

    By Taylor's theorem, no derivative exists without them. The converse is l'Hôpital's rule, and holds for the
    functions of the language unless they oscillate.
    """
    body, bound, _ = diff.args
    start = arb(2) ** (4 * evaluator.precision)
    algebra = Expansions(Surroundings(evaluator), start, diff.value + (3 if evaluator.precision < 256 else 8))
    approach = Approach(algebra, {bound.value: towards(algebra, bound, side)})
    try:
        change = algebra.sub(approach.expand(body), algebra.term(body))
    except Undefined:
        return None
    orders = [power_of_t(-order) for order in range(1, diff.value + 1)]
    coefficients = [ZERO] * diff.value
    for scale, c in change.terms:
        if algebra.compare(scale, orders[-1]) < 0:
            break
        if change.remainder and not algebra.compare(scale, change.remainder[0]):
            break
        index = next((index for index, order in enumerate(orders) if not algebra.compare(scale, order)), None)
        if index is None:
            jumps = algebra.compare(scale, UNIT) >= 0
            raise Undefined(diff, "the expression jumps here" if jumps else "the derivative is infinite here")
        coefficients[index] = c * side ** (index + 1)
    if change.remainder and algebra.compare(change.remainder[0], orders[-1]) >= 0:
        raise Unknown("an expansion is too short")
    if approach.oscillates and diff.value > 1:
        raise Unknown("the expression oscillates")
    return coefficients


class _Neighbourhood:
    """Rewrites expressions that are defined at a point as analytic ones, equal while ``moving`` stay near it."""

    def __init__(self, evaluator: Evaluator, moving: frozenset[str], order: int) -> None:
        self._evaluator, self._moving = evaluator, moving
        self._order = order
        """How many times the result will be differentiated."""
        self._done: dict[Expr, Expr] = {}

    def derivative(self, diff: Expr) -> Expr:
        body, bound, at = diff.args
        inside = self._binding(bound, at, self._order + diff.value)
        return derivative_formula(rebuild(diff, (inside._smooth(body), bound, self._smooth(at))))

    def _binding(self, bound: Expr, value: Expr, order: int) -> _Neighbourhood:
        return _Neighbourhood(self._evaluator.with_variable(bound.value, value), self._moving | bound.free, order)

    def _smooth(self, expr: Expr) -> Expr:
        if expr.free.isdisjoint(self._moving) or expr.op == "variable":
            return expr
        if expr not in self._done:
            self._done[expr] = self._rewrite(expr)
        return self._done[expr]

    def _rewrite(self, expr: Expr) -> Expr:
        op, args = expr.op, expr.args
        if op == "if":
            return self._smooth(args[1] if self._stays(args[0]) else args[2])
        if op == "diff":
            return self.derivative(expr)
        if op == "integral":
            return self._integral(expr)
        smooth = tuple(map(self._smooth, args))
        if op == "pow":
            return self._power(expr, *smooth)
        if op not in ARITHMETIC:
            self._stays(domain(expr))
            if FORMULAS[op].derivative is None and FORMULAS[op].definition is not None:
                return self._smooth(unfolded(expr))
        return rebuild(expr, smooth)

    def _integral(self, integral: Expr) -> Expr:
        """Leibniz's rule holds if the integrand is analytic at each end that moves, and all along if it moves."""
        body, bound, *ends = integral.args
        try:
            if not (body.free - bound.free).isdisjoint(self._moving):
                with WorkingPrecision(_CHECKING_BITS):
                    self._check_path(integral)
            for end in ends:
                if not end.free.isdisjoint(self._moving):
                    at_end = self._binding(bound, end, self._order)
                    at_end._evaluator.value(body)
                    at_end._smooth(body)
        except Undefined:
            raise _NotSmooth from None
        return rebuild(integral, (body, bound, *map(self._smooth, ends)))

    def _check_path(self, integral: Expr) -> None:
        """Raises unless the integrand is jointly analytic on a finite path, and dominated beyond it."""
        body, bound, *ends = integral.args
        surroundings = Surroundings(self._evaluator)
        ends = [self._dominated_from(integral, end, surroundings) if end.op == "infinity" else end for end in ends]
        point = {name: acb(self._evaluator.ball(variable(name))) for name in self._moving}
        Region(surroundings, point, analytic=True).value(rebuild(integral, (body, bound, *ends)))

    def _dominated_from(self, integral: Expr, end: Expr, surroundings: Surroundings) -> Expr:
        """A place beyond which the integrand and its derivatives have integrable bounds, all around the point."""
        body, bound, *_ = integral.args
        name, *others = (body.free - bound.free) & self._moving
        if others:
            raise Unknown("an improper integral depends on several moving variables")
        for start in _TAIL_STARTS:
            algebra = Expansions(surroundings, arb(start), 6)
            nearby = algebra.make([(UNIT, variable(name))], [(UNIT, arb(2) ** -40)])
            approach = Approach(algebra, {name: nearby, bound.value: towards(algebra, end, 0)}, strict=True)
            integrands = accumulate([name] * self._order, derivative, initial=body)
            with suppress(Unknown):
                if all(algebra.tail(approach.expand(f), 1) is not None for f in integrands):
                    return number(start * end.value)
        raise Unknown("no bound on the tail of an integral holds all around the point")

    def _power(self, expr: Expr, base: Expr, exponent: Expr) -> Expr:
        side, fixed = self._evaluator.sign(expr.args[0]), expr.args[1].free.isdisjoint(self._moving)
        if fixed and side <= 0 and self._evaluator.holds(apply("is_integer", exponent)):
            return self._whole_power(base, exponent)
        if side > 0:
            return rebuild(expr, (base, exponent))
        if side == 0 and expr.args[0].free.isdisjoint(self._moving) and self._evaluator.sign(exponent) > 0:
            return ZERO
        raise _NotSmooth

    def _whole_power(self, base: Expr, exponent: Expr) -> Expr:
        # The exponent is written as a number, so that differentiating stops at base**0.
        whole = only_integer(self._evaluator.ball(exponent))
        if whole is None:
            raise Unknown("the exponent is too large")
        return base**whole if whole else ONE

    def _stays(self, condition: Expr) -> bool:
        """The truth of a condition, which is the same all around the point."""
        op, args = condition.op, condition.args
        if op == "and":
            return self._stays(args[0]) and self._stays(args[1])
        if op == "or":
            return self._stays(args[0]) or self._stays(args[1])
        if op == "not":
            return not self._stays(args[0])
        holds = self._evaluator.holds(condition)
        if not condition.free.isdisjoint(self._moving):
            for arg in args:
                self._smooth(arg)
            if self._evaluator.holds(apply("eq", *args)) if op in COMPARISONS else op == "is_integer" and holds:
                raise _NotSmooth
        return holds
