"""Values and conditions at one exact point."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias, TypeVar

from flint import arb, fmpq

from truncverify.algebra.balls import WorkingPrecision, only_integer
from truncverify.algebra.zero import is_zero
from truncverify.evaluate.precise import arithmetic
from truncverify.evaluate.precise.arithmetic import OPERATIONS, Offset, Real, ball
from truncverify.evaluate.precise.derivatives import derivative_at
from truncverify.evaluate.precise.facts import domain, unfolded
from truncverify.evaluate.precise.integrals import integral_at
from truncverify.evaluate.precise.outcomes import Undefined, Unknown
from truncverify.evaluate.precise.polynomials import polynomial_integral
from truncverify.expression.graph import COMPARISONS, TRUE, ZERO, Expr, number, rebuild, substitute, variable
from truncverify.formulas import QUANTITIES

Point: TypeAlias = Mapping[str, Expr]
"""Each variable's value, as an expression without variables."""
_T = TypeVar("_T")

MAX_BITS = 1 << 14
_GUARD_BITS = 32
_is_zero = lru_cache(1 << 10)(is_zero)


def precisions(first: int, last: int) -> Iterator[int]:
    """The rising precisions at which to try, ending with ``last``."""
    while first < last:
        yield first
        first *= 3
    yield last


def enclose(expr: Expr, point: Point, bits: int, max_bits: int = MAX_BITS) -> arb:
    """A ball with ``bits`` correct bits, or exactly 0. Raises Undefined, or Unknown after ``max_bits`` extra bits."""
    for precision in precisions(bits + _GUARD_BITS, bits + _GUARD_BITS + max_bits):
        evaluator = Evaluator(point, precision)
        try:
            value = evaluator.ball(expr)
            if value.rel_accuracy_bits() >= bits:
                return value
            if evaluator.sign(expr) == 0:
                return arb(0)
        except Unknown:
            pass
    raise Unknown(f"{bits} correct bits were not reached")


class Evaluator:
    """Evaluates at one point and one precision, each node once. Its methods raise Undefined or Unknown."""

    __slots__ = ("_formulas", "_resolved", "_truths", "_values", "point", "precision")

    def __init__(self, point: Point, precision_bits: int) -> None:
        self.point, self.precision = point, precision_bits
        self._values: dict[Expr, Real] = {}
        self._truths: dict[Expr, bool] = {}
        self._formulas: dict[Expr, Expr] = {}
        self._resolved: dict[tuple[Expr, bool], Expr] = {}

    def value(self, expr: Expr) -> fmpq | arb:
        """A rational, or a finite ball."""
        return self._guarded(self._plain, expr)

    def ball(self, expr: Expr) -> arb:
        return self._guarded(lambda e: ball(self._real(e)), expr)

    def holds(self, condition: Expr) -> bool:
        return self._guarded(self._holds, condition)

    def sign(self, expr: Expr) -> int:
        """-1, 0 or 1."""
        return self._guarded(lambda e: self._compare(e, ZERO), expr)

    def with_variable(self, name: str, value: Expr) -> Evaluator:
        """The evaluator of the point at which ``name`` has the value that ``value`` has here."""
        if value.op == "variable" and value.value == name:
            return self
        return Evaluator({**self.point, name: substitute(value, self.point)}, self.precision)

    def _guarded(self, work: Callable[[Expr], _T], expr: Expr) -> _T:
        with WorkingPrecision(self.precision):
            try:
                return work(expr)
            except RecursionError:
                raise Unknown("the expression is nested too deeply") from None

    def _plain(self, expr: Expr) -> fmpq | arb:
        value = self._real(expr)
        return ball(value) if isinstance(value, Offset) else value

    def _real(self, expr: Expr) -> Real:
        values = self._values
        value = values.get(expr)
        if value is not None:
            return value
        op, args = expr.op, expr.args
        if op in _TOTAL_BINARY:
            value = _TOTAL_BINARY[op](self._real(args[0]), self._real(args[1]))
        elif op == "number":
            value = _rational(expr)
        elif op == "variable":
            value = self._real(self.point[expr.value])
        elif op in ("if", "diff"):
            value = self._real(self._formula(expr))
        elif op == "integral":
            value = self._integral(expr)
        elif op == "infinity":
            raise Unknown("oo is not a real number")
        else:
            operation = OPERATIONS.get(op)
            for arg in args:
                if operation or arg.op != "infinity":
                    self._real(arg)
            condition = domain(expr)
            if condition is not TRUE and not self._holds(condition):
                raise Undefined(expr)
            # The arguments are read only now: deciding the domain may have shown one to be rational.
            value = self._real(unfolded(expr)) if operation is None else operation(*[values[arg] for arg in args])
            if not isinstance(value, fmpq) and not (value if isinstance(value, arb) else value.rest).is_finite():
                raise Unknown(f"no finite enclosure of {op}")
        values[expr] = value
        return value

    def _integral(self, integral: Expr) -> Real:
        for end in integral.args[2:]:
            if end.op != "infinity":
                self._real(end)
        if (formula := polynomial_integral(integral)) is not None:
            with suppress(Undefined):
                value = self._real(formula)
                self._formulas[integral] = formula
                return value
        try:
            return arithmetic.recognised(integral_at(substitute(integral, self.point), self.precision, Evaluator))
        except Undefined as undefined:
            raise Undefined(integral, undefined.reason) from None

    def _formula(self, expr: Expr) -> Expr:
        """What an ``if`` or a ``diff`` equals at this point."""
        formula = self._formulas.get(expr)
        if formula is None:
            if expr.op == "if":
                formula = expr.args[1] if self._holds(expr.args[0]) else expr.args[2]
            else:
                formula = derivative_at(expr, self)
            self._formulas[expr] = formula
        return formula

    def _holds(self, condition: Expr) -> bool:
        truth = self._truths.get(condition)
        if truth is not None:
            return truth
        op, args = condition.op, condition.args
        if op in COMPARISONS:
            truth = bool(COMPARISONS[op](self._compare(*args), 0))
        elif op == "and":
            truth = self._holds(args[0]) and self._holds(args[1])
        elif op == "or":
            truth = self._holds(args[0]) or self._holds(args[1])
        elif op == "not":
            truth = not self._holds(args[0])
        elif op == "is_integer":
            truth = self._is_integer(args[0])
        elif op == "defined":
            self._real(args[0])
            truth = True
        else:
            truth = {"true": True, "false": False}[op]
        self._truths[condition] = truth
        return truth

    def _compare(self, left: Expr, right: Expr) -> int:
        """The sign of ``left - right``."""
        x, y = self._real(left), self._real(right)
        if isinstance(x, fmpq) and isinstance(y, fmpq):
            return 0 if x == y else 1 if x > y else -1
        side = arithmetic.sign(x if right is ZERO else arithmetic.sub(x, y))
        if side is None and not self._are_equal(left, right):
            raise Unknown("two values are too close to tell apart")
        if side:
            return side
        if isinstance(x, fmpq) or isinstance(y, fmpq):
            self._values[left] = self._values[right] = x if isinstance(x, fmpq) else y
        return 0

    def _is_integer(self, expr: Expr) -> bool:
        value = self._real(expr)
        if isinstance(value, fmpq):
            return bool(value.q == 1)
        around = ball(value)
        if not around.contains_integer():
            return False
        if (nearest := only_integer(around)) is None:
            raise Unknown("cannot tell whether a value is an integer")
        return self._compare(expr, number(nearest)) == 0

    def _are_equal(self, left: Expr, right: Expr) -> bool:
        """True only if they are. An identity in the variables comes first: it is cheaper, and serves other points."""
        return left is right or any(
            _is_zero(self._resolve(left, written_in) - self._resolve(right, written_in)) for written_in in (False, True)
        )

    def _resolve(self, expr: Expr, written_in: bool) -> Expr:
        """An expression that is equal here and has no branches, with or without the point written in."""
        resolved = self._resolved.get((expr, written_in))
        if resolved is not None:
            return resolved
        value = self._real(expr)
        if written_in and isinstance(value, fmpq):
            resolved = number(Fraction(int(value.p), int(value.q)))
        elif expr.op == "variable":
            resolved = self._resolve(self.point[expr.value], True) if written_in else expr
        elif expr in self._formulas:
            resolved = self._resolve(self._formulas[expr], written_in)
        elif expr.op in QUANTITIES or expr.op in ("abs", "min", "max"):
            resolved = self._resolve(unfolded(expr), written_in)
        elif expr.op == "integral":
            # An unknown that stands for this integral; the key keeps the node, and so its id, alive.
            key = substitute(expr, self.point) if written_in else expr
            resolved = self._resolved.setdefault((key, written_in), variable(f"integral {id(key)}"))
        else:
            resolved = rebuild(expr, tuple(self._resolve(arg, written_in) for arg in expr.args))
        self._resolved[expr, written_in] = resolved
        return resolved


_TOTAL_BINARY = {"add": arithmetic.add, "sub": arithmetic.sub, "mul": arithmetic.mul}


@lru_cache(1 << 12)
def _rational(expr: Expr) -> fmpq:
    return fmpq(expr.value.numerator, expr.value.denominator)
