"""Puts a candidate's claims, questions and experiment to the workers, in the order in which they need each other."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from truncverify.assessment import Assessment
from truncverify.cores import usable_cores
from truncverify.engine.losses.candidate import Candidate
from truncverify.engine.losses.conditions import Reasoner, first_claims
from truncverify.engine.losses.reading import readings
from truncverify.engine.options import Options
from truncverify.engine.questions import as_bracket, ask
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import Result, Verdict
from truncverify.solvers.loss_experiment import loss_experiment

Ask = Callable[[Sequence[ClaimText], Options], Sequence[Result]]

_MOST_KINKS = 8
# All three are in units of the time limit for one claim.
_TOTAL_TIME, _LEAST_TIME, _TIME_ONCE_REFUTED = 2.2, 1 / 12, 1 / 4


def assess(candidates: Sequence[Candidate], options: Options) -> Assessment:
    """``candidates`` are the readings of one text."""
    start = time.perf_counter()
    assessment = _reasoned(candidates, _Ledger(options, lambda texts, options: ask(texts, options).results))
    kappa, bend = assessment.constants["kappa"], assessment.constants["L"]
    if assessment.verdict is not Verdict.REFUTED and kappa.upper < math.inf:
        experiment = loss_experiment(assessment.expression, assessment.safe("kappa"), bend.upper)
        (simulated,) = ask([], options, [experiment]).experiment_results
        assessment = replace(assessment, experiment=simulated)
    return replace(assessment, seconds=time.perf_counter() - start)


def assess_here(text: str) -> Assessment:
    """The conditions and the constants, for code that is already running in a worker and under its limits."""
    from truncverify.engine.answering import answer

    def ask_here(texts: Sequence[ClaimText], options: Options) -> list[Result]:
        return [answer(each, options, lambda _: None) for each in texts]

    return _reasoned(readings(text), _Ledger(Options(device="cpu", cache=False), ask_here))


def _reasoned(candidates: Sequence[Candidate], ledger: _Ledger) -> Assessment:
    candidate = _with_kinks(_chosen(candidates, ledger), ledger)
    first = ledger.ask(first_claims(candidate))
    fails = any(first[name].verdict is Verdict.REFUTED for name in first)
    questions = candidate.constants()
    answers = ledger.ask(questions, _TIME_ONCE_REFUTED if fails else 1)
    constants = {name: as_bracket(question, answers[name]) for name, question in questions.items()}
    reasoner = Reasoner(candidate, constants, ledger.decided)
    conditions = {each.id: each for each in reasoner.requirements()}
    remarks = (*candidate.remarks, *reasoner.advice(conditions))
    return Assessment(candidate.expression, ledger.results["scaling"], conditions, constants, remarks)


def _chosen(candidates: Sequence[Candidate], ledger: _Ledger) -> Candidate:
    """The first reading in which alpha is a mere scale or, failing that, the plainest."""
    results = []
    for candidate in candidates:
        results.append(ledger.decided("scaling", candidate.claim("phi(x, alpha) == alpha*phi(x/alpha, 1)", "x >= 0")))
        if results[-1].verdict is Verdict.PROVED:
            return replace(candidate, scales=True)
    ledger.results["scaling"] = results[0]
    return candidates[0]


def _with_kinks(candidate: Candidate, ledger: _Ledger) -> Candidate:
    """Find out where the second derivative is missing."""
    slope = ledger.decided("differentiable", candidate.claim(f"abs(slope(x, {candidate.level})) >= 0", "x > 0"))
    if not candidate.scales:
        # One that had no value at some level would hide that whole level from the claims.
        seams = {seam: ClaimText(f"abs({seam}) >= 0", ("alpha > 0",)) for seam in candidate.seams()[:_MOST_KINKS]}
        defined = (seam for seam, text in seams.items() if ledger.decided("seam", text).verdict is Verdict.PROVED)
        return replace(candidate, kinks=tuple(defined))
    while slope.verdict is not Verdict.UNDEFINED and len(candidate.kinks) < _MOST_KINKS:
        text = candidate.claim("abs(bend(x, 1)) >= 0", "x > 0", *candidate.smooth_part())
        result = ledger.decided("twice-differentiable", text)
        if result.verdict is not Verdict.UNDEFINED or not result.witness:
            break
        candidate = replace(candidate, kinks=(*candidate.kinks, result.witness["x"]))
    return candidate


class _Ledger:
    """Keeps each result by name. Claims that are slow leave less time for the rest, so that the whole is bounded."""

    def __init__(self, options: Options, ask: Ask) -> None:
        self.options, self._ask, self._time_left = options, ask, _TOTAL_TIME
        self.results: dict[str, Result] = {}

    def ask(self, texts: Mapping[str, ClaimText], most_time: float = 1) -> dict[str, Result]:
        names, width = list(texts), self.options.jobs or usable_cores()
        for wave in (names[at : at + width] for at in range(0, len(names), width)):
            limit = self.options.timeout * max(_LEAST_TIME, min(most_time, self._time_left / 2))
            results = self._ask([texts[name] for name in wave], replace(self.options, timeout=float(f"{limit:.2g}")))
            self._time_left -= max(result.seconds for result in results) / self.options.timeout
            for name, result in zip(wave, results, strict=True):
                self.results[name] = replace(result, claim=Claim(texts[name], name))
        return {name: self.results[name] for name in names}

    def decided(self, name: str, text: ClaimText | None) -> Result:
        return (self.results if text is None else self.ask({name: text}))[name]
