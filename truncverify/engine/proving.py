"""Gets a certificate, from the cache or from the search, past the checker."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from truncverify.checker.certificate import claim_data, make_certificate, replay
from truncverify.checker.goal import Rejected
from truncverify.checker.proof import first_goal
from truncverify.engine import cache
from truncverify.explanation.proofs import explain, explain_partial
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import ProofStep, Result

if TYPE_CHECKING:
    from truncverify.search.proof.citing_prover import CitingProver


def _accepted(text: ClaimText, certificate: Any) -> Result:
    """Raises Rejected unless the certificate is valid, and is about this very claim."""
    replayed = replay(certificate)
    if claim_data(replayed.claim) != claim_data(text):
        raise Rejected("the certificate is about another claim")
    return Result(Claim(text), replayed.verdict, certificate=certificate, proof=explain(replayed.proof, text))


def cached_proof(text: ClaimText) -> Result | None:
    with suppress(Rejected):
        return _accepted(text, cache.load(text))
    return None


class ProofAttempt:
    """The search for a proof of one claim or, with no admissible point, for a proof that it has none.

    ``budget`` is all the work that it will be given, which it shares with the claims that it cites.
    """

    def __init__(self, text: ClaimText, point: Mapping[str, str] | None, deadline: float, budget: int = 0) -> None:
        self._text, self.point, self._deadline, self._budget = text, point, deadline, budget
        self.rejection = ""
        """Why the checker did not accept the proof that the search found."""

    @cached_property
    def prover(self) -> CitingProver:
        from truncverify.search.proof.citing_prover import CitingProver

        goal = first_goal(self._text.problem, vacuous=self.point is None)
        return CitingProver(self._text, goal, self._budget, self._deadline)

    def search(self, work: int) -> Result | None:
        """Go on until this much work has been done in all."""
        if self.rejection or (proof := self.prover.search(work)) is None:
            return None
        try:
            return self.noted(_accepted(self._text, make_certificate(self._text, proof, self.point)))
        except Rejected as reason:
            self.rejection = str(reason)
            return None

    def noted(self, result: Result) -> Result:
        """Say which cited claims were of no help."""
        notes = [f"the cited claim '{name}' was not proved here" for name in self.prover.unproved]
        return replace(result, message="; ".join(filter(None, [result.message, *notes])))

    def partial(self) -> tuple[ProofStep, ...]:
        from truncverify.search.proof.partial import partial_proof

        return () if self.point is None or self.rejection else explain_partial(*partial_proof(self.prover.root))
