"""Evaluation while some variables range over complex balls, as quadrature and Taylor remainders need."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from flint import acb, arb, ctx, fmpq

from truncverify.algebra import balls
from truncverify.evaluate.precise.facts import derivative_formula, domain, unfolded
from truncverify.evaluate.precise.outcomes import Undefined, Unknown, undefined_is_unknown
from truncverify.expression.graph import ARITHMETIC, TRUE, Expr, number, rebuild

if TYPE_CHECKING:
    from truncverify.evaluate.precise.evaluator import Evaluator

MAX_STEPS = 400_000
_INNER_EVALUATIONS = 1000
_INNER_DEPTH = 5
_NAN = acb(arb.nan(), arb.nan())


class Exhausted(Exception):
    """The bound on work was reached. It is no Unknown, so that nothing tries another way."""


class Surroundings:
    """What the regions of one computation share: the values of whatever stays fixed, and a bound on work."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.constants: dict[Expr, acb] = {}
        self.steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise Exhausted


def quadrature(f: Callable[[acb, bool], acb], low: arb, high: arb, bits: int, tolerance: arb, limit: int) -> acb:
    """Arb's integral of ``f``, which may raise where ``Region.value`` does. The result need not be finite."""
    errors: list[BaseException] = []

    def guarded(z: acb, analytic: bool) -> acb:
        try:
            return _NAN if errors else f(z, analytic)
        except (Undefined, Unknown):
            pass
        except BaseException as error:  # python-flint cannot carry an exception through Arb.
            errors.append(error)
        return _NAN

    relative = arb(2) ** -bits
    # Arb learns the integral's size only from an enclosure that excludes 0, so give it a start.
    samples = [guarded(acb(low + (high - low) * part), False) for part in (0.21, 0.53, 0.87)]
    if all(sample.is_finite() for sample in samples):
        typical = sorted(sample.abs_lower() for sample in samples)[1] * abs(high - low) / 256
        tolerance = tolerance.max(typical * relative).upper()
    value = acb.integral(guarded, low, high, rel_tol=relative, abs_tol=tolerance, eval_limit=limit, use_heap=True)
    if errors:
        raise errors[0]
    return value


class Region:
    """Encloses expressions over a product of balls.

    With ``analytic``, a value also certifies that the expression extends analytically over all of the balls: each
    condition is decided strictly, so one branch serves throughout. Without it the balls must be real.
    ``Undefined`` means undefined at every real point of the region.
    """

    def __init__(self, surroundings: Surroundings, moving: Mapping[str, acb], analytic: bool) -> None:
        self._surroundings, self._moving, self._analytic = surroundings, moving, analytic
        self._values: dict[Expr, acb] = {}

    def value(self, expr: Expr) -> acb:
        value = self._values.get(expr)
        if value is None:
            if expr.free.isdisjoint(self._moving):
                constants = self._surroundings.constants
                if expr not in constants:
                    constants[expr] = acb(self._surroundings.evaluator.ball(expr))
                return constants[expr]
            self._surroundings.spend(1)
            value = self._compute(expr)
            if not value.is_finite():
                raise Unknown(f"no finite enclosure of {expr.op}")
            self._values[expr] = value
        return value

    def _compute(self, expr: Expr) -> acb:
        op, args = expr.op, expr.args
        if op == "variable":
            return self._moving[expr.value]
        if op == "if":
            chosen = self._truth(args[0])
            if chosen is not None:
                return self.value(args[1] if chosen else args[2])
            with undefined_is_unknown():
                return self.value(args[1]).union(self.value(args[2]))
        if op == "diff":
            self._with(args[1].value, self._strictly().value(args[2])).value(args[0])
            with undefined_is_unknown():
                return self.value(derivative_formula(expr))
        if op == "integral":
            with undefined_is_unknown():
                return self._integral(expr)
        values = [self.value(arg) for arg in args if arg.op != "infinity"]
        if op == "pow" and (whole := self._whole_number(args[1])) is not None:
            base = values[0]
            return acb(balls.integer_power(base.real, whole)) if base.imag.is_zero() else base**whole
        if op in ARITHMETIC and (op != "div" or not values[1].is_zero()):
            result: acb = ARITHMETIC[op](*values)
            return result
        condition = domain(expr)
        if condition is not TRUE and not (inside := self._truth(condition)):
            raise Unknown("the region meets the edge of a domain") if inside is None else Undefined(expr)
        if op == "abs" and not self._analytic:
            return acb(abs(values[0].real).nonnegative_part())
        self._surroundings.spend(_EXTRA_STEPS.get(op, 0))
        return _FUNCTIONS[op](*values) if op in _FUNCTIONS else self.value(unfolded(expr))

    def _whole_number(self, expr: Expr) -> int | None:
        value = self._surroundings.evaluator.value(expr) if expr.free.isdisjoint(self._moving) else None
        return int(value.p) if isinstance(value, fmpq) and value.q == 1 else None

    def _strictly(self) -> Region:
        return self if self._analytic else Region(self._surroundings, self._moving, analytic=True)

    def _with(self, name: str, value: acb) -> Region:
        return Region(self._surroundings, {**self._moving, name: value}, analytic=True)

    def _truth(self, condition: Expr) -> bool | None:
        """None if the condition is defined throughout but may go either way, which an analytic region refuses."""
        if condition.free.isdisjoint(self._moving):
            return self._surroundings.evaluator.holds(condition)
        op, args = condition.op, condition.args
        if op in ("and", "or"):
            first, decisive = self._truth(args[0]), op == "or"
            if first is not None:
                return first if first == decisive else self._truth(args[1])
            with undefined_is_unknown():
                return decisive if self._truth(args[1]) == decisive else None
        if op == "not":
            inner = self._truth(args[0])
            return None if inner is None else not inner
        truth = self._test(op, [self.value(arg) for arg in args])
        if truth is None and self._analytic:
            raise Unknown("the region meets the edge of a branch")
        return truth

    def _test(self, op: str, values: list[acb]) -> bool | None:
        if op == "defined":
            return True
        if op == "is_integer":
            return None if values[0].contains_integer() else False
        gap = values[1] - values[0]
        # A gap that vanishes on a whole box is identically zero; at a single point it may be a kink.
        if gap.is_zero() and not (self._analytic and any(z.is_exact() for z in self._moving.values())):
            return op in ("le", "eq")
        if op in ("eq", "ne"):
            return None if gap.contains(acb(0)) else op == "ne"
        if gap.real > 0 or (op == "le" and not self._analytic and gap.real >= 0):
            return True
        return False if gap.real < 0 else None

    def _integral(self, integral: Expr) -> acb:
        """An inner integral. Its integrand must be analytic along the path, jointly with the moving variables."""
        body, bound, *ends = integral.args
        if any(end.op == "infinity" for end in ends):
            return self._improper(integral)
        low, high = map(self.value, ends)

        def along(u: acb, _: bool = True) -> acb:
            return self._with(bound.value, low + (high - low) * u).value(body) * (high - low)

        if all(z.rad() < 2**-20 for z in self._moving.values()):
            return quadrature(along, arb(0), arb(1), min(ctx.prec // 2, 512), arb(0), _INNER_EVALUATIONS)
        return _rough_mean(along, arb(0), arb(1), _INNER_DEPTH)

    def _improper(self, integral: Expr) -> acb:
        """Splits off the infinite part, which must not depend on the moving variables."""
        body, bound, low, high = integral.args
        if not (body.free - bound.free).isdisjoint(self._moving):
            raise Unknown("an improper integral depends on a moving variable")
        anchor = number(low.value if low.op == "infinity" else high.value)
        first, second = (rebuild(integral, (body, bound, *ends)) for ends in ((low, anchor), (anchor, high)))
        return self.value(first) + self.value(second)


def _rough_mean(f: Callable[[acb], acb], low: arb, high: arb, depth: int) -> acb:
    try:
        return f(acb(low.union(high)))
    except Unknown:
        if not depth:
            raise
    middle = (low + high) / 2
    return (_rough_mean(f, low, middle, depth - 1) + _rough_mean(f, middle, high, depth - 1)) / 2


def _off_imaginary_cuts(function: Callable[[acb], acb]) -> Callable[[acb], acb]:
    return lambda z: function(z) if abs(z.imag) < 1 or z.real > 0 or z.real < 0 else _NAN


def _sigmoid(z: acb) -> acb:
    if z.real.mid() > 0:
        return 1 / (1 + (-z).exp())
    small = z.exp()
    return small / (1 + small)


def _softplus(z: acb) -> acb:
    if z.real.mid() > 0:
        return z + _softplus(-z)
    small = z.exp()
    return small.log1p() if small.real > -1 else _NAN


def _normal_cdf(z: acb) -> acb:
    return acb(balls.normal_cdf(z.real)) if z.imag.is_zero() else (-z / arb(2).sqrt()).erfc() / 2


def _polygamma(n: acb, z: acb) -> acb:
    # Arb steps from z up to 0.
    return z.polygamma(n) if z.real > -1000 else _NAN


# Each is analytic where it is finite, given that its domain holds strictly for the real part.
_FUNCTIONS: dict[str, Callable[..., acb]] = {
    **{name: getattr(acb, name) for name in ("exp", "expm1", "log", "log1p", "sqrt", "erf", "erfc", "gamma")},
    **{name: getattr(acb, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "digamma")},
    "pow": lambda base, exponent: base**exponent,
    "atan": _off_imaginary_cuts(acb.atan),
    "asinh": _off_imaginary_cuts(acb.asinh),
    "sigmoid": _sigmoid,
    "softplus": _softplus,
    "normal_cdf": _normal_cdf,
    "loggamma": acb.lgamma,
    "polygamma": _polygamma,
}
_EXTRA_STEPS = dict.fromkeys(("erf", "erfc", "normal_cdf", "gamma", "loggamma", "digamma", "polygamma"), 8)
