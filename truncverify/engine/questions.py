"""Asks workers for bounds and repairs, under the limits that a claim has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, Literal, TypeVar

from truncverify.bracket import Bracket
from truncverify.engine.options import TOLERANCE, Options
from truncverify.engine.pool import Pool
from truncverify.engine.run import Run
from truncverify.errors import InputError
from truncverify.expression.graph import Expr
from truncverify.reading.claim import Claim, ClaimText
from truncverify.reading.names import Names
from truncverify.repairs import Repairs
from truncverify.result import Result, Verdict
from truncverify.result_text import one_line
from truncverify.solvers.experiment import Experiment

Found = TypeVar("Found")
_LEAST_TOLERANCE = 1e-25

_POOL = Pool("truncverify.engine.answering:answer")


@dataclass(frozen=True, repr=False)
class Answer(Result, Generic[Found]):
    """How a worker hands in what it has so far."""

    answer: Found | None = None


@dataclass(frozen=True)
class BoundQuestion(ClaimText):
    """The claim that an expression is defined, and which of its extremes is wanted."""

    expression: str = ""
    kind: Literal["sup", "inf"] = "sup"
    tolerance: float = TOLERANCE

    @staticmethod
    def of(kind: Literal["sup", "inf"], text: ClaimText, tolerance: float = TOLERANCE) -> BoundQuestion:
        """``text`` has the expression in place of a statement."""
        if (
            isinstance(tolerance, bool)
            or not isinstance(tolerance, int | float)
            or not _LEAST_TOLERANCE <= tolerance <= 1
        ):
            raise InputError(f"must be a number from {_LEAST_TOLERANCE:g} to 1, not {tolerance!r}", place="tolerance")
        statement = f"0*({one_line(text.statement)}) == 0"
        question = BoundQuestion(
            statement, text.assume, text.let, text.define, text.integers, text.statement, kind, tolerance
        )
        if question.value.has_infinity and question.value.op in ("infinity", "if"):
            raise InputError("the expression must be finite", place="expression")
        return question

    @property
    def value(self) -> Expr:
        return Names(self.define, self.let).read(self.expression, "expression", condition=False)

    @property
    def blank(self) -> Bracket:
        return Bracket(self.kind, self.expression, self.assume, integers=self.integers)

    def claim(self, statement: str) -> ClaimText:
        return ClaimText(statement, self.assume, self.let, self.define, self.integers)


@dataclass(frozen=True)
class RepairQuestion(ClaimText):
    """A claim whose repairs are wanted."""

    @property
    def claim(self) -> ClaimText:
        return ClaimText(self.statement, self.assume, self.let, self.define, self.integers)


def ask(texts: Sequence[ClaimText], options: Options, experiments: Sequence[Experiment] = ()) -> Run:
    """Questions, plain claims and experiments, side by side. Text that cannot be read raises InputError."""
    run = Run([Claim(text) for text in texts], options, _POOL, experiments=experiments)
    run.execute()
    run.raise_faults()
    if unreadable := [result for result in run.results if result.verdict is Verdict.ERROR]:
        raise InputError(unreadable[0].message)
    return run


def as_bracket(question: BoundQuestion, result: Result) -> Bracket:
    bracket = result.answer if isinstance(result, Answer) and result.answer else question.blank
    return replace(bracket, seconds=result.seconds, message=result.message or bracket.message)


def find_bracket(kind: Literal["sup", "inf"], text: ClaimText, tolerance: float, options: Options) -> Bracket:
    question = BoundQuestion.of(kind, text, tolerance)
    return as_bracket(question, *ask([question], options).results)


def find_repairs(text: ClaimText, options: Options) -> Repairs:
    question = RepairQuestion(text.statement, text.assume, text.let, text.define, text.integers)
    (result,) = ask([question], options).results
    repairs = result.answer if isinstance(result, Answer) and result.answer is not None else Repairs(result)
    return replace(repairs, seconds=result.seconds, message=result.message or repairs.message)
