"""Whether a derivative exists at a point, and a formula for it there."""

from __future__ import annotations

from typing import TYPE_CHECKING

from truncverify.evaluate.precise.facts import derivative_formula, domain, unfolded
from truncverify.evaluate.precise.outcomes import Undefined, Unknown
from truncverify.expression.graph import ARITHMETIC, COMPARISONS, ONE, ZERO, Expr, apply, rebuild
from truncverify.formulas import FORMULAS

if TYPE_CHECKING:
    from truncverify.evaluate.precise.evaluator import Evaluator


class _NotSmooth(Unknown):
    """The point lies on the boundary of a branch or of a domain."""


def derivative_at(diff: Expr, evaluator: Evaluator) -> Expr:
    """A defined expression that equals the ``diff`` node at the evaluator's point."""
    body, bound, at = diff.args
    evaluator.value(at)
    evaluator.with_variable(bound.value, at).value(body)
    try:
        formula = _Neighbourhood(evaluator, frozenset()).derivative(diff)
        evaluator.value(formula)
    except Undefined:
        raise Unknown("the formula for a derivative has no value here") from None
    return formula


class _Neighbourhood:
    """Rewrites expressions that are defined at a point as analytic ones, equal while ``moving`` stay near it."""

    def __init__(self, evaluator: Evaluator, moving: frozenset[str]) -> None:
        self._evaluator, self._moving = evaluator, moving
        self._done: dict[Expr, Expr] = {}

    def derivative(self, diff: Expr) -> Expr:
        body, bound, at = diff.args
        inside = _Neighbourhood(self._evaluator.with_variable(bound.value, at), self._moving | bound.free)
        return derivative_formula(rebuild(diff, (inside._smooth(body), bound, self._smooth(at))))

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
            raise _NotSmooth
        smooth = tuple(map(self._smooth, args))
        if op == "pow":
            return self._power(expr, *smooth)
        if op not in ARITHMETIC:
            self._stays(domain(expr))
            if FORMULAS[op].derivative is None and FORMULAS[op].definition is not None:
                return self._smooth(unfolded(expr))
        return rebuild(expr, smooth)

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
        whole = self._evaluator.ball(exponent).unique_fmpz()
        if whole is None:
            raise Unknown("the exponent is too large")
        return base ** int(whole) if whole else ONE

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
