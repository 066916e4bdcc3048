"""Interval enclosures of terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from flint import arb

from truncverify.algebra import balls
from truncverify.algebra.calculus import map_powers, reapply
from truncverify.algebra.factoring import factor_power
from truncverify.algebra.interval import ABOVE_ZERO, REALS, Interval
from truncverify.algebra.signs import NONNEGATIVE, NONPOSITIVE, Signs
from truncverify.algebra.terms import Atom, Exponent, Monomial, Term, total

_ONE = Interval.around(1)
_WAVE = Interval(arb(-1), arb(1))
_PROBABILITY = Interval(arb(0), arb(1), True, True)


class Ranges:
    """Enclosures of terms, at the points where they are defined and the given terms lie in the given intervals."""

    def __init__(self, known: Mapping[Term, Interval]) -> None:
        self._known = known
        self._terms: dict[Term, Interval] = {}
        self._atoms: dict[Atom, Interval] = {}
        self._monomials: dict[Monomial, Interval] = {}

    def of(self, term: Term) -> Interval:
        if term not in self._terms:
            result = Interval.around(0)
            for monomial, coefficient in term.ordered:
                result = result.plus(self._monomial(monomial).times(Interval.around(coefficient)))
            self._terms[term] = result.meet(self._known.get(term, REALS))
        return self._terms[term]

    def _monomial(self, monomial: Monomial) -> Interval:
        if monomial not in self._monomials:
            result, pairs = _ONE, sorted(monomial)
            exponentials = [each.args[0] * power for each, power in pairs if each.kind == "exp"]
            for each, power in pairs:
                result = result.times(self.of_atom(each).power(power))
            if len(exponentials) > 1:
                # exp(a)*exp(-b) can be bounded although neither factor is.
                joined = self.of(total(exponentials)).increasing(arb.exp, ABOVE_ZERO)
                others = frozenset(pair for pair in pairs if pair[0].kind != "exp")
                result = result.meet(joined.times(self._monomial(others)))
            self._monomials[monomial] = result
        return self._monomials[monomial]

    def of_atom(self, each: Atom) -> Interval:
        if each not in self._atoms:
            self._atoms[each] = self._natural(each).meet(self._known.get(each.term, REALS))
        return self._atoms[each]

    def _natural(self, each: Atom) -> Interval:
        if each.kind in ("variable", "integral"):
            return REALS
        if each.kind == "pi":
            return Interval.around(arb.pi())
        inner = self.of(each.args[0])
        match each.kind:
            case "base":
                return inner
            case "abs":
                return inner.magnitude()
            case "exp":
                return inner.increasing(arb.exp, ABOVE_ZERO)
            case "log":
                return inner.magnitude().increasing(arb.log, REALS)
            case "normal_cdf":
                return inner.increasing(balls.normal_cdf, _PROBABILITY)
            case "atan":
                right_angle = (arb.pi() / 2).upper()
                return inner.increasing(arb.atan, Interval((-right_angle).lower(), right_angle, True, True))
            case "sin":
                return _wave(inner, arb.sin, arb.cos)
            case "cos":
                return _wave(inner, arb.cos, lambda x: -x.sin())
        return _gamma_family(each, inner)


def _wave(inner: Interval, function: Callable[[arb], arb], slope: Callable[[arb], arb]) -> Interval:
    if not inner.bounded:
        return _WAVE
    ball = inner.low.union(inner.high)
    if slope(ball) > 0:
        return inner.increasing(function, _WAVE)
    if slope(ball) < 0:
        return inner.increasing(lambda x: -function(x), _WAVE).negated()
    return Interval.around(function(ball)).meet(_WAVE)


def _gamma_family(each: Atom, inner: Interval) -> Interval:
    """For x > 0: digamma increases, the higher polygammas fall in size to 0, and gamma is convex and above 0.8856."""
    function = arb.gamma if each.kind == "gamma" else partial(balls.polygamma, each.label)
    if not inner.signs <= {1}:
        return Interval.around(function(inner.low.union(inner.high))) if inner.bounded else REALS
    if each.kind == "polygamma":
        if each.label % 2:
            return inner.increasing(lambda x: -function(x), ABOVE_ZERO.negated()).negated()
        return inner.increasing(function, ABOVE_ZERO.negated() if each.label else REALS)
    values = Interval(arb("0.8856").lower(), REALS.high)
    if inner.low.digamma() > 0:
        return inner.increasing(function, values)
    if inner.high.digamma() < 0:
        return inner.increasing(lambda x: -function(x), values.negated()).negated()
    return values._replace(high=max(Interval.around(function(end)).high for end in inner[:2]))


def resolve_abs(term: Term, signs_of: Callable[[Term], Signs]) -> Term:
    """Drop each ``abs`` whose argument has a known sign."""

    def change(each: Atom, power: Exponent) -> Term | None:
        if each.kind == "integral" or not each.args:
            return None
        inner = resolve_abs(each.args[0], signs_of)
        if inner != each.args[0]:
            return resolve_abs(reapply(each, power, (inner,)), signs_of)
        if each.kind == "abs":
            signs = signs_of(inner)
            if signs <= NONNEGATIVE:
                return factor_power(inner, power)
            if signs <= NONPOSITIVE:
                return (
                    factor_power(inner, power) * (-1) ** (power % 2)
                    if isinstance(power, int)
                    else factor_power(-inner, power)
                )
        return None

    return map_powers(term, change) if any(each.kind == "abs" for each in term.all_atoms) else term
