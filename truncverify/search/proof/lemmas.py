"""What a cited claim says, as lemmas about signs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from truncverify.algebra.signs import opposite
from truncverify.algebra.terms import Atom, Term
from truncverify.checker.context import Fact
from truncverify.checker.goal import Goal
from truncverify.checker.rules.instances import lemma_goals


def upwards(fact: Fact) -> Fact:
    """An inequality as a lower bound."""
    return fact if 1 in fact.signs else Fact(-fact.term, opposite(fact.signs))


def functions_in(term: Term) -> list[Atom]:
    return [each for each in term.all_atoms if each.free and each.kind not in ("variable", "base", "abs")]


@dataclass(frozen=True, eq=False)
class Lemma:
    """``fact`` holds wherever ``facts`` do."""

    label: str
    facts: list[Fact]
    integers: list[str]
    fact: Fact

    @cached_property
    def goals(self) -> list[Goal]:
        return [goal for goal in lemma_goals(self.facts, self.integers, self.fact) if not goal.evident]

    @cached_property
    def telling(self) -> list[Atom]:
        """The functions to look for in a goal. An exponential may have been divided out, so it is the last resort."""
        functions = functions_in(self.fact.term)
        return [each for each in functions if each.kind != "exp"] or functions

    @cached_property
    def variables(self) -> list[str]:
        """Those inside functions come first, since they are the easiest to match."""
        names = self.fact.term.free.union(*(term.free for term, _ in self.facts))
        return sorted(names, key=lambda name: (all(name not in each.free for each in self.telling), name))


class Hint(NamedTuple):
    """A proved lemma, and the values that its citation gives."""

    lemma: Lemma
    values: Mapping[str, Term]
