"""An expression's value at a caller's exact arguments, to a requested number of correct digits."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from fractions import Fraction
from numbers import Complex, Rational, Real
from typing import Any

from flint import arb, fmpq, fmpz

from truncverify.errors import InputError
from truncverify.evaluate.precise import Undefined, Unknown, enclose
from truncverify.expression.build import build
from truncverify.expression.graph import INFINITY, MINUS_INFINITY, Expr, apply, number, substitute
from truncverify.expression.infinity import fold_infinities

MAX_DIGITS = 100_000
_GUARD_BITS = 32


def to_digits(expr: Expr, arguments: Mapping[str, Any], digits: int) -> Any:
    """An mpmath number, or an object array of them where an argument is a list or an array."""
    from mpmath import libmp, mp

    def at(*values: Any) -> Any:
        ball = to_ball(expr, dict(zip(arguments, values, strict=True)), digits)
        if not ball.is_finite():
            return mp.inf if ball > 0 else mp.ninf
        # Built from its parts, because mpf() would round it to the user's working precision.
        return mp.make_mpf(libmp.from_man_exp(*map(int, ball.mid().man_exp())))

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
    if isinstance(digits, bool) or not hasattr(digits, "__index__") or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS:,}, not {digits!r}")
    point = {}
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
        return enclose(expr, point, math.ceil(operator.index(digits) * math.log2(10)) + _GUARD_BITS)
    except Undefined as error:
        raise InputError(f"undefined at this point: {error}") from None
    except Unknown as error:
        raise ArithmeticError(
            f"cannot certify {digits} digits: {error}; the value may be exactly 0, or the point on the edge of a domain"
        ) from None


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
