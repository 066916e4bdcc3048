"""Functions of terms, in normal form. Each docstring states the identities that it uses."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import factorial, lcm

from flint import fmpq, fmpz

from truncverify.algebra.factoring import (
    factor,
    factor_power,
    lowest_terms,
    proper_fractions,
    single_atom,
    tidy,
    vanishes,
)
from truncverify.algebra.terms import (
    ONE,
    PI,
    UNIT,
    ZERO,
    Exponent,
    Singular,
    Term,
    atom,
    constant,
    exponent,
    product,
    rational,
    total,
)

HALF = Fraction(1, 2)
_NEVER_NEGATIVE = ("pi", "exp", "abs", "normal_cdf")
_LARGEST_MULTIPLE_ANGLE = 8
_LARGEST_FACTORIAL = 2000
_LONGEST_FACTORED, _LONGEST_TESTED = 64, 4000  # bits
_SMALL_PRIMES = fmpz(lcm(*range(1, 1 << 12)))


def _primes(value: fmpq) -> list[tuple[Term, int]]:
    """Whole numbers and powers whose product is ``|value|``. Large ones need not be prime."""
    found = []
    for whole, sign in ((abs(value.p), 1), (value.q, -1)):
        found += [(constant(fmpq(piece)), sign * int(count)) for piece, count in _whole_factors(whole)]
    return found


def _whole_factors(whole: fmpz) -> list[tuple[fmpz, int]]:
    if whole.bit_length() <= _LONGEST_TESTED:
        return list(whole.factor() if whole.bit_length() <= _LONGEST_FACTORED else whole.factor_smooth(12, proved=0))
    # Even a test for primality would take minutes, so only the small primes are taken out.
    smooth = whole.gcd(pow(_SMALL_PRIMES, whole.bit_length(), whole))
    return [*smooth.factor(), *([(whole // smooth, 1)] if smooth != whole else [])]


@lru_cache(maxsize=1 << 12)
def abs_power(term: Term, power: Exponent) -> Term:
    """``|term|**power`` for a power other than 0, by ``|a*b|**r == |a|**r * |b|**r``."""
    factored = factor(term)
    if not factored.scale:
        if power < 0:
            raise Singular("division by zero")
        return ZERO
    scale = abs(factored.scale)
    pieces = [constant(scale)] if power == 1 else [factor_power(p, n * power) for p, n in _primes(scale)]
    for base, own in factored.factors:
        inner, combined = single_atom(base), exponent(own * power)
        plain = own.denominator > 1 or combined % 2 == 0 or (inner is not None and inner.kind in _NEVER_NEGATIVE)
        pieces.append(factor_power(base, combined) if plain else atom("abs", base).power(combined))
    return product(pieces)


@lru_cache(maxsize=1 << 12)
def log(term: Term) -> Term:
    """``log|term|``, by ``log|a*b| == log|a| + log|b|`` and ``log(exp(u)) == u``."""
    factored = factor(term)
    if not factored.scale:
        raise Singular("logarithm of zero")
    return total(_log_of_factor(base) * power for base, power in (*_primes(factored.scale), *factored.factors))


def _log_of_factor(base: Term) -> Term:
    inner = single_atom(base)
    if inner is not None and inner.kind in ("exp", "abs"):
        return inner.args[0] if inner.kind == "exp" else log(inner.args[0])
    return atom("log", -base if base.ordered[-1][1] < 0 else base).term


@lru_cache(maxsize=1 << 12)
def exp(term: Term) -> Term:
    """By ``exp(a + b) == exp(a)*exp(b)``, ``exp(c*a) == exp(a)**c`` and ``exp(log|p|) == |p|``."""
    pieces = []
    for monomial, coefficient in proper_fractions(tidy(term)).ordered:
        unit = Term({monomial: fmpq(1)})
        inner, power = single_atom(unit), exponent(coefficient)
        is_log = inner is not None and inner.kind == "log"
        pieces.append(abs_power(unit.atoms[0].args[0], power) if is_log else atom("exp", unit).power(power))
    return product(pieces)


def _odd(kind: str, term: Term, middle: Term) -> Term:
    """A function that is ``middle`` at 0 and symmetric about that point."""
    term = lowest_terms(term)
    if not term:
        return middle
    return atom(kind, term).term if term.ordered[-1][1] > 0 else 2 * middle - atom(kind, -term).term


def normal_cdf(term: Term) -> Term:
    """By ``normal_cdf(-u) == 1 - normal_cdf(u)``."""
    return _odd("normal_cdf", term, constant(HALF))


def atan(term: Term) -> Term:
    """Odd, and exact at the tangents of pi/6, pi/4 and pi/3."""
    for angle in () if term.free else (PI * Fraction(sign, n) for n in (3, 4, 6) for sign in (1, -1)):
        if vanishes(sin(angle) - term * cos(angle)):
            return angle
    return _odd("atan", term, ZERO)


@lru_cache(maxsize=1 << 10)
def _sin_cos(term: Term) -> tuple[Term, Term]:
    """By the addition formulas, symmetry, the values at multiples of pi/12, and those at ``atan(u)``."""
    if not term:
        return ZERO, ONE
    monomial, coefficient = term.ordered[-1]
    unit = Term({monomial: fmpq(1)})
    if coefficient < 0:
        sine, cosine = _sin_cos(-term)
        return -sine, cosine
    if 1 < len(term) <= 4:
        return _add_angles(unit * coefficient, term - unit * coefficient)
    if len(term) == 1 and unit == PI and (coefficient * 12).q == 1:
        twelfths = int(coefficient * 12) % 24
        if twelfths == 1:
            root2, root6 = (abs_power(constant(n), HALF) * Fraction(1, 4) for n in (2, 6))
            return root6 - root2, root6 + root2
        return _add_angles(PI * Fraction(1, 12), PI * Fraction(twelfths - 1, 12)) if twelfths else (ZERO, ONE)
    if len(term) == 1 and monomial != UNIT and coefficient.q == 1 and 1 < coefficient <= _LARGEST_MULTIPLE_ANGLE:
        return _add_angles(unit, term - unit)
    if (inner := single_atom(term)) is not None and inner.kind == "atan":
        cosine = abs_power(1 + inner.args[0] ** 2, -HALF)
        return inner.args[0] * cosine, cosine
    return atom("sin", term).term, atom("cos", term).term


def _add_angles(first: Term, second: Term) -> tuple[Term, Term]:
    (s, c), (t, d) = _sin_cos(first), _sin_cos(second)
    return s * d + c * t, c * d - s * t


def sin(term: Term) -> Term:
    return _sin_cos(tidy(term))[0]


def cos(term: Term) -> Term:
    return _sin_cos(tidy(term))[1]


def _off_the_poles(term: Term) -> Term:
    term = lowest_terms(term)
    if (value := term.rational) is not None and value.q == 1 and value <= 0:
        raise Singular("a pole of the gamma function")
    return term


def gamma(term: Term) -> Term:
    """Exact at whole and half numbers, by ``gamma(1/2) == sqrt(pi)`` and the duplication formula."""
    term = _off_the_poles(term)
    value = term.rational
    if value is None or value.q > 2 or not 0 < value <= _LARGEST_FACTORIAL:
        return atom("gamma", term).term
    n = int(value.floor())
    if value.q == 1:
        return constant(factorial(n - 1))
    return abs_power(PI, HALF) * constant(Fraction(factorial(2 * n), factorial(n) * 4**n))


def polygamma(order: int, term: Term) -> Term:
    return atom("polygamma", _off_the_poles(term), label=order).term


def normal_pdf(term: Term) -> Term:
    return exp(term * term * rational(-HALF)) * abs_power(2 * PI, -HALF)


UNARY: dict[str, Callable[[Term], Term]] = {
    "exp": exp,
    "log": log,
    "normal_cdf": normal_cdf,
    "sin": sin,
    "cos": cos,
    "atan": atan,
    "gamma": gamma,
}
