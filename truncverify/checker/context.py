"""What is known at a point of a proof, and which signs are evident from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from flint import arb

from truncverify.algebra.factoring import factor, primitive, single_atom
from truncverify.algebra.interval import FROM_ZERO, REALS, Interval
from truncverify.algebra.notation import Writer
from truncverify.algebra.ranges import Ranges, resolve_abs
from truncverify.algebra.signs import ANY, NONE, NONNEGATIVE, NONZERO, NULL, POSITIVE, Signs, opposite, times
from truncverify.algebra.terms import Atom, Exponent, Term, exponent, product, spend
from truncverify.errors import InputError
from truncverify.evaluate.precise import Evaluator, Undefined, Unknown
from truncverify.expression.build import build
from truncverify.expression.syntax import MAX_LENGTH

PRECISION = 160
_NARROWING_ROUNDS = 4
_LONGEST_NARROWED = 16
_OPERATIONS_PER_CONTEXT, _OPERATIONS_PER_NARROWING = 400, 20


class Fact(NamedTuple):
    """The term is defined and has one of these signs."""

    term: Term
    signs: Signs

    def negated(self) -> Fact:
        return Fact(self.term, ANY - self.signs)


class _ShortWriter(Writer):
    """Stops as soon as the text is too long to be read: atoms that share arguments can double it at each level."""

    def term(self, term: Term) -> str:
        if len(text := super().term(term)) > MAX_LENGTH:
            raise Unknown("the integral is too long")
        return text


@lru_cache(maxsize=256)
def _constant_integral(each: Atom) -> Interval:
    try:
        return Interval.around(Evaluator({}, PRECISION).ball(build(_ShortWriter().term(each.term))))
    except (Undefined, Unknown, InputError):
        return REALS


class Context:
    """The set of points at which some facts hold. It never changes once made.

    ``facts`` maps sums without denominators to their signs, and ``bounds`` maps terms to intervals.
    """

    def __init__(self, facts: dict[Term, Signs] | None = None, bounds: dict[Term, Interval] | None = None) -> None:
        self.facts, self.bounds = facts or {}, bounds or {}
        self.empty = False
        self._forget_answers()

    def _forget_answers(self) -> None:
        self.ranges = Ranges(self.bounds, _constant_integral)
        self._signs: dict[Term, Signs] = {}

    def shows(self, fact: Fact) -> bool:
        """Whether the fact evidently holds wherever its term is defined."""
        return self.empty or self.signs(fact.term) <= fact.signs

    def signs(self, term: Term) -> Signs:
        """The signs that a term may have, from its interval and from those of its factors."""
        if term not in self._signs:
            signs = self.ranges.of(term).signs
            if len(signs) > 1:
                sign, unsettled = self.split(term)
                parts = [power_signs(self._factor_signs(base), power) for base, power in unsettled]
                whole = POSITIVE
                for part in parts:
                    whole = times(whole, part)
                if len(parts) > 1 and self.facts:
                    whole &= self._recorded(core(unsettled))
                signs &= times(sign, whole)
            self._signs[term] = signs
        return self._signs[term]

    def split(self, term: Term) -> tuple[Signs, list[tuple[Term, Exponent]]]:
        """The sign of the factors whose sign is fixed, and the other factors with their powers."""
        factored = factor(self.resolve(term))
        sign, unsettled = Interval.around(factored.scale).signs, []
        for base, power in factored.factors:
            signs = power_signs(self._factor_signs(base), power)
            if len(signs) == 1:
                sign = times(sign, signs)
            else:
                unsettled.append((base, power))
        return sign, unsettled

    def resolve(self, term: Term) -> Term:
        return resolve_abs(term, self.signs)

    def _recorded(self, term: Term) -> Signs:
        # Factors that are not zero themselves can multiply out to zero, as abs(x) - x and abs(x) + x do.
        if not term:
            return NULL
        scale, key = primitive(term)
        signs = self.facts.get(key, ANY)
        return signs if scale > 0 else opposite(signs)

    def _factor_signs(self, base: Term) -> Signs:
        signs = self.ranges.of(base).signs & self._recorded(base)
        if (inner := single_atom(base)) is not None and inner.kind == "abs" and 0 not in self.signs(inner.args[0]):
            return signs - NULL
        return signs

    def adding(self, new: Iterable[Fact]) -> Context:
        spend(_OPERATIONS_PER_CONTEXT)
        result = Context(dict(self.facts), dict(self.bounds))
        result.empty = self.empty
        for fact in new:
            result._record(fact)
        # A sign just learnt may settle a factor or an abs of an older fact.
        for term in list(result.facts):
            if result.empty:
                break
            count = len(factor(term).factors)
            if (count > 1 and len(result.split(term)[1]) < count) or result.resolve(term) != term:
                result._record(Fact(term, result.facts.pop(term)))
        return result

    def keeping(self, wanted: Callable[[Term], bool]) -> Context:
        """Only what is known about the wanted terms."""
        facts = {term: signs for term, signs in self.facts.items() if wanted(term)}
        return Context(facts, {term: interval for term, interval in self.bounds.items() if wanted(term)})

    def _record(self, fact: Fact) -> None:
        sign, unsettled = self.split(fact.term)
        if not unsettled or sign <= NULL:
            self.empty |= not sign & fact.signs
            return
        signs = times(sign, fact.signs)
        nonzero = [base for base, power in unsettled if power < 0 or 0 not in signs]
        for base in nonzero:
            self._store(base, NONZERO)
        # An even or fractional power of a factor that is not zero is positive.
        unsettled = [(base, power) for base, power in unsettled if base not in nonzero or power % 2 == 1]
        if len(unsettled) == 1:
            base, power = unsettled[0]
            self._store(base, NONE.union(*({s} for s in ANY if power_signs(frozenset([s]), power) & signs)))
        else:
            self._store(core(unsettled), signs)

    def _store(self, term: Term, signs: Signs) -> None:
        if (inner := single_atom(term)) is not None and inner.kind == "abs":
            self._record(Fact(inner.args[0], (signs & NULL) | (NONZERO if 1 in signs else NONE)))
            return
        if term.rational is not None:
            self.empty |= not self.ranges.of(term).signs & signs
            return
        scale, key = primitive(term)
        signs = (signs if scale > 0 else opposite(signs)) & self.facts.get(key, ANY)
        if signs == ANY:
            return
        if not signs:
            self.empty = True
            return
        self.facts[key] = signs
        touched = [key]
        for _ in range(_NARROWING_ROUNDS):
            changed = frozenset().union(*(self._narrow(term) for term in touched))
            self._forget_answers()
            touched = [term for term in self.facts if touched != [term] and not changed.isdisjoint(term.free)]

    def _narrow(self, term: Term) -> frozenset[str]:
        """Solve a fact for each atom that stands alone in a monomial. Returns the variables affected."""
        spend(_OPERATIONS_PER_NARROWING * len(term))
        signs = self.facts[term]
        values = self.ranges.of(term).within(signs)
        self.empty |= not values.signs & signs
        changed = self._bound(term, values)
        self.bounds[-term] = self.bounds[term].negated()
        if len(term) == 1 or len(term) > _LONGEST_NARROWED or signs == NONZERO:
            return changed if len(term) == 1 else frozenset()
        parts, changed = self.ranges.parts(term), frozenset()
        for index, (monomial, coefficient) in enumerate(term.ordered):
            if len(monomial) == 1 and (pair := min(monomial))[0].free:
                others = reduce(Interval.plus, parts[:index] + parts[index + 1 :])
                changed |= self._bound_power(*pair, values.plus(others.negated()).scaled(arb(1 / coefficient)))
        return changed

    def _bound_power(self, each: Atom, power: Exponent, values: Interval) -> frozenset[str]:
        if power != 1:
            current = self.ranges.of_atom(each)
            never_negative = power % 2 != 1 or current.low >= 0
            size = (values.meet(FROM_ZERO) if never_negative else values.magnitude()).power(
                exponent(1 / Fraction(power))
            )
            values = size if current.low >= 0 else size.negated() if current.high <= 0 else _both_ways(size)
        changed = self._bound(each.term, values)
        return changed | self._bound(each.args[0], _both_ways(values)) if each.kind == "abs" else changed

    def _bound(self, term: Term, values: Interval) -> frozenset[str]:
        before = self.ranges.of(term).meet(self.bounds.get(term, REALS))
        after = self.bounds[term] = before.meet(values)
        self.empty |= not after.signs
        return term.free if after != before else frozenset()


def _both_ways(size: Interval) -> Interval:
    return Interval(size.negated().low, size.high, size.high_open, size.high_open)


def power_signs(signs: Signs, power: Exponent) -> Signs:
    """The signs of a power, where it is defined."""
    signs = signs - NULL if power < 0 else signs
    return signs if power % 2 == 1 else frozenset(map(abs, signs)) if isinstance(power, int) else signs & NONNEGATIVE


def core(factors: list[tuple[Term, Exponent]]) -> Term:
    """A sum with the same sign as this product of powers, where that is defined."""
    return product(base * base if power % 2 == 0 else base for base, power in factors)
