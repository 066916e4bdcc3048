"""The first move of every proof: from the claim as written to goals about signs."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from truncverify.algebra.limits import SignNeeded
from truncverify.algebra.signs import POSITIVE
from truncverify.algebra.terms import Term, Unsupported
from truncverify.checker.context import Fact
from truncverify.checker.goal import Goal, Rejected
from truncverify.checker.rules.unfolding import Antiderivative, unfold_with
from truncverify.expression.graph import walk
from truncverify.search.proof.antiderivatives import antiderivative
from truncverify.search.proof.cloud import Cloud
from truncverify.search.proof.plans import Move, cases, plan
from truncverify.search.proof.position import Position


class _Guesses:
    def __init__(self, spend: Callable[[int], None], *, integrate: bool, improper: bool) -> None:
        self.spend, self.integrate, self.improper = spend, integrate, improper
        self.branches: list[bool] = []
        self.antiderivatives: list[Antiderivative | None] = []

    def holds_along(self, path: Goal, fact: Fact) -> bool:
        names = fact.term.free.union(*(term.free for term in path.context.facts))
        self.branches.append(Cloud(path.context, names, path.integers, None).allows(*fact))
        return self.branches[-1]

    def antiderivative(self, path: Goal, body: Term, variable: str, ends: list[Term | None]) -> Antiderivative | None:
        found = antiderivative(body, variable, self.spend) if self.integrate else None
        self.antiderivatives.append(
            None if found is None else Antiderivative(path.context.resolve(found), self.improper)
        )
        return self.antiderivatives[-1]


def unfold(position: Position) -> Iterator[Move]:
    return unfoldings(position.goal, position.spend)


def unfoldings(goal: Goal, spend: Callable[[int], None]) -> Iterator[Move]:
    """Integrals are evaluated if possible, then by limits at their ends, and otherwise kept."""
    problem = goal.problem
    assert problem is not None
    if not any(part.op == "integral" for part in walk(problem.statement, *problem.assumptions)):
        yield Move(0, plan("unfold", branches=[], antiderivatives=[]))
        return
    tried: list[list[Antiderivative | None]] = []
    for integrate, improper in ((True, False), (True, True), (False, False)):
        guesses = _Guesses(spend, integrate=integrate, improper=improper)
        try:
            unfold_with(goal, guesses)
        except SignNeeded as needed:
            yield Move(1, cases(needed.term, POSITIVE))
        except (Unsupported, Rejected):
            continue
        else:
            if guesses.antiderivatives not in tried:
                yield Move(
                    len(tried), plan("unfold", branches=guesses.branches, antiderivatives=guesses.antiderivatives)
                )
                tried.append(guesses.antiderivatives)
