"""Gets a section from a worker, so that no claim can hang or crash the caller."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from dataclasses import replace

from truncverify.engine.options import Options
from truncverify.engine.pool import Pool
from truncverify.engine.questions import Answer
from truncverify.errors import InputError
from truncverify.reading.claim import Claim
from truncverify.report.margins.section import Section, SectionQuestion
from truncverify.result import Result, Verdict

_SAMPLING = Pool("truncverify.report.margins.sampling:answer")


def starting_point(result: Result) -> Mapping[str, str] | None:
    """An admissible point, if the result knows one."""
    known = result.witness or (result.certificate or {}).get("admissible_point")
    return known or (result.evidence.tightest_point if result.evidence else None)


def question_of(result: Result, work: int) -> SectionQuestion:
    """Raises InputError if there is nothing to draw."""
    if result.verdict is Verdict.ERROR:
        raise InputError(f"the claim could not be read, so there is no margin to plot: {result.message}")
    text = result.claim.text
    if not text.problem.variables:
        raise InputError("the claim has no variable to plot its margin against")
    if result.verdict is Verdict.VACUOUS:
        raise InputError("no point satisfies the assumptions, so there is no margin to plot")
    start = dict.fromkeys(text.problem.variables, "1") | dict(starting_point(result) or {})
    content = text.statement, text.assume, text.let, text.define, text.integers
    return SectionQuestion(*content, start=start, is_witness=bool(result.witness), work=work)


def find_section(question: SectionQuestion, options: Options) -> Section:
    """Raises InputError with the reason why there is none."""
    options = replace(options, device="cpu", samples=None)
    result = _SAMPLING.decide(Claim(question), options, threading.Event())
    if not isinstance(result, Answer) or not isinstance(result.answer, Section):
        raise InputError(result.message)
    return result.answer
