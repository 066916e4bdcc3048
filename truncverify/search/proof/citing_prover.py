"""Proves the claims that a claim cites, each once and before those that cite it, and then the claim itself."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import suppress
from math import inf

from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.conversion import Converter
from truncverify.algebra.effort import at_most
from truncverify.algebra.terms import Unsupported
from truncverify.checker.context import PRECISION
from truncverify.checker.goal import Goal, Rejected
from truncverify.checker.proof import OPERATIONS_PER_STEP, Step
from truncverify.reading.citations import cited_claims, cited_values
from truncverify.reading.claim import Citation, ClaimText
from truncverify.search.proof.lemmas import Hint, Lemma
from truncverify.search.proof.nodes import Node
from truncverify.search.proof.prover import Prover
from truncverify.search.proof.unfolded import lemmas_of

Proved = dict[Lemma, list[Step]]
"""With a proof of each of the lemma's goals."""


class _HintedProver(Prover):
    def __init__(self, goal: Goal, deadline: float) -> None:
        super().__init__(goal, deadline)
        self._hints: list[Hint] = []

    def learn(self, text: ClaimText, proved: dict[int, Proved]) -> None:
        """Take in what has been proved of the claims that this text cites, which are keyed by their texts' ids."""
        for citation in text.uses:
            with suppress(Unsupported), at_most(OPERATIONS_PER_STEP):
                values = {name: Converter().term(value) for name, value in cited_values(text, citation).items()}
                for lemma, steps in proved[id(citation.text)].items():
                    self._hints.append(Hint(lemma, values))
                    for goal, step in zip(lemma.goals, steps, strict=True):
                        self._node(goal, None).proof = step

    def aim_at(self, goal: Goal) -> None:
        self.root = self._node(goal, None)

    def _start(self, node: Node) -> None:
        node.position.hints = self._hints
        super()._start(node)


class CitingProver(_HintedProver):
    """All share ``budget``. A cited claim may take half of what is left of it, so one that fails leaves some."""

    def __init__(self, text: ClaimText, goal: Goal, budget: int, deadline: float = inf) -> None:
        super().__init__(goal, deadline)
        self._budget, self._pause = budget, 0
        self._proved: dict[int, Proved] = {}
        self._turns = self._prove_cited(text)
        self.unproved: list[str] = []
        """The ids of the cited claims that have been given up."""

    def search(self, work: int) -> Step | None:
        self._pause = work
        with WorkingPrecision(PRECISION):
            is_paused = next(self._turns, False)
        return None if is_paused else super().search(work)

    def _prove_cited(self, text: ClaimText) -> Iterator[bool]:
        """Yields whenever the work that was asked for has been done."""
        for citation in cited_claims(text):
            if not (yield from self._prove(citation)):
                self.unproved.append(citation.id)
        self.learn(text, self._proved)

    def _prove(self, citation: Citation) -> Generator[bool, None, bool]:
        """The parts of a claim that are proved count even if others are not."""
        limit = (self._budget + self.work) // 2
        proved = self._proved[id(citation.text)] = {}
        try:
            with at_most(OPERATIONS_PER_STEP):
                lemmas = {each: each.goals for each in lemmas_of(citation.id, citation.text.problem, self._count)}
        except (Unsupported, Rejected):
            return False
        prover = _HintedProver(self.root.position.goal, self._deadline)
        prover.learn(citation.text, self._proved)
        for lemma, goals in lemmas.items():
            steps = []
            for goal in goals:
                prover.aim_at(goal)
                while (step := self._turn(prover, limit)) is None and self._pause <= self.work < limit:
                    yield True
                if step is None:
                    break
                steps.append(step)
            else:
                proved[lemma] = steps
        return len(proved) == len(lemmas)

    def _turn(self, prover: Prover, limit: int) -> Step | None:
        before = prover.work
        step = prover.search(before + min(limit, self._pause) - self.work)
        self._count(prover.work - before)
        self.timed_out |= prover.timed_out
        return step

    def _count(self, work: int) -> None:
        self.work += work
