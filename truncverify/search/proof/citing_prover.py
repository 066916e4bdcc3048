"""Proves the claims that a claim cites, each once and before those that cite it, and then the claim itself."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from math import inf

from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.effort import at_most
from truncverify.algebra.terms import Unsupported
from truncverify.checker.context import PRECISION
from truncverify.checker.goal import Goal, Rejected
from truncverify.checker.proof import OPERATIONS_PER_STEP, Step, lemma_of
from truncverify.checker.rules.instances import Statement
from truncverify.expression.graph import Expr
from truncverify.reading.citations import cited_claims, cited_values
from truncverify.reading.claim import ClaimText, Problem
from truncverify.search.proof.generalising import general_forms
from truncverify.search.proof.lemmas import Hint, Lemma
from truncverify.search.proof.nodes import Node
from truncverify.search.proof.prover import Prover
from truncverify.search.proof.unfolded import lemmas_of, terms_of

# Of the work that is left. A general form is a guess, and may be false where no sample point shows it.
_SHARE_OF_A_CLAIM, _SHARE_OF_A_GENERAL_FORM = 2 / 3, 1 / 6


class CitingProver(Prover):
    """One graph of goals serves all the claims, so a step that cites a lemma finds the lemma's goals proved.

    They share ``budget``, and none may take all that is left of it, so that one which fails does not sink the rest.
    The generators yield whenever the work that ``search`` was asked for has been done.
    """

    def __init__(self, text: ClaimText, goal: Goal, budget: int, deadline: float = inf) -> None:
        super().__init__(goal, deadline)
        self._budget, self._pause = budget, 0
        self._proved: dict[int, list[Lemma]] = {}
        """By the id of a cited claim's text."""
        self._sizes: dict[Statement, int] = {}
        """How many steps of each lemma's proof stand side by side."""
        self._hints: list[Hint] = []
        self._turns = self._prove_cited(text)
        self.unproved: list[str] = []
        """The ids of the cited claims that have been given up."""

    def search(self, work: int) -> Step | None:
        self._pause = work
        with WorkingPrecision(PRECISION):
            is_paused = next(self._turns, False)
        proof = None if is_paused else super().search(work)
        return self._without_repeats(proof, set()) if proof and self._sizes else proof

    def _without_repeats(self, step: Step, seen: set[Statement | None]) -> Step:
        """The checker wants a lemma's proof only where it first meets the lemma."""
        skipped = self._sizes[lemma] if (lemma := lemma_of(step)) and lemma in seen else 0
        then = tuple(self._without_repeats(each, seen) for each in step.then[skipped:])
        seen.add(lemma)
        return replace(step, then=then)

    def _start(self, node: Node) -> None:
        node.position.hints = self._hints
        super()._start(node)

    def _prove_cited(self, text: ClaimText) -> Iterator[bool]:
        for citation in cited_claims(text):
            yield from self._prepare(citation.text)
            proved, is_whole = yield from self._prove(citation.id, citation.text.problem, _SHARE_OF_A_CLAIM)
            self._proved[id(citation.text)] = proved
            self.unproved += [citation.id] * (not is_whole)
        yield from self._prepare(text)

    def _prepare(self, text: ClaimText) -> Iterator[bool]:
        """Set a claim's hints: the lemmas that it cites, after its general form if that can be proved."""
        cited = [(each.text, cited_values(text, each)) for each in text.uses if self._proved[id(each.text)]]
        self._hints, general = [], []
        for form in general_forms(text.problem, [(lemma.problem, values) for lemma, values in cited]):
            proved, is_whole = yield from self._prove("", form.problem, _SHARE_OF_A_GENERAL_FORM)
            general += self._hints_of(proved, form.values, text.problem)
            if is_whole:
                break
        own = (self._hints_of(self._proved[id(lemma)], values, text.problem) for lemma, values in cited)
        self._hints = [*general, *(hint for hints in own for hint in hints)]

    def _hints_of(self, lemmas: list[Lemma], values: Mapping[str, Expr], problem: Problem) -> list[Hint]:
        with suppress(Unsupported, Rejected), at_most(OPERATIONS_PER_STEP):
            return [Hint(each, terms) for terms in terms_of(values, problem, self._count) for each in lemmas]
        return []

    def _prove(self, label: str, problem: Problem, share: float) -> Generator[bool, None, tuple[list[Lemma], bool]]:
        """The parts of the problem that are proved, and whether those are all."""
        limit, proved = self.work + int(share * (self._budget - self.work)), []
        try:
            with at_most(OPERATIONS_PER_STEP):
                lemmas = lemmas_of(label, problem, self._count)
                goals = [[self._node(goal, None) for goal in each.goals] for each in lemmas]
        except (Unsupported, Rejected):
            return [], False
        for lemma, nodes in zip(lemmas, goals, strict=True):
            for node in nodes:
                while not self._work_on(node, min(limit, self._pause)) and self._pause <= self.work < limit:
                    yield True
            self._sizes[tuple(lemma.facts), tuple(lemma.integers), lemma.fact] = len(nodes)
            proved += [lemma] * all(node.proof for node in nodes)
        # An open goal was given this claim's hints, so the next claim must meet it afresh.
        self._nodes = {key: node for key, node in self._nodes.items() if node.proof or node is self.root}
        return proved, len(proved) == len(lemmas)

    def _work_on(self, node: Node, work: int) -> Step | None:
        claim, self.root = self.root, node
        try:
            return super().search(work)
        finally:
            self.root = claim

    def _count(self, work: int) -> None:
        """Work that cannot be broken off."""
        self.work += work
