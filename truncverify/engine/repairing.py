"""What a worker does to repair a claim: it turns each number until no counterexample is left, and proves the result."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Literal

from truncverify.checker.witness import examine
from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.engine.proving import ProofAttempt
from truncverify.engine.questions import Answer
from truncverify.errors import InputError
from truncverify.evaluate.precise import Point
from truncverify.expression.build import build
from truncverify.reading.claim import Claim, ClaimText
from truncverify.repairs import Repairs, Suggestion
from truncverify.result import Result, Verdict
from truncverify.search.edits import Dial, Edit, decimal_text, dials, index_behind, relation_edits, short_number
from truncverify.search.refutation.judge import point_text
from truncverify.search.refutation.refuter import Refuter
from truncverify.search.refutation.settling import approximate
from truncverify.search.refutation.work import OutOfTime

_WORK_PER_SECOND, _WORK_PER_PROOF, _WORK_PER_TEST = 30_000, 35_000, 10_000
_DIALS_PER_KIND = 3

Outcome = Result | Literal["false", "empty", "unknown"]


class _Spent(Exception):
    pass


def answer(text: ClaimText, options: Options, progress: Callable[[Result], None]) -> Result:
    deadline = time.monotonic() + 0.85 * options.timeout
    result = decide(text, replace(options, timeout=options.timeout / 2, cross_check=False))
    repairs = Repairs(result)
    try:
        if result.witness is not None:
            progress(Answer(Claim(text), Verdict.UNDECIDED, answer=repairs))
            witness = {name: build(value) for name, value in result.witness.items()}
            for suggestion in _Repairer(text, witness, options, deadline).suggestions():
                repairs = replace(repairs, suggestions=(*repairs.suggestions, suggestion))
                progress(Answer(Claim(text), Verdict.UNDECIDED, answer=repairs))
    except OutOfTime:
        repairs = replace(repairs, message=f"stopped at the time limit of {options.timeout:g} s")
    return Answer(Claim(text), Verdict.UNDECIDED, answer=repairs)


class _Repairer:
    def __init__(self, text: ClaimText, witness: Point, options: Options, deadline: float) -> None:
        self.text, self.witnesses, self.seed, self.deadline = text, [witness], options.seed, deadline
        self.work_left = _WORK_PER_SECOND * options.timeout

    def suggestions(self) -> Iterator[Suggestion]:
        """At most one of each kind, the smallest change first."""
        kinds = set()
        with suppress(_Spent):
            for edit in relation_edits(self.text):
                if edit.kind not in kinds and isinstance(outcome := self.judge(edit), Result):
                    kinds.add(edit.kind)
                    yield Suggestion(edit.kind, edit.summary, outcome)
            if kinds:
                return
            tried: list[str] = []
            for dial, way in self.promising():
                if dial.kind not in kinds and tried.count(dial.kind) < _DIALS_PER_KIND:
                    tried.append(dial.kind)
                    if suggestion := self.turn(dial, way):
                        kinds.add(dial.kind)
                        yield suggestion

    def promising(self) -> list[tuple[Dial, int]]:
        """The dials that get past the first counterexample, by how far they must be turned."""
        values = {name: approximate(value) or Fraction() for name, value in self.witnesses[0].items()}
        found: list[tuple[int, int, int, Dial, int]] = []
        for dial in dials(self.text, values):
            for way in dial.ways:
                start, step = index_behind(dial.start, way), 1
                while step <= dial.reach and self.is_known_false(_at(dial, start + way * step)):
                    step *= 4
                if step <= dial.reach:
                    found.append((dial.rank, step, len(found), dial, way))
        return [(dial, way) for *_, dial, way in sorted(found)]

    def turn(self, dial: Dial, way: int) -> Suggestion | None:
        """Stride away until the claim holds or nothing is admissible, then halve the gap."""
        start = index_behind(dial.start, way)
        false, beyond, best, doubts = 0, None, None, 0
        with suppress(_Spent):
            while (beyond is None or beyond - false > 1) and false < dial.reach and doubts < 2:
                step = min(max(1, 4 * false), dial.reach) if beyond is None else (false + beyond) // 2
                outcome = self.judge(edit := _at(dial, start + way * step))
                if isinstance(outcome, Result):
                    best = Suggestion(dial.kind, edit.summary, outcome)
                false, beyond = (step, beyond) if outcome in ("false", "unknown") else (false, step)
                doubts += outcome == "unknown"
            if best is not None and beyond == false + 1:
                best = (
                    self.simple_fraction(dial, *sorted(short_number(start + way * step) for step in (false, beyond)))
                    or best
                )
        return best

    def simple_fraction(self, dial: Dial, low: Fraction, high: Fraction) -> Suggestion | None:
        """2/3 is better than 0.667, if it holds."""
        fraction = ((low + high) / 2).limit_denominator(12)
        if low < fraction < high and not dial.is_new:
            edit = dial.turned(str(fraction))
            if isinstance(outcome := self.judge(edit), Result):
                return Suggestion(dial.kind, edit.summary, outcome)
        return None

    def is_known_false(self, edit: Edit) -> bool:
        try:
            problem = edit.claim.problem
        except InputError:
            return True
        return any(examine(problem, point, 2048).status in ("fails", "undefined") for point in reversed(self.witnesses))

    def judge(self, edit: Edit) -> Outcome:
        if self.is_known_false(edit):
            return "false"
        if time.monotonic() > self.deadline:
            raise OutOfTime
        if self.work_left < 0:
            raise _Spent
        refuter = Refuter(edit.claim.problem, self.seed, "cpu", self.deadline)
        self.work_left -= _WORK_PER_TEST // 5
        if (finding := refuter.quick()) is None:
            if (point := refuter.admissible_point()) is None:
                return "empty"
            attempt = ProofAttempt(edit.claim, point_text(point), self.deadline)
            proved = attempt.search(_WORK_PER_PROOF)
            self.work_left -= attempt.prover.work
            if proved is not None:
                return proved
            self.work_left -= _WORK_PER_TEST
            stubborn = attempt.prover.stubborn_points()
            finding = (refuter.search_near(stubborn[:3]) if stubborn else None) or refuter.standard()
        if finding is None:
            return "unknown"
        self.witnesses.append(finding.settled.point)
        return "false"


def _at(dial: Dial, index: int) -> Edit:
    return dial.turned(decimal_text(short_number(index)))
