"""The table of what is taken on trust about each function that is not defined by others.

docs/trust.md prints it. The exact identities of a function are those in the docstring of its ``apply``.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from math import prod
from typing import NamedTuple

from flint import arb

from truncverify.algebra import balls, functions, stirling
from truncverify.algebra.factoring import whole_power
from truncverify.algebra.interval import ABOVE_ZERO, REALS, Interval
from truncverify.algebra.signs import ANY, NONZERO, POSITIVE, Signs
from truncverify.algebra.terms import ONE, PI, ZERO, Atom, Term, Unsupported, total

_WAVE = Interval(arb(-1), arb(1))
_PROBABILITY = Interval(arb(0), arb(1), True, True)
_GAMMA = Interval(arb("0.8856").lower(), REALS.high)


class Special(NamedTuple):
    """What is known of a function f of u."""

    apply: Callable[[Term], Term]
    slope: Callable[[Term], Term]
    image: Callable[[Interval], Interval]
    """From the function's range and from where it rises and falls."""
    analytic: Signs = ANY
    """f is defined and analytic where u has these signs."""
    increasing: bool = False
    """Strictly: on all reals if it is analytic on them, and otherwise where u > 0."""
    tail: Callable[[Term, int, int], tuple[Term, Term]] | None = None
    """As u tends to the infinity of a sign, f(u) is the first term plus O(the second). A length may be asked for."""


def _angle(u: Interval) -> Interval:
    right_angle = (arb.pi() / 2).upper()
    return u.increasing(arb.atan, Interval((-right_angle).lower(), right_angle, True, True))


def _wave(function: Callable[[arb], arb], slope: Callable[[arb], arb], u: Interval) -> Interval:
    if not u.bounded:
        return _WAVE
    ball = u.ball
    if slope(ball) > 0:
        return u.increasing(function, _WAVE)
    if slope(ball) < 0:
        return u.decreasing(function, _WAVE)
    return Interval.around(function(ball)).meet(_WAVE)


def _by_ball(function: Callable[[arb], arb], u: Interval) -> Interval:
    return Interval.around(function(u.ball)) if u.bounded else REALS


def _gamma(u: Interval) -> Interval:
    """For u > 0 it is convex, above 0.8856, and has a slope with the sign of digamma, which increases."""
    if not u.signs <= POSITIVE:
        return _by_ball(arb.gamma, u)
    if u.low.digamma() > 0:
        return u.increasing(arb.gamma, _GAMMA)
    if u.high.digamma() < 0:
        return u.decreasing(arb.gamma, _GAMMA)
    return _GAMMA._replace(high=max(Interval.around(end.gamma()).high for end in u[:2]))


def _polygamma(order: int, u: Interval) -> Interval:
    """For u > 0, the odd orders are positive and decrease. The even ones increase, and from 2 on are negative."""
    function = partial(balls.polygamma, order)
    if not u.signs <= POSITIVE:
        return _by_ball(function, u)
    if order % 2:
        return u.decreasing(function, ABOVE_ZERO)
    return u.increasing(function, ABOVE_ZERO.negated() if order else REALS)


def _mills_series(u: Term, sign: int, length: int) -> tuple[Term, Term]:
    density, inverse = functions.normal_pdf(u), whole_power(u, -1)
    *terms, last = (inverse ** (2 * n + 1) * prod(range(-1, -2 * n, -2)) for n in range(length + 1))
    return int(sign > 0) - density * total(terms), density * last


def _stirling_series(order: int, u: Term, sign: int, length: int) -> tuple[Term, Term]:
    if sign < 0:
        raise Unsupported("the gamma family at -oo")
    corrections = length // 2
    return stirling.series(order, u, corrections), stirling.correction(order, u, corrections + 1)


def _gamma_series(u: Term, sign: int, length: int) -> tuple[Term, Term]:
    logarithm, error = _stirling_series(0, u, sign, length)
    return functions.exp(logarithm), 2 * functions.exp(logarithm) * error


TABLE = {
    "exp": Special(
        functions.exp,
        slope=functions.exp,
        image=lambda u: u.increasing(arb.exp, ABOVE_ZERO),
        increasing=True,
    ),
    "log": Special(
        functions.log,
        slope=lambda u: whole_power(u, -1),
        image=lambda u: u.magnitude().increasing(arb.log, REALS),
        analytic=NONZERO,
        increasing=True,
    ),
    "normal_cdf": Special(
        functions.normal_cdf,
        slope=functions.normal_pdf,
        image=lambda u: u.increasing(balls.normal_cdf, _PROBABILITY),
        increasing=True,
        tail=_mills_series,
    ),
    "atan": Special(
        functions.atan,
        slope=lambda u: whole_power(1 + u * u, -1),
        image=_angle,
        increasing=True,
        tail=lambda u, sign, _: (PI * Fraction(sign, 2) - functions.atan(whole_power(u, -1)), ZERO),
    ),
    "sin": Special(
        functions.sin,
        slope=functions.cos,
        image=partial(_wave, arb.sin, arb.cos),
        tail=lambda *_: (ZERO, ONE),
    ),
    "cos": Special(
        functions.cos,
        slope=lambda u: -functions.sin(u),
        image=partial(_wave, arb.cos, lambda x: -x.sin()),
        tail=lambda *_: (ZERO, ONE),
    ),
    "gamma": Special(
        functions.gamma,
        slope=lambda u: functions.gamma(u) * functions.polygamma(0, u),
        image=_gamma,
        analytic=POSITIVE,
        tail=_gamma_series,
    ),
}


@cache
def polygamma_row(order: int) -> Special:
    return Special(
        partial(functions.polygamma, order),
        slope=partial(functions.polygamma, order + 1),
        image=partial(_polygamma, order),
        analytic=POSITIVE,
        tail=partial(_stirling_series, order + 1),
    )


def special(each: Atom) -> Special:
    """The row of an atom's function."""
    return polygamma_row(each.label) if each.kind == "polygamma" else TABLE[each.kind]


def is_special(each: Atom) -> bool:
    return each.kind in TABLE or each.kind == "polygamma"
