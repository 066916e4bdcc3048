"""From the text of a claim to its verdict."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from truncverify.engine import cache
from truncverify.engine.options import Options
from truncverify.engine.proving import ProofAttempt, cached_proof
from truncverify.errors import InputError
from truncverify.reading.citations import cited_claims
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import Result, Verdict
from truncverify.search.refutation.judge import Finding, point_text
from truncverify.search.refutation.refuter import Refuter

# The searches stop this far into the time limit, so that the result is out before the process is killed.
_SHARE_OF_TIME_LIMIT = 0.9
# Enough for most proofs, and little enough that a false claim is not kept waiting.
_FIRST_WORK = 45_000
# Under half of what one core does in a second, so that the same search usually finishes on a slower machine.
_WORK_PER_SECOND = 50_000


class Contradiction(Exception):
    """The checker accepted both a proof and a counterexample."""

    @classmethod
    def of(cls, proved: Result, finding: Finding) -> Contradiction:
        point = point_text(finding.settled.point)
        return cls(f"the claim is {proved.verdict}, yet it {finding.examination.status} at {point}")


def decide(text: ClaimText, options: Options, progress: Callable[[Result], None] = lambda _: None) -> Result:
    """``progress`` is given the best result so far, in case the work is cut short."""
    try:
        cited_claims(text)  # A bad citation is an error even where no proof is looked for.
        decision = _Decision(text, options, progress)
        return decision.sampled(decision.result())
    except InputError as error:
        return Result(Claim(text), Verdict.ERROR, message=str(error))


class _Decision:
    def __init__(self, text: ClaimText, options: Options, progress: Callable[[Result], None]) -> None:
        self.text, self.options, self.progress = text, options, progress
        self.deadline = time.monotonic() + _SHARE_OF_TIME_LIMIT * options.timeout
        self.work = int(_WORK_PER_SECOND * options.timeout)
        self.refuter = Refuter(text.problem, options.seed, options.device, self.deadline)

    def result(self) -> Result:
        """Refuting and proving take turns, the cheap efforts first."""
        refuter, work = self.refuter, self.work
        if finding := refuter.glance():
            return self.found(finding)
        if self.options.cache and (proved := cached_proof(self.text)) is not None:
            return self.cross_checked(proved)
        attempt = self.attempt()
        if (proved := attempt.search(min(_FIRST_WORK, work))) is not None:
            return self.cross_checked(self.stored(proved))
        if finding := refuter.quick():
            return self.found(finding)
        # A claim that cites others is expected to have a long proof.
        second_work = 2 * work // 3 if self.text.uses else min(2 * _FIRST_WORK, work)
        for stage, allowed in ((refuter.standard, second_work), (refuter.deep, work)):
            if finding := stage():
                return self.found(finding)
            self.progress(Result(Claim(self.text), Verdict.UNDECIDED, evidence=refuter.evidence()))
            if attempt.point is None and refuter.admissible_point() is not None:
                attempt = self.attempt()
            if (proved := attempt.search(allowed)) is not None:
                return self.cross_checked(self.stored(proved))
        if (points := attempt.prover.stubborn_points()) and (finding := refuter.search_near(points)):
            return self.found(finding)
        return attempt.noted(self.undecided(attempt))

    def attempt(self) -> ProofAttempt:
        point = self.refuter.admissible_point()
        return ProofAttempt(self.text, None if point is None else point_text(point), self.deadline, self.work)

    def stored(self, proved: Result) -> Result:
        if self.options.cache and proved.certificate is not None:
            cache.store(self.text, proved.certificate)
        return proved

    def cross_checked(self, proved: Result) -> Result:
        if not self.options.cross_check:
            return proved
        self.progress(proved)
        if finding := self.refuter.standard():
            raise Contradiction.of(proved, finding)
        return replace(proved, evidence=self.refuter.evidence())

    def sampled(self, result: Result) -> Result:
        """Test the points that were asked for. Each report of progress renews the time limit."""
        if self.options.samples is None or result.verdict not in (Verdict.PROVED, Verdict.UNDECIDED):
            return result
        refuter, points = self.refuter, int(self.options.samples)

        def report() -> None:
            self.progress(replace(result, evidence=refuter.evidence()))

        report()
        if finding := refuter.sample(points, report, self.options.threads):
            if result.verdict is Verdict.PROVED:
                raise Contradiction.of(result, finding)
            return self.found(finding)
        evidence, notes = refuter.evidence(), [result.message]
        if self.text.problem.variables and evidence.points < points:
            notes.append(f"only {evidence.points:,} of {points:,} samples: few drawn points satisfy the assumptions")
        return replace(result, evidence=evidence, message="; ".join(filter(None, notes)))

    def found(self, finding: Finding) -> Result:
        examination = finding.examination
        return Result(
            Claim(self.text),
            Verdict.REFUTED if examination.status == "fails" else Verdict.UNDEFINED,
            witness=point_text(finding.settled.point),
            comparison=examination.comparison,
            undefined=examination.undefined,
        )

    def undecided(self, attempt: ProofAttempt) -> Result:
        message = ""
        if self.refuter.timed_out or attempt.prover.timed_out:
            message = f"stopped at the time limit of {self.options.timeout:g} s"
        elif attempt.rejection:
            message = f"the search found a proof that the checker did not accept: {attempt.rejection}"
        elif attempt.point is None:
            message = "no point that satisfies the assumptions was found, so nothing was tested; they may contradict"
        evidence = self.refuter.evidence()
        return Result(Claim(self.text), Verdict.UNDECIDED, evidence=evidence, proof=attempt.partial(), message=message)
