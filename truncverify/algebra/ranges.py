"""Interval enclosures of terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, reduce

from flint import arb

from truncverify.algebra.calculus import map_powers, reapply
from truncverify.algebra.factoring import factor_power
from truncverify.algebra.interval import REALS, Interval
from truncverify.algebra.signs import NONNEGATIVE, NONPOSITIVE, Signs
from truncverify.algebra.special import TABLE, special
from truncverify.algebra.terms import UNIT, Atom, Exponent, Monomial, Term, total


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
                result = result.meet(TABLE["exp"].image(self.of(joined)))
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
        return inner if each.kind == "base" else inner.magnitude() if each.kind == "abs" else special(each).image(inner)


@lru_cache(maxsize=1 << 15)
def _peel(monomial: Monomial) -> tuple[tuple[Atom, Exponent], Monomial, Term | None]:
    """One power and the rest, the exponentials last; and, for a product of exponentials, the sum of their arguments."""
    pair = min(monomial, key=lambda pair: (pair[0].kind == "exp", pair[0].key))
    joined = (
        total(each.args[0] * power for each, power in monomial) if pair[0].kind == "exp" and len(monomial) > 1 else None
    )
    return pair, monomial - {pair}, joined


def resolve_abs(term: Term, signs_of: Callable[[Term], Signs]) -> Term:
    """Drop each ``abs`` whose argument has a known sign."""
    if not _has_abs(term):
        return term
    done: dict[Term, Term] = {}

    def resolved(part: Term) -> Term:
        # Atoms share arguments, as in a chain of max, so there can be exponentially many paths to one.
        if part not in done:
            done[part] = map_powers(part, change) if _has_abs(part) else part
        return done[part]

    def change(each: Atom, power: Exponent) -> Term | None:
        if each.kind == "integral" or not each.args:
            return None
        inner = resolved(each.args[0])
        if inner != each.args[0]:
            return resolved(reapply(each, power, (inner,)))
        if each.kind == "abs":
            signs = signs_of(inner)
            if signs <= NONNEGATIVE:
                return factor_power(inner, power)
            if signs <= NONPOSITIVE and isinstance(power, int):
                return factor_power(inner, power) * (-1 if power % 2 else 1)
            if signs <= NONPOSITIVE:
                return factor_power(-inner, power)
        return None

    return resolved(term)


def _has_abs(term: Term) -> bool:
    return any(each.kind == "abs" for each in term.all_atoms)
