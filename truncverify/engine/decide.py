"""From the text of a claim to its verdict."""

from __future__ import annotations

import time
from collections.abc import Callable

from truncverify.engine.options import Options
from truncverify.errors import InputError
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import Result, Verdict
from truncverify.search.refutation.judge import Finding, point_text
from truncverify.search.refutation.refuter import Refuter

# The searches stop this far into the time limit, so that the result is out before the process is killed.
_SHARE_OF_TIME_LIMIT = 0.9


def decide(text: ClaimText, options: Options, progress: Callable[[Result], None] = lambda _: None) -> Result:
    """``progress`` is given the best ``undecided`` result so far, in case the work is cut short."""
    claim = Claim(text)
    deadline = time.monotonic() + _SHARE_OF_TIME_LIMIT * options.timeout
    try:
        refuter = Refuter(text.problem, options.seed, options.device, deadline)
        for stage in (refuter.quick, refuter.standard, refuter.deep):
            if finding := stage():
                return _found(claim, finding)
            progress(Result(claim, Verdict.UNDECIDED, evidence=refuter.evidence()))
        return _undecided(claim, refuter, options)
    except InputError as error:
        return Result(claim, Verdict.ERROR, message=str(error))


def _found(claim: Claim, finding: Finding) -> Result:
    examination = finding.examination
    return Result(
        claim,
        Verdict.REFUTED if examination.status == "fails" else Verdict.UNDEFINED,
        witness=point_text(finding.settled.point),
        comparison=examination.comparison,
        undefined=examination.undefined,
    )


def _undecided(claim: Claim, refuter: Refuter, options: Options) -> Result:
    evidence, message = refuter.evidence(), ""
    if refuter.timed_out:
        message = f"stopped at the time limit of {options.timeout:g} s"
    elif not evidence.examples and claim.text.problem.assumptions and refuter.admissible_point() is None:
        message = "no point that satisfies the assumptions was found, so nothing was tested; they may be contradictory"
    return Result(claim, Verdict.UNDECIDED, evidence=evidence, message=message)
