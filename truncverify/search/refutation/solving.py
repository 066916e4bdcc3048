"""Solves a condition for one variable, by undoing the operations around it."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import zip_longest

from truncverify.expression.build import build
from truncverify.expression.graph import FALSE, ONE, TRUE, ZERO, Expr, apply, conjuncts, substitute
from truncverify.search.refutation.margins import margin
from truncverify.search.refutation.signs import Signs

LOW, EQUAL, HIGH = -1, 0, 1
_MOST_STEPS = 200

# For a monotone function: its inverse at y, its direction, and the conditions that y is not below and not above
# its values.
_INVERSES = {
    "exp": ("log(y)", 1, "0 < y", ""),
    "expm1": ("log1p(y)", 1, "-1 < y", ""),
    "log": ("exp(y)", 1, "", ""),
    "log2": ("2**y", 1, "", ""),
    "log1p": ("expm1(y)", 1, "", ""),
    "sqrt": ("y**2", 1, "0 <= y", ""),
    "sinh": ("asinh(y)", 1, "", ""),
    "asinh": ("sinh(y)", 1, "", ""),
    "tanh": ("atanh(y)", 1, "-1 < y", "y < 1"),
    "atanh": ("tanh(y)", 1, "", ""),
    "atan": ("tan(y)", 1, "-pi/2 < y", "y < pi/2"),
    "asin": ("sin(y)", 1, "-pi/2 <= y", "y <= pi/2"),
    "acos": ("cos(y)", -1, "0 <= y", "y <= pi"),
    "sigmoid": ("log(y/(1 - y))", 1, "0 < y", "y < 1"),
    "softplus": ("log(expm1(y))", 1, "0 < y", ""),
}
# These have many solutions, so only an equation is solved, for the principal one.
_PRINCIPAL = {
    "sin": ("asin(y)", 1, "-1 <= y", "y <= 1"),
    "cos": ("acos(y)", 1, "-1 <= y", "y <= 1"),
    "tan": ("atan(y)", 1, "", ""),
    "cosh": ("log(y + sqrt(y**2 - 1))", 1, "1 <= y", ""),
}
_template = cache(build)


@dataclass(frozen=True)
class Bound:
    side: int
    value: Expr
    strict: bool
    guard: Expr
    """The bound applies where this holds. The variable itself stands here for the value that was wished for, which
    is how one of several branches is chosen."""


@dataclass
class Solution:
    bounds: list[Bound] = field(default_factory=list)
    needs: list[Expr] = field(default_factory=list)
    """Conditions on the other variables, without which no value will do."""


class _Unsolved(Exception):
    pass


def solve(condition: Expr, name: str, signs: Signs) -> Solution | None:
    """Bounds on a variable under which a condition without ``not`` holds, or None if none were found."""
    solver = _Solver(name, signs)
    try:
        solver.condition(condition, TRUE)
    except _Unsolved:
        return None
    return solver.solution


def _plus(left: Expr, right: Expr) -> Expr:
    return right if left is ZERO else left if right is ZERO else left + right


def _times(left: Expr, right: Expr) -> Expr:
    return ZERO if left is ZERO or right is ZERO else right if left is ONE else left if right is ONE else left * right


def _over(left: Expr, right: Expr) -> Expr:
    return left if left is ZERO or right is ONE else left / right


class _Solver:
    def __init__(self, name: str, signs: Signs) -> None:
        self.name, self.signs, self.solution = name, signs, Solution()
        self.strict, self.steps = False, 0

    def step(self) -> None:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise _Unsolved

    def condition(self, condition: Expr, guard: Expr) -> None:
        op, args = condition.op, condition.args
        if self.name not in condition.free:
            self.need(condition, guard)
        elif op == "and":
            for part in conjuncts(condition):
                self.condition(part, guard)
        elif op == "or":
            first, second = map(margin, args)
            self.condition(args[0], apply("and", guard, first >= second))
            self.condition(args[1], apply("and", guard, first < second))
        elif op in ("lt", "le", "eq"):
            self.strict = op == "lt"
            self.compare(args[0], EQUAL if op == "eq" else HIGH, args[1], guard)
        elif op != "ne":
            raise _Unsolved

    def need(self, condition: Expr, guard: Expr) -> None:
        # Even what the signs show is passed on, since they may have learnt it from the very condition being solved.
        if guard is TRUE and condition.free:
            self.solution.needs.append(condition)

    def given(self, guard: Expr, condition: Expr) -> Expr:
        return guard if self.signs.shows(condition) else apply("and", guard, condition)

    def by_sign(self, expr: Expr, guard: Expr) -> list[tuple[int, Expr]]:
        """Each sign that ``expr`` can have, with the guard for it."""
        cases = ((1, expr > 0), (-1, expr < 0))
        return [(sign, self.given(guard, holds)) for sign, holds in cases if sign in self.signs.of(expr)]

    def compare(self, left: Expr, side: int, right: Expr, guard: Expr) -> None:
        if self.name not in right.free:
            self.isolate(left, side, right, guard)
        elif self.name not in left.free:
            self.isolate(right, -side, left, guard)
        else:
            self.isolate(left - right, side, ZERO, guard)

    def isolate(self, expr: Expr, side: int, target: Expr, guard: Expr) -> None:
        """Make ``target`` a bound on that side of ``expr``."""
        self.step()
        op, args = expr.op, expr.args
        inside = [self.name in arg.free for arg in args]
        if guard is FALSE:
            return
        if op == "variable":
            self.solution.bounds.append(Bound(side, target, self.strict, guard))
        elif op == "neg":
            self.isolate(args[0], -side, -target, guard)
        elif op in ("add", "sub", "mul") and all(inside):
            self.polynomial(expr, side, target, guard)
        elif op == "add":
            self.isolate(args[inside[1]], side, target - args[inside[0]], guard)
        elif op == "sub" and inside[0]:
            self.isolate(args[0], side, _plus(target, args[1]), guard)
        elif op == "sub":
            self.isolate(args[1], -side, args[0] if target is ZERO else args[0] - target, guard)
        elif op == "mul":
            for sign, case in self.by_sign(args[inside[0]], guard):
                self.isolate(args[inside[1]], side * sign, _over(target, args[inside[0]]), case)
        elif op == "div" and (inside[0] or target is not ZERO):
            for sign, case in self.by_sign(args[1], guard):
                self.compare(args[0], side * sign, _times(target, args[1]), case)
        elif op == "div":
            for sign, case in self.by_sign(args[0], guard):
                self.isolate(args[1], side * sign, ZERO, case)
        elif op == "pow" and not inside[0]:
            self.isolate(apply("exp", args[1] * apply("log", args[0])), side, target, guard)
        elif op == "pow" and not inside[1]:
            self.power(args[0], args[1], side, target, guard)
        elif op == "abs":
            self.distance(args[0], side, target, target, guard)
        elif op in ("min", "max"):
            self.extreme(expr, side, target, guard)
        elif row := _INVERSES.get(op) or (_PRINCIPAL.get(op) if side == EQUAL else None):
            inverse, direction, *ends = row
            reached = guard
            for end, text in zip((LOW, HIGH), ends, strict=True):
                within = substitute(_template(text), {"y": target}) if text else TRUE
                if side != end:
                    self.need(within, guard)
                reached = self.given(reached, within)
            self.isolate(args[0], side * direction, substitute(_template(inverse), {"y": target}), reached)
        else:
            raise _Unsolved

    def distance(self, inner: Expr, side: int, radius: Expr, square: Expr, guard: Expr) -> None:
        """Bound ``abs(inner)`` by a radius that exists where ``square`` is not negative."""
        if side != LOW:
            self.need(square >= 0, guard)
        guard = self.given(guard, square >= 0)
        signs = [sign for sign in (1, -1) if sign in self.signs.of(inner)]
        for sign in signs:
            both = side == HIGH or len(signs) == 1
            case = guard if both else apply("and", guard, inner >= 0 if sign > 0 else inner < 0)
            self.isolate(inner, side * sign, radius if sign > 0 else -radius, case)

    def power(self, base: Expr, exponent: Expr, side: int, target: Expr, guard: Expr) -> None:
        def root(value: Expr) -> Expr:
            if value is ZERO or value is ONE:
                return value
            return apply("sqrt", value) if exponent.value == 2 else value ** (1 / exponent)

        if exponent.op == "number" and exponent.value.denominator == 1:
            if exponent.value <= 0:
                self.isolate(1 / base**-exponent if exponent.value else ONE, side, target, guard)
            elif exponent.value % 2:
                self.isolate(base, side, apply("if", target >= 0, root(target), -root(-target)), guard)
            else:
                self.distance(base, side, root(target), target, guard)
            return
        for sign, case in self.by_sign(exponent, guard):
            reached = target >= 0 if sign > 0 else target > 0
            if side != LOW:
                self.need(reached, case)
            self.isolate(base, side * sign, root(target), self.given(case, reached))

    def extreme(self, expr: Expr, side: int, target: Expr, guard: Expr) -> None:
        each_part = HIGH if expr.op == "max" else LOW
        for part, other in (expr.args, expr.args[::-1]):
            if self.name in part.free:
                leads = part >= other if expr.op == "max" else part <= other
                self.isolate(part, side, target, guard if side == each_part else apply("and", guard, leads))
            elif side != -each_part:
                self.need(part <= target if expr.op == "max" else part >= target, guard)

    def polynomial(self, expr: Expr, side: int, target: Expr, guard: Expr) -> None:
        """Solve what is linear or quadratic in one sub-expression that holds every use of the variable."""
        cores: list[Expr] = []
        constant, linear, square = (*self.coefficients(expr, cores), ZERO, ZERO)[:3]
        if linear is ZERO and square is ZERO:
            raise _Unsolved
        if square is ZERO:
            self.isolate(_times(linear, cores[0]), side, target - constant, guard)
            return
        shift = _over(linear, 2 * square)
        for sign, case in self.by_sign(square, guard):
            reach = _plus(_over(target - constant, square), _times(shift, shift))
            self.isolate(_plus(cores[0], shift) ** 2, side * sign, reach, case)

    def coefficients(self, expr: Expr, cores: list[Expr]) -> list[Expr]:
        self.step()
        op, args = expr.op, expr.args
        if self.name not in expr.free:
            return [expr]
        if op == "neg":
            return [_times(-ONE, part) for part in self.coefficients(args[0], cores)]
        if op in ("add", "sub"):
            first, second = (self.coefficients(arg, cores) for arg in (args[0], args[1] if op == "add" else -args[1]))
            return [_plus(a, b) for a, b in zip_longest(first, second, fillvalue=ZERO)]
        if op == "div" and self.name not in args[1].free:
            return [_over(part, args[1]) for part in self.coefficients(args[0], cores)]
        if op == "mul" or (op == "pow" and args[1].value == Fraction(2)):
            first, second = (self.coefficients(arg, cores) for arg in (args[0], args[op == "mul"]))
            if len(first) + len(second) > 4:
                raise _Unsolved
            parts = [ZERO] * (len(first) + len(second) - 1)
            for i, a in enumerate(first):
                for j, b in enumerate(second):
                    parts[i + j] = _plus(parts[i + j], _times(a, b))
            return parts
        cores.append(expr)
        if expr is not cores[0]:
            raise _Unsolved
        return [ZERO, ONE]
