"""Goals, and what it takes for a term to be defined."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from truncverify.algebra.calculus import open_integral, substitute
from truncverify.algebra.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE, Signs
from truncverify.algebra.special import is_special, special
from truncverify.algebra.terms import ZERO, Atom, Exponent, Term, symbol
from truncverify.checker.context import Context, Fact
from truncverify.reading.claim import Problem

ABSURD = Fact(ZERO, POSITIVE)


class Rejected(Exception):
    """A step of a proof is not valid."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


@dataclass(frozen=True)
class Goal:
    """At every point of the context where the target's term is defined and ``integers`` are whole, the target holds.

    With a ``problem`` it says instead that the problem's statement is defined and true at every admissible point of
    the context. The target is then ABSURD, which is stronger, so every rule that ignores the problem is still right.
    """

    context: Context
    target: Fact
    integers: frozenset[str] = frozenset()
    problem: Problem | None = None

    @property
    def evident(self) -> bool:
        return self.context.shows(self.target)

    @property
    def variables(self) -> frozenset[str]:
        terms = [self.target.term, *self.context.facts, *self.context.bounds]
        return self.integers.union(self.problem.variables if self.problem else (), *(term.free for term in terms))

    def asking(self, term: Term, signs: Signs) -> Goal:
        return Goal(self.context, Fact(self.context.resolve(term), signs), self.integers)

    def given(self, *facts: Fact) -> Goal:
        context = self.context.adding(facts)
        return replace(self, context=context, target=Fact(context.resolve(self.target.term), self.target.signs))

    def defining(
        self,
        *terms: Term,
        known: Term = ZERO,
        smooth_in: frozenset[str] = frozenset(),
        at: tuple[str, Term] | None = None,
    ) -> list[Goal]:
        """Goals which show that the terms are defined throughout the context, and analytic in ``smooth_in``.

        Of an integral whose end moves, they show only one derivative. Each may take its own term to be defined, since
        the others cover what is inside it. What occurs in ``known`` is skipped. With ``at``, the terms are taken at
        that value of that variable.
        """

        def moved(term: Term) -> Term:
            return term if at is None else substitute(term, *at)

        skipped = {_use(*pair) for pair in _powers(known)}
        needed: dict[Fact, None] = {}
        inside: list[Goal] = []
        for each, power in (pair for term in terms for pair in _powers(term) if _use(*pair) not in skipped):
            needed |= dict.fromkeys(conditions(each, power, smooth=not smooth_in.isdisjoint(each.free)))
            if each.kind == "integral":
                # It is defined if its body is, and so is continuous, from one end to the other.
                body, name = open_integral(each, self.variables.union(smooth_in, [at[0], *at[1].free] if at else []))
                here, ends = symbol(name), [moved(end) for end in each.args[1:]]
                for low, high in (ends, ends[::-1]):
                    path = self.given(*(Fact(gap, NONNEGATIVE) for gap in (high - low, here - low, high - here)))
                    inside += path.defining(body, smooth_in=smooth_in, at=at)
        return [*(self.asking(moved(term), signs) for term, signs in needed), *inside]


@lru_cache(maxsize=1 << 12)
def _powers(term: Term) -> list[tuple[Atom, Exponent]]:
    """Each power of an atom once, inner ones first."""
    inner = [arg for each in term.all_atoms for arg in each.args[each.kind == "integral" :]]
    return sorted({pair for part in (term, *inner) for monomial in part.parts for pair in monomial})


def _use(each: Atom, power: Exponent) -> tuple[Atom, bool, bool]:
    return each, power < 0, isinstance(power, int)


def conditions(each: Atom, power: Exponent, *, smooth: bool) -> Iterator[Fact]:
    """Enough for a power of an atom to be defined, or analytic, where its arguments are."""
    if each.kind == "abs" and smooth:
        yield Fact(each.args[0], NONZERO)
    if is_special(each) and (signs := special(each).analytic) != ANY:
        yield Fact(each.args[0], signs)
    if not isinstance(power, int):
        yield Fact(each.term, POSITIVE if smooth or power < 0 else NONNEGATIVE)
    elif power < 0:
        yield Fact(each.term, NONZERO)


def all_conditions(term: Term, *, smooth: bool) -> Iterator[Fact]:
    for each, power in _powers(term):
        yield from conditions(each, power, smooth=smooth and bool(each.free))


def is_whole(term: Term, integers: frozenset[str]) -> bool:
    """True only if the term is a polynomial with whole coefficients in whole variables."""
    pairs = [pair for monomial in term.parts for pair in monomial]
    return all(coefficient.q == 1 for coefficient in term.parts.values()) and all(
        each.kind == "variable" and each.label in integers and isinstance(power, int) and power > 0
        for each, power in pairs
    )
