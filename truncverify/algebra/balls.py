"""Functions on Arb balls that Arb lacks or does badly, and the guard on its global precision."""

from __future__ import annotations

import threading

from flint import acb, arb, ctx, fmpz_poly

_LARGEST_SOUGHT_INTEGER = 1 << 64
_arb_in_use = threading.RLock()


class WorkingPrecision:
    """Inside ``with``, Arb works at this many bits and other threads wait: its precision is global."""

    __slots__ = ("_bits", "_outer")

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        _arb_in_use.acquire()
        self._outer, ctx.prec = ctx.prec, self._bits

    def __exit__(self, *_: object) -> None:
        ctx.prec = self._outer
        _arb_in_use.release()


def normal_cdf(x: arb) -> arb:
    """With full relative accuracy however far x lies in the lower tail."""
    if x.is_finite() and x.rad() * (1 + abs(x.mid())) > 2**-10:
        return _narrow_normal_cdf(x.lower()).union(_narrow_normal_cdf(x.upper()))
    return _narrow_normal_cdf(x)


def _narrow_normal_cdf(x: arb) -> arb:
    half_square = x * x / 2
    if not half_square > 2 * ctx.prec:
        return (-x / arb(2).sqrt()).erfc() / 2
    # Arb's erfc loses every bit out here, and the asymptotic series of U has converged.
    tail = (-half_square).exp() * half_square.hypgeom_u(arb(0.5), arb(0.5)) / (2 * arb.const_sqrt_pi())
    return tail if x < 0 else 1 - tail


def polygamma(n: int, x: arb) -> arb:
    """The nth derivative of digamma. Not finite at a pole."""
    if n == 0:
        return x.digamma()
    if not x < 0:
        return acb(x).polygamma(acb(n)).real
    # Reflect, since Arb would step from x up to 0. The nth derivative of cot is a polynomial in cot.
    polynomial = fmpz_poly([0, 1])
    for _ in range(n):
        polynomial = polynomial.derivative() * fmpz_poly([-1, 0, -1])
    cotangent, value = x.cot_pi(), arb(0)
    for coefficient in reversed(polynomial.coeffs()):
        value = value * cotangent + coefficient
    return polygamma(n, 1 - x) * (-1 if n % 2 else 1) - arb.pi() ** (n + 1) * value


def only_integer(x: arb) -> int | None:
    """The one integer that a ball can hold. Arb's own call aborts on a ball whose ends are all but zero."""
    if not abs(x) < _LARGEST_SOUGHT_INTEGER:
        return None
    nearest = (x + 0.5).mid().floor().unique_fmpz()
    return int(nearest) if nearest is not None and abs(x - nearest) < 1 else None


def integer_power(x: arb, n: int) -> arb:
    """Also for a ball that contains 0, and tight for a wide one. ``0**0`` is 1, and NaN stays NaN."""
    if not x.is_finite():
        return arb.nan()
    if n == 0 or x.rel_accuracy_bits() > 16:
        return x**n
    if n < 0:
        return arb.nan() if x.contains(0) else integer_power(1 / x, -n)
    if n % 2:
        return (x.lower() ** n).union(x.upper() ** n)
    return (x.abs_lower() ** n).union(x.abs_upper() ** n).nonnegative_part()
