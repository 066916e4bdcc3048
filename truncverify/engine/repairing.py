"""What a worker does to repair a claim: it turns each number until no counterexample is left, and proves the result."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import Literal

from truncverify.checker.witness import examine
from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.engine.proving import ProofAttempt
from truncverify.engine.questions import Answer
from truncverify.errors import InputError
from truncverify.evaluate.precise import Point
from truncverify.explanation.comparisons import with_comparison_as_written
from truncverify.expression.build import build
from truncverify.expression.graph import TRUE
from truncverify.reading.claim import Claim, ClaimText
from truncverify.repairs import Repairs, Suggestion
from truncverify.result import Result, Verdict
from truncverify.search.edits import (
    Dial,
    Edit,
    decimal_text,
    dials,
    index_behind,
    interior,
    is_identity,
    neater_edits,
    number_edits,
    open_ends,
    relation_edits,
    short_number,
    sign_edits,
)
from truncverify.search.refutation.judge import point_text
from truncverify.search.refutation.refuter import Refuter
from truncverify.search.refutation.settling import approximate
from truncverify.search.refutation.work import OutOfTime

_WORK_PER_SECOND, _WORK_PER_PROOF, _WORK_PER_TEST = 40_000, 35_000, 10_000
_WORK_PER_HARD_PROOF = 130_000
_DIALS_PER_KIND, _FAR_STEPS = 3, 900

Outcome = Result | Literal["false", "empty", "unknown"]


class _Spent(Exception):
    pass


def answer(text: ClaimText, options: Options, progress: Callable[[Result], None]) -> Result:
    deadline = time.monotonic() + 0.85 * options.timeout
    result = decide(text, replace(options, timeout=options.timeout / 2, cross_check=False))
    repairs = Repairs(with_comparison_as_written(result))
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
        self.device = options.device
        self.work_left = _WORK_PER_SECOND * options.timeout
        self.work_for_another = self.work_left / 4
        self.patience = 1
        """How many statements that look true may still get the long search."""
        self.kinds: set[str] = set()
        """Those that have their suggestion."""
        self.has_interior = not text.integers and self.is_inhabited(interior(text))

    def is_inhabited(self, text: ClaimText) -> bool:
        problem = replace(text.problem, statement=TRUE)
        return Refuter(problem, self.seed, self.device, self.deadline).admissible_point() is not None

    def suggestions(self) -> Iterator[Suggestion]:
        """At most one of each kind, the smallest change first."""
        with suppress(_Spent):
            if is_identity(self.text):
                yield from self.first_of_each(chain(sign_edits(self.text), number_edits(self.text)))
            if not self.kinds:
                # Where it fails by a margin it fails nearby too, so leaving out one point will not help.
                ends = () if self.fails_outright() and not self.text.integers else open_ends(self.text)
                yield from self.first_of_each(chain(relation_edits(self.text), ends))
            if not self.kinds:
                yield from self.turned_dials()
            # Among inequalities a sign is a large change, unless the relation points the wrong way anyway.
            if self.kinds <= {"relation"} and not is_identity(self.text) and self.fails_outright():
                yield from self.first_of_each(sign_edits(self.text))

    def first_of_each(self, edits: Iterable[Edit]) -> Iterator[Suggestion]:
        for edit in edits:
            if edit.kind not in self.kinds and isinstance(outcome := self.judge(edit), Result):
                self.kinds.add(edit.kind)
                yield Suggestion(edit.kind, edit.summary, outcome)

    def fails_outright(self) -> bool:
        """Whether the first counterexample is more than a point of equality."""
        failed = examine(self.text.problem, self.witnesses[0]).comparison
        return failed is not None and failed.left_value != failed.right_value

    def turned_dials(self) -> Iterator[Suggestion]:
        tried: list[tuple[str, bool]] = []
        for dial, way in self.promising():
            group = dial.kind, dial.is_two_sided
            if dial.kind not in self.kinds and tried.count(group) < _DIALS_PER_KIND:
                tried.append(group)
                if suggestion := self.turn(dial, way):
                    self.kinds.add(dial.kind)
                    yield suggestion
                    self.work_left = min(self.work_left, self.work_for_another)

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
                # Many ranges end at 0, and halving would get lost among the tiny numbers beside it.
                step = next((at for at in (-way * start, 1 - way * start) if false < at < step), step)
                is_far = dial.kind == "constant" and step > _FAR_STEPS
                outcome = self.judge(edit := _at(dial, start + way * step), patient=not is_far)
                if isinstance(outcome, Result):
                    best = Suggestion(dial.kind, edit.summary, outcome)
                false, beyond = (step, beyond) if outcome in ("false", "unknown") else (false, step)
                doubts += (outcome == "unknown") * (1 + is_far)
            if best is not None and beyond == false + 1:
                for edit in neater_edits(dial, *(short_number(start + way * step) for step in (false, beyond))):
                    if isinstance(outcome := self.judge(edit), Result):
                        return Suggestion(dial.kind, edit.summary, outcome)
        return best

    def is_known_false(self, edit: Edit) -> bool:
        try:
            problem = edit.claim.problem
        except InputError:
            return True
        return any(examine(problem, point, 2048).status in ("fails", "undefined") for point in reversed(self.witnesses))

    def last_failure(self) -> list[dict[str, float]]:
        """A small change mostly moves a counterexample only a little. Empty if floats cannot hold it."""
        with suppress(OverflowError):
            return [{name: float(approximate(value) or 0) for name, value in self.witnesses[-1].items()}]
        return []

    def judge(self, edit: Edit, *, patient: bool = True) -> Outcome:
        if self.is_known_false(edit):
            return "false"
        if time.monotonic() > self.deadline:
            raise OutOfTime
        if self.work_left < 0:
            raise _Spent
        refuter = Refuter(edit.claim.problem, self.seed, self.device, self.deadline)
        self.work_left -= _WORK_PER_TEST // 5
        if (finding := refuter.quick() or refuter.search_near(self.last_failure())) is None:
            if (point := refuter.admissible_point()) is None:
                return "empty"
            if edit.kind == "range" and self.has_interior and not self.is_inhabited(interior(edit.claim)):
                return "empty"
            attempt = ProofAttempt(edit.claim, point_text(point), self.deadline)
            proved = attempt.search(_WORK_PER_PROOF)
            self.work_left -= attempt.prover.work
            if proved is not None:
                return proved
            self.work_left -= _WORK_PER_TEST
            stubborn = attempt.prover.stubborn_points()
            finding = (refuter.search_near(stubborn[:3]) if stubborn else None) or refuter.standard()
            if finding is None and patient and self.patience:
                self.patience, before = self.patience - 1, attempt.prover.work
                proved = attempt.search(min(_WORK_PER_HARD_PROOF, int(self.work_left)))
                self.work_left -= attempt.prover.work - before
                if proved is not None:
                    return proved
        if finding is None:
            return "unknown"
        self.witnesses.append(finding.settled.point)
        return "false"


def _at(dial: Dial, index: int) -> Edit:
    return dial.turned(decimal_text(short_number(index)))
