"""An expression's value at a caller's exact arguments, to a requested number of correct digits."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from numbers import Complex, Rational, Real
from typing import Any

from flint import arb, fmpq, fmpz
from mpmath import libmp, mp, mpf

from truncverify.algebra.balls import WorkingPrecision
from truncverify.errors import InputError
from truncverify.evaluate.plain_balls import PlainBalls
from truncverify.evaluate.precise import Undefined, Unknown, enclose
from truncverify.expression.build import build
from truncverify.expression.definitions import domain, instantiate
from truncverify.expression.graph import INFINITY, MINUS_INFINITY, Expr, apply, number, rebuild, substitute, walk
from truncverify.expression.infinity import fold_infinities

MAX_DIGITS = 100_000
_GUARD_BITS, _SPARE_BITS, _BITS_BEFORE_MIXTURES = 32, 48, 3000

# Where one label is all but certain, these definitions cancel to any number of bits. The equal forms below see the
# interval as a mixture of its two labels, and do not.
_LOGLIK = "-y*log1p({0}(m, a, 0)/{0}(m, 0, b)) - (1 - y)*log1p({0}(m, 0, b)/{0}(m, a, 0))"
_ZERO, _ONE = (f"(truncnorm_mass(mu, {ends})/truncnorm_mass(mu, a, b))" for ends in ("a, 0", "0, b"))
_MEANS, _VARIANCES = (f"(truncnorm_{name}(mu, 0, b) - truncnorm_{name}(mu, a, 0))" for name in ("mean", "var"))
_MIXTURES = {
    "logistic_loglik": _LOGLIK.format("logistic_mass"),
    "probit_loglik": _LOGLIK.replace("(m,", "(mu,").format("truncnorm_mass"),
    "probit_gradient": f"(y*{_ZERO} - (1 - y)*{_ONE})*{_MEANS}",
    "probit_hessian": f"(y*{_ZERO} - (1 - y)*{_ONE})*{_VARIANCES} - {_ZERO}*{_ONE}*{_MEANS}**2",
}


class QuickDigits:
    """``to_digits`` for one expression and one number of digits, at the floats and ints where plain balls suffice."""

    def __init__(self, expr: Expr, parameters: Sequence[str], digits: int) -> None:
        self._bits = _bits(digits)
        self._balls = PlainBalls(expr, parameters, self._bits + _SPARE_BITS)

    def __call__(self, values: Sequence[Any]) -> Any:
        """None where the full method is needed."""
        arguments = []
        for value in values:
            if not (isinstance(value, float) or type(value) is int or type(value) is mpf):
                if not isinstance(value, str | Fraction) or (value := _rational(value)) is None:
                    return None
                with WorkingPrecision(self._bits + _SPARE_BITS):
                    value = arb(value)
            arguments.append(ball := arb(value))
            if not ball.is_finite():
                return None
        result = self._balls(arguments)
        return _as_mpf(result) if result is not None and result.rel_accuracy_bits() >= self._bits else None


@lru_cache(1 << 8)
def _rational(value: str | Fraction) -> fmpq | None:
    with suppress(InputError):
        if (expr := _exact(value)).op == "number":
            return fmpq(expr.value.numerator, expr.value.denominator)
    return None


def _as_mpf(ball: arb) -> Any:
    if not ball.is_finite():
        return mp.inf if ball > 0 else mp.ninf
    # Built from its parts, because mpf() would round it to the user's working precision.
    mantissa, exponent = ball.mid().man_exp()
    return mp.make_mpf(libmp.from_man_exp(int(mantissa), int(exponent)))


def _bits(digits: int) -> int:
    if isinstance(digits, bool) or not hasattr(digits, "__index__") or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS:,}, not {digits!r}")
    return math.ceil(operator.index(digits) * math.log2(10)) + _GUARD_BITS


def to_digits(expr: Expr, arguments: Mapping[str, Any], digits: int, quick: QuickDigits) -> Any:
    """An mpmath number, or an object array of them where an argument is a list or an array."""

    def at(*values: Any) -> Any:
        value = quick(values)
        return _as_mpf(to_ball(expr, dict(zip(arguments, values, strict=True)), digits)) if value is None else value

    if not any(isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) for value in arguments.values()):
        return at(*arguments.values())
    import numpy as np

    from truncverify.evaluate.batch.arrays import common_shape

    arrays = [np.asarray(value, object) for value in arguments.values()]
    common_shape(arrays)
    with np.errstate(all="ignore"):
        return np.frompyfunc(at, len(arrays), 1)(*arrays)


def to_ball(expr: Expr, arguments: Mapping[str, Any], digits: int) -> arb:
    """Raises InputError where the expression is undefined, and ArithmeticError if the digits cannot be reached."""
    bits, point = _bits(digits), {}
    for name, value in arguments.items():
        try:
            point[name] = _exact(value)
        except InputError as error:
            raise error.within(f"argument '{name}'") from None
    infinite = {name: value for name, value in point.items() if value.has_infinity}
    expr = substitute(expr, infinite) if infinite else expr
    try:
        if expr.has_infinity:
            side = apply("if", expr >= INFINITY, 1, apply("if", expr <= MINUS_INFINITY, -1, 0))
            sign = float(enclose(fold_infinities(side), point, 1))
            if sign:
                return arb(sign * math.inf)
            expr = fold_infinities(expr)
        if (mixed := _as_mixtures(expr)) is not expr:
            with suppress(Unknown):
                return enclose(expr, point, bits, _BITS_BEFORE_MIXTURES)
        return enclose(mixed, point, bits)
    except Undefined as error:
        raise InputError(f"undefined at this point: {error}") from None
    except Unknown as error:
        raise ArithmeticError(
            f"cannot certify {digits} digits: {error}; the value may be exactly 0, or the point on the edge of a domain"
        ) from None


def _as_mixtures(root: Expr) -> Expr:
    done: dict[Expr, Expr] = {}
    for expr in walk(root):
        call = done[expr] = rebuild(expr, tuple(done[arg] for arg in expr.args))
        if call.op in _MIXTURES:
            done[expr] = apply("if", domain(call), instantiate(_MIXTURES[call.op], call), call)
    return done[root]


def _exact(value: Any) -> Expr:
    """The number that a value is. A float is the binary fraction that it holds."""
    if isinstance(value, str):
        expr = fold_infinities(build(value, condition=False))
        if expr.free:
            raise InputError(f"{value!r} is not a number")
        return expr
    if isinstance(value, Rational | fmpq | fmpz):
        return number(Fraction(int(value.numerator), int(value.denominator)))
    if getattr(value, "shape", None) == () and not hasattr(value, "as_integer_ratio") and hasattr(value, "item"):
        return _exact(value.item())
    if isinstance(value, Complex) and not isinstance(value, Real):
        raise InputError("complex numbers are not supported; every variable is real")
    if isinstance(value, arb) and not value.is_exact():
        raise InputError("a ball is not one number; give its .mid()")
    if not hasattr(value, "_mpf_") and not hasattr(value, "as_integer_ratio"):
        raise InputError(f"expected a number, or text such as '1/3', not a value of type {type(value).__name__}")
    if value != value:
        raise InputError("NaN is not a number")
    if value in (math.inf, -math.inf):
        return INFINITY if value > 0 else MINUS_INFINITY
    if hasattr(value, "_mpf_"):
        negative, mantissa, exponent, _ = value._mpf_
        return number(-int(mantissa) if negative else int(mantissa)) * number(2) ** int(exponent)
    return number(Fraction(*value.as_integer_ratio()))
