"""Interval enclosures of terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce

from flint import arb

from truncverify.algebra import balls
from truncverify.algebra.calculus import map_powers, reapply
from truncverify.algebra.factoring import factor_power
from truncverify.algebra.interval import ABOVE_ZERO, REALS, Interval
from truncverify.algebra.signs import NONNEGATIVE, NONPOSITIVE, Signs
from truncverify.algebra.terms import UNIT, Atom, Exponent, Monomial, Term, total

_WAVE = Interval(arb(-1), arb(1))
_PROBABILITY = Interval(arb(0), arb(1), True, True)


class Ranges:
    """Enclosures of terms, at the points where they are defined and the given terms lie in the given intervals."""

    def __init__(self, known: Mapping[Term, Interval], integral: Callable[[Atom], Interval] = lambda _: REALS) -> None:
        self._known, self._integral = known, integral
        self._terms: dict[Term, Interval] = {}
        self._atoms: dict[Atom, Interval] = {}
        self._monomials: dict[Monomial, Interval] = {UNIT: Interval.around(1)}

    def of(self, term: Term) -> Interval:
        if (result := self._terms.get(term)) is None:
            result = reduce(Interval.plus, self.parts(term)) if term else Interval.around(0)
            self._terms[term] = result = result.meet(known) if (known := self._known.get(term)) else result
        return result

    def parts(self, term: Term) -> list[Interval]:
        """Of each monomial with its coefficient, in order."""
        return [self._monomial(monomial).scaled(arb(coefficient)) for monomial, coefficient in term.ordered]

    def _monomial(self, monomial: Monomial) -> Interval:
        if (result := self._monomials.get(monomial)) is None:
            (each, power), rest, joined = _peel(monomial)
            result = (
                self._monomial(rest).times(self._monomial(monomial - rest)) if rest else self.of_atom(each).power(power)
            )
            if joined is not None:
                # exp(a)*exp(-b) can be bounded although neither factor is.
                result = result.meet(self.of(joined).increasing(arb.exp, ABOVE_ZERO))
            self._monomials[monomial] = result
        return result

    def of_atom(self, each: Atom) -> Interval:
        if each not in self._atoms:
            self._atoms[each] = self._natural(each).meet(self._known.get(each.term, REALS))
        return self._atoms[each]

    def _natural(self, each: Atom) -> Interval:
        if each.kind in ("variable", "integral"):
            return REALS if each.free else self._integral(each)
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


@lru_cache(maxsize=1 << 15)
def _peel(monomial: Monomial) -> tuple[tuple[Atom, Exponent], Monomial, Term | None]:
    """One power and the rest, the exponentials last; and, for a product of exponentials, the sum of their arguments."""
    pair = min(monomial, key=lambda pair: (pair[0].kind == "exp", pair[0].key))
    joined = (
        total(each.args[0] * power for each, power in monomial) if pair[0].kind == "exp" and len(monomial) > 1 else None
    )
    return pair, monomial - {pair}, joined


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
