"""Exponentials, logarithms, powers and the functions made from them. Values outside a domain are unspecified."""

from __future__ import annotations

import math
from fractions import Fraction

from flint import arb

from truncverify.evaluate.batch.program import (
    Value,
    at_least,
    at_most,
    bits,
    call,
    clip,
    copysign,
    equal,
    from_bits,
    is_finite,
    muladd,
    native_recipe,
    product_error,
    rint,
    select,
    shared_routine,
    sqrt,
)
from truncverify.evaluate.batch.recipes.polynomials import fit, polynomial, split

_LN2 = math.log(2)
_LN2_HIGH, _LN2_LOW = split(Fraction("0.6931471805599453094172321214581765680755001343602553"), 40)
_BITS_OF_ONE, _BITS_OF_ROOT_HALF, _BITS_OF_TWO_52 = 0x3FF << 52, 0x3FE6A09E667F3BCD, 0x433 << 52


def _two_to(whole: Value) -> Value:
    # Adding 2**52 leaves a whole number in the low bits, from where it moves into the exponent.
    return from_bits(bits("shl", bits("to_bits", whole + (2.0**52 + 1023)), 52))


def _scaled(x: Value, whole: Value) -> Value:
    """x*2**whole, in two steps so that overflow and subnormals round as they should."""
    half = rint(whole / 2)
    return x * _two_to(half) * _two_to(whole - half)


def _exp_remainder(r: arb) -> arb:
    return (r.expm1() - r) / (r * r)


def _beyond_linear(r: Value) -> Value:
    """exp(r) - 1 - r for |r| <= log(2)/2."""
    return r * r * polynomial(r, fit(_exp_remainder, -0.3466, 0.3467, 10))


def _reduced_expm1(x: Value) -> tuple[Value, Value]:
    """k and p such that exp(x) = 2**k*(1 + p)."""
    k = rint(x * (1 / _LN2))
    r = muladd(k, -_LN2_LOW, muladd(k, -_LN2_HIGH, x))
    return k, r + _beyond_linear(r)


@native_recipe
def exp(x: Value) -> Value:
    k, p = _reduced_expm1(clip(x, -746, 710))
    return _scaled(1 + p, k)


@native_recipe
def expm1(x: Value) -> Value:
    k, p = _reduced_expm1(clip(x, -40, 710))
    half_scale = _two_to(k - 1)
    return select(equal(k, 0), p, 2 * muladd(half_scale, p, half_scale - 0.5))


def _decay(x: Value) -> list[Value]:
    k, p = _reduced_expm1(at_least(x, -708))
    scale = _two_to(k)
    return [muladd(scale, p, scale), muladd(-scale, p, 1 - scale)]


def decay(x: Value) -> list[Value]:
    """exp(x) and 1 - exp(x) for x <= 0, for the price of one. The first stops falling at 3e-308."""
    return call(shared_routine(_decay), x)


def _reduced_log(x: Value) -> tuple[Value, Value]:
    """k and f such that x = 2**k*(1 + f), with 1 + f between sqrt(1/2) and sqrt(2)."""
    subnormal = x < 2.0**-1022
    pattern = bits("bit_add", bits("to_bits", select(subnormal, x * 2.0**54, x)), _BITS_OF_ONE - _BITS_OF_ROOT_HALF)
    exponent = from_bits(bits("bit_add", bits("shr", pattern, 52), _BITS_OF_TWO_52))
    mantissa = from_bits(bits("bit_add", bits("bit_and", pattern, 2**52 - 1), _BITS_OF_ROOT_HALF))
    return exponent - select(subnormal, 2.0**52 + 1023 + 54, 2.0**52 + 1023), mantissa - 1


def _atanh_remainder(square: arb) -> arb:
    s = square.sqrt()
    return (2 * s.atanh() / s - 2 - 2 * square / 3) / (square * square)


def _atanh_series() -> tuple[float, ...]:
    return fit(_atanh_remainder, 0, 0.0295, 7)


def small_log1p_gap(f: Value) -> Value:
    """f - log(1 + f) for f from -0.29 to 0.41, from log(1 + f) = 2*atanh(f/(2 + f))."""
    s = f / (2 + f)
    square = s * s
    return s * (f - square * polynomial(square, (2 / 3, *_atanh_series())))


def _corrected_log(x: Value, correction: Value | float) -> Value:
    k, f = _reduced_log(x)
    value = muladd(k, _LN2_HIGH, f - (small_log1p_gap(f) - muladd(k, _LN2_LOW, correction)))
    return select(x < math.inf, select(equal(x, 0), -math.inf, value), x)


@native_recipe
def log(x: Value) -> Value:
    return _corrected_log(x, 0)


@native_recipe
def log1p(x: Value) -> Value:
    rounded = 1 + x
    return _corrected_log(rounded, (x - (rounded - 1)) / rounded)


@native_recipe
def log2(x: Value) -> Value:
    k, f = _reduced_log(x)
    return select(x < math.inf, muladd(f - small_log1p_gap(f), 1 / _LN2, k), x)


def _ordered_sum(large: Value | float, small: Value) -> tuple[Value, Value]:
    """A sum and its rounding error."""
    total = large + small
    return total, small - (total - large)


def _double_log(x: Value) -> tuple[Value, Value]:
    """log(x) as a sum of two floats, good to about 66 bits."""
    k, f = _reduced_log(x)
    divisor, divisor_low = _ordered_sum(2, f)
    s = f / divisor
    s_low = ((f - s * divisor) - product_error(s, divisor) - s * divisor_low) / divisor
    square = s * s
    cube, cube_low = square * s, muladd(product_error(s, s), s, product_error(square, s))
    two_thirds, two_thirds_low = split(Fraction(2, 3), 53)
    cubic_low = product_error(cube, two_thirds) + muladd(cube, two_thirds_low, cube_low * two_thirds)
    small = cube * square * polynomial(square, _atanh_series()) + cubic_low + 2 * s_low * (1 + square * (1 + square))
    series, first_error = _ordered_sum(2 * s, cube * two_thirds)
    total, second_error = _ordered_sum(k * _LN2_HIGH, series)
    return _ordered_sum(total, muladd(k, _LN2_LOW, small + first_error + second_error))


@native_recipe
def pow(x: Value, y: Value) -> Value:
    """Carries extra digits throughout, so that a power that is a float, such as 10**3, comes out exactly."""
    size = abs(x)
    high, low = _double_log(size)
    regular = (size > 0) & (size < math.inf)
    product = y * select(regular, high, select(size > 0, size, size - math.inf))
    product_low = select(abs(product) < 746, muladd(y, low, product_error(y, high)), 0)
    clipped = clip(product, -746, 710)
    k = rint(clipped * (1 / _LN2))
    r, r_low = _ordered_sum(muladd(k, -_LN2_HIGH, clipped), muladd(k, -_LN2_LOW, product_low))
    lead, lead_low = _ordered_sum(1, r)
    value = _scaled(lead + (muladd(r_low, lead, lead_low) + _beyond_linear(r)), k)
    odd = is_finite(y) & ~equal(rint(y / 2), y / 2)
    return select(equal(y, 0) | equal(size, 1), 1, value) * select((x < 0) & odd, -1, 1)


def _large_half_exp(size: Value) -> Value:
    """exp(size)/2, which is finite a little further than exp(size)."""
    root = exp(size / 2, where=size > 700)
    return root / 2 * root


@native_recipe
def sinh(x: Value) -> Value:
    size = abs(x)
    grown = expm1(size)
    return copysign(select(size > 700, _large_half_exp(size), (grown + grown / (grown + 1)) / 2), x)


@native_recipe
def cosh(x: Value) -> Value:
    size = abs(x)
    grown = exp(size)
    return select(size > 700, _large_half_exp(size), grown / 2 + 0.5 / grown)


@native_recipe
def tanh(x: Value) -> Value:
    grown = expm1(2 * at_most(abs(x), 20))
    return copysign(grown / (grown + 2), x)


@native_recipe
def asinh(x: Value) -> Value:
    size, square = abs(x), x * x
    huge = size > 1e20
    return copysign(log1p(select(huge, size, size + square / (1 + sqrt(1 + square)))) + select(huge, _LN2, 0), x)


@native_recipe
def atanh(x: Value) -> Value:
    size = abs(x)
    return copysign(log1p(2 * size / (1 - size)) / 2, x)


def sigmoid(x: Value) -> Value:
    small = exp(-abs(x))
    return select(x < 0, small, 1) / (1 + small)


def softplus(x: Value) -> Value:
    return at_least(x, 0) + log1p(exp(-abs(x)))
