"""Statements and regions as formulas between backticks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from flint import fmpq

from truncverify.algebra.factoring import Factored, factor
from truncverify.algebra.signs import NEGATIVE, NONPOSITIVE, POSITIVE, RELATION_OF, Signs, opposite, times
from truncverify.algebra.terms import ONE, UNIT, Term, constant
from truncverify.checker.context import Context, Fact
from truncverify.explanation.writing import ELIDED, MAX_LENGTH, MAX_PARTS, Penman, Summand, joined

TOO_LONG = "[a formula too long to show]"
_WORTH_ONE_SIDE = 15

Sides = tuple[str, str, str]


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def relation(signs: Signs) -> str:
    return RELATION_OF[signs]


class Formulas(Penman):
    """Every formula that it gives is true in its context, or is a term."""

    def formula(self, text: str) -> str:
        return TOO_LONG if ELIDED in text or len(text) > 2 * MAX_LENGTH else f"`{text}`"

    def value(self, term: Term) -> str:
        return self.formula(self.term(term))

    def statement(self, fact: Fact) -> str:
        two_sided, one_sided = " ".join(self._sides(fact)), f"{self.term(fact.term)} {relation(fact.signs)} 0"
        if ELIDED in two_sided or (ELIDED not in one_sided and len(one_sided) + _WORTH_ONE_SIDE < len(two_sided)):
            return self.formula(one_sided)
        return self.formula(two_sided)

    def essence(self, fact: Fact) -> tuple[Term, Fact]:
        """The product of the factors that have a strict sign, and the fact without them."""
        if not 1 < len(fact.term) <= MAX_PARTS:
            return ONE, fact
        factored = factor(fact.term)
        *minor, main = sorted(factored.factors, key=lambda pair: (pair[1] > 0, len(pair[0]))) or [(ONE, 1)]
        fixed = [pair for pair in minor if self.context.signs(pair[0]) in (POSITIVE, NEGATIVE)]
        rest = Factored(fmpq(1), (*(pair for pair in minor if pair not in fixed), main))
        scale = Factored(factored.scale, tuple(fixed)).expand()
        if len(signs := self.context.signs(scale)) != 1:
            return ONE, fact
        return scale, Fact(rest.expand(), times(signs, fact.signs))

    def evident(self, fact: Fact) -> str:
        """A fact whose sign can be read off, from its factors where it has some."""
        if self._has_telling_factors(fact.term):
            return self.formula(f"{self.signed(fact.term)} {relation(fact.signs)} 0")
        return self.statement(fact)

    def signed(self, term: Term) -> str:
        """A term in the form that shows its sign."""
        return self.factored(factor(term)) if self._has_telling_factors(term) else self.term(term)

    def region(self, facts: Iterable[Fact]) -> str:
        """Two bounds on one term are written as a chain."""
        waiting = [self._sides(fact) for fact in _without_weaker_bounds(list(facts))]
        texts = []
        while waiting:
            first = waiting.pop(0)
            text = " ".join(first)
            for other in waiting:
                if chain := _chained(first, other) or _chained(other, first):
                    text = chain
                    waiting.remove(other)
                    break
            texts.append(self.formula(text))
        return listed(texts)

    def _has_telling_factors(self, term: Term) -> bool:
        if not 1 < len(term) <= MAX_PARTS:
            return False
        factors = factor(term).factors
        return len(factors) > 1 or any(power != 1 for _, power in factors)

    def _sides(self, fact: Fact) -> Sides:
        """Negative parts change sides. A number stands on the right, and otherwise the smaller side is first."""
        term, signs = fact
        varying = [coefficient for monomial, coefficient in term.parts.items() if monomial != UNIT]
        if len(varying) == 1:
            term, signs = term * (1 / varying[0]), signs if varying[0] > 0 else opposite(signs)
            bound = constant(-term.parts.get(UNIT, 0))
            return self.term(term + bound), relation(signs), self.term(bound)
        if signs in (NEGATIVE, NONPOSITIVE):
            term, signs = -term, opposite(signs)
        parts = self.summands(term)
        more = joined(part for part in parts if not part.negative)
        less = joined(Summand(False, part.text) for part in parts if part.negative)
        if less.replace("/", "").replace(".", "").isdigit():
            return more, relation(signs), less
        return less, relation(opposite(signs)), more


def _chained(lower: Sides, upper: Sides) -> str:
    """``a < x`` and ``x < b`` as ``a < x < b``. Empty if they do not meet in a term."""
    (low, first, middle), (same, second, high) = (
        (right, sign.replace(">", "<"), left) if ">" in sign else (left, sign, right)
        for left, sign, right in (lower, upper)
    )
    meet = middle == same and "<" in first and "<" in second and any(map(str.isalpha, middle))
    return f"{low} {first} {middle} {second} {high}" if meet else ""


def _without_weaker_bounds(facts: list[Fact]) -> list[Fact]:
    bounds = [fact for fact in facts if len(fact.term.all_atoms) == 1 and len(fact.term) <= 2]
    for fact in list(bounds):
        rivals = [other for other in bounds if other is not fact and other.term.atoms == fact.term.atoms]
        if any(Context().adding([rival]).shows(fact) for rival in rivals):
            bounds.remove(fact)
            facts.remove(fact)
    return facts
