"""What a worker does with a certificate. No search is imported."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace

from truncverify.checker.certificate import replay
from truncverify.checker.goal import Rejected
from truncverify.engine.options import Options
from truncverify.explanation.proofs import explain
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import Result, Verdict


def check_certificate(text: bytes, options: Options, progress: Callable[[Result], None]) -> Result:
    """The verdict ``error`` stands for a rejection."""
    certificate = json.loads(text)
    try:
        replayed = replay(certificate)
    except Rejected as reason:
        return Result(Claim(ClaimText("")), Verdict.ERROR, message=str(reason))
    expect = "vacuous" if replayed.verdict is Verdict.VACUOUS else "true"
    result = Result(Claim(replayed.claim, expect=expect), replayed.verdict, certificate=certificate)
    progress(result)
    return replace(result, proof=explain(replayed.proof, replayed.claim))
