"""Arithmetic on real numbers that stay exact while that is cheap.

Every function takes finite arguments inside its domain. A result may be a ball that is not finite.
"""

from __future__ import annotations

from collections.abc import Callable
from math import factorial
from typing import TypeAlias

from flint import arb, ctx, fmpq, fmpz

from truncverify.algebra import balls

EXACT_BITS_PER_BIT = 64
"""A rational becomes a ball when it is this many times longer than the working precision."""
_SMALL = arb(2) ** -24
_SATURATED = 6
_ZERO, _ONE, _TWO = fmpq(0), fmpq(1), fmpq(2)


class Offset:
    """A rational plus a far smaller ball, so that ``1 - normal_cdf(1e6)`` keeps its digits."""

    __slots__ = ("exact", "rest")

    def __init__(self, exact: fmpq, rest: arb) -> None:
        self.exact, self.rest = exact, rest


Real: TypeAlias = fmpq | arb | Offset


def ball(x: Real) -> arb:
    if isinstance(x, arb):
        return x
    return arb(x) if isinstance(x, fmpq) else x.rest + x.exact


def _is_cheap(bits: int | fmpz) -> bool:
    return bool(bits <= 4096 or bits <= EXACT_BITS_PER_BIT * ctx.prec)


def _limited(x: fmpq) -> fmpq | arb:
    return x if _is_cheap(x.height_bits()) else arb(x)


def _join(exact: fmpq, rest: arb) -> Real:
    rounded = arb(exact)
    if abs(rest) < _SMALL * abs(rounded) and _is_cheap(exact.height_bits()):
        return Offset(exact, rest)
    return rounded + rest


def recognised(x: arb) -> fmpq | arb:
    """Arb knows the special values: a ball of radius 0, such as cos(0), is a rational."""
    if x.is_exact() and x.is_finite() and _is_cheap(abs(x.man_exp()[1])):
        return x.fmpq()
    return x


def sign(x: Real) -> int | None:
    """None when the ball does not tell."""
    value = ball(x) if isinstance(x, Offset) else x
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


def add(x: Real, y: Real) -> Real:
    if isinstance(x, Offset):
        if isinstance(y, Offset):
            return _join(x.exact + y.exact, x.rest + y.rest)
        return _join(x.exact + y, x.rest) if isinstance(y, fmpq) else _join(x.exact, x.rest + y)
    if isinstance(y, Offset):
        return add(y, x)
    if isinstance(x, arb):
        return x + y if isinstance(y, arb) else _join(y, x)
    return _join(x, y) if isinstance(y, arb) else _limited(x + y)


def neg(x: Real) -> Real:
    return Offset(-x.exact, -x.rest) if isinstance(x, Offset) else -x


def sub(x: Real, y: Real) -> Real:
    return add(x, neg(y))


def mul(x: Real, y: Real) -> Real:
    if isinstance(x, fmpq):
        if isinstance(y, fmpq):
            return _limited(x * y)
        if x == 0:
            return x
        return y * x if isinstance(y, arb) else _join(y.exact * x, y.rest * x)
    if isinstance(y, fmpq):
        return mul(y, x)
    if isinstance(x, Offset) and isinstance(y, Offset):
        return _join(x.exact * y.exact, y.rest * x.exact + x.rest * ball(y))
    return ball(x) * ball(y)


def div(x: Real, y: Real) -> Real:
    if isinstance(y, Offset):
        return mul(x, _join(1 / y.exact, -y.rest / (ball(y) * y.exact)))
    return mul(x, 1 / y)


def power(x: Real, y: Real) -> Real:
    if isinstance(x, fmpq):
        if x == 1 or (x == 0 and sign(y) == 1):
            return x
        if isinstance(y, fmpq) and (exact := _rational_power(x, y)) is not None:
            return exact
    if isinstance(y, fmpq) and y == 0:
        return _ONE
    if isinstance(x, Offset):
        return mul(power(x.exact, y), _exp(ball(y) * (x.rest / x.exact).log1p()))
    if isinstance(y, fmpq) and y.q == 1:
        return balls.integer_power(ball(x), int(y.p))
    return ball(x) ** ball(y)


def _rational_power(x: fmpq, y: fmpq) -> fmpq | None:
    if y.q != 1:
        if y.q > x.height_bits():
            return None
        root = fmpq(x.p.root(int(y.q)), x.q.root(int(y.q)))
        if root ** int(y.q) != x:
            return None
        x = root
    if x == -1:
        return x if y.p % 2 else _ONE
    return x ** int(y.p) if _is_cheap(x.height_bits() * abs(y.p)) else None


def _sqrt(x: Real) -> Real:
    if isinstance(x, Offset):
        return power(x, fmpq(1, 2))
    if isinstance(x, fmpq) and x.p.is_square() and x.q.is_square():
        return x.sqrt()
    return ball(x).nonnegative_part().sqrt()


def _exp(x: Real) -> Real:
    value = ball(x)
    return add(_ONE, recognised(value.expm1())) if abs(value) < _SMALL else value.exp()


def _expm1(x: Real) -> Real:
    value = ball(x)
    return _join(-_ONE, value.exp()) if value < -_SATURATED else recognised(value.expm1())


def _log(x: Real) -> Real:
    if isinstance(x, Offset):
        return add(_log(x.exact), (x.rest / x.exact).log1p())
    if isinstance(x, fmpq) and abs(x - 1) * 2 < 1:
        return recognised(arb(x - 1).log1p())
    return ball(x).log()


def _log1p(x: Real) -> Real:
    value = ball(x)
    return recognised(value.log1p()) if value > -0.5 else _log(add(_ONE, x))


def _log2(x: Real) -> Real:
    if isinstance(x, fmpq):
        exponent = x.p.bit_length() - x.q.bit_length()
        if x == _TWO**exponent:
            return fmpq(exponent)
    return ball(_log(x)) / arb.const_log2()


def _distribution(lower_half: Callable[[arb], arb]) -> Callable[[Real], Real]:
    """A CDF with F(x) = 1 - F(-x), reflected in the upper tail."""

    def cdf(x: Real) -> Real:
        value = ball(x)
        return _join(_ONE, -lower_half(-value)) if value > _SATURATED else recognised(lower_half(value))

    return cdf


_normal_cdf = _distribution(balls.normal_cdf)
_sigmoid = _distribution(lambda x: (lambda e: e / (1 + e))(x.exp()))


def _erfc(x: Real) -> Real:
    return mul(_TWO, _normal_cdf(-ball(x) * arb(2).sqrt()))


def _erf(x: Real) -> Real:
    value = ball(x)
    return sub(_ONE, _erfc(x)) if abs(value) > 1 else recognised(value.erf())


def _tanh(x: Real) -> Real:
    value = ball(x)
    return sub(mul(_TWO, _sigmoid(2 * value)), _ONE) if abs(value) > _SATURATED else recognised(value.tanh())


def _softplus(x: Real) -> Real:
    value = ball(x)
    return add(x, (-value).exp().log1p()) if value > 0 else value.exp().log1p()


def _gamma(x: Real) -> Real:
    if isinstance(x, fmpq) and x.q == 1 and _is_cheap(x.p * x.height_bits()):
        return fmpq(factorial(int(x.p) - 1))
    return ball(x).gamma()


def _polygamma(n: Real, x: Real) -> Real:
    assert isinstance(n, fmpq)
    return balls.polygamma(int(n.p), ball(x))


def _abs(x: Real) -> Real:
    side = sign(x)
    return abs(ball(x)).nonnegative_part() if side is None else x if side >= 0 else neg(x)


def _min(x: Real, y: Real) -> Real:
    side = sign(sub(x, y))
    return ball(x).min(ball(y)) if side is None else x if side <= 0 else y


def _native(name: str) -> Callable[[Real], Real]:
    method = getattr(arb, name)
    return lambda x: recognised(method(ball(x)))


OPERATIONS: dict[str, Callable[..., Real]] = {
    "pi": arb.pi,
    "add": add,
    "sub": sub,
    "mul": mul,
    "div": div,
    "neg": neg,
    "pow": power,
    "sqrt": _sqrt,
    "exp": _exp,
    "expm1": _expm1,
    "log": _log,
    "log1p": _log1p,
    "log2": _log2,
    "abs": _abs,
    "min": _min,
    "max": lambda x, y: neg(_min(neg(x), neg(y))),
    "tanh": _tanh,
    "sigmoid": _sigmoid,
    "softplus": _softplus,
    "normal_cdf": _normal_cdf,
    "erf": _erf,
    "erfc": _erfc,
    "gamma": _gamma,
    "loggamma": _native("lgamma"),
    "polygamma": _polygamma,
    **{name: _native(name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "atanh")},
}
"""Any other function is evaluated through its definition."""
