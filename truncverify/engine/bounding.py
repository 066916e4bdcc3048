"""What a worker does to bracket a supremum or an infimum."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

from flint import arb

from truncverify.algebra.balls import WorkingPrecision
from truncverify.bracket import Bracket
from truncverify.checker.witness import examine
from truncverify.engine import cache
from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.engine.proving import ProofAttempt, cached_proof
from truncverify.engine.questions import Answer, BoundQuestion
from truncverify.errors import InputError
from truncverify.evaluate.precise import enclose
from truncverify.expression.build import build
from truncverify.expression.graph import fresh_name
from truncverify.reading.claim import Claim, ClaimText
from truncverify.reading.names import Names
from truncverify.result import Result, Verdict
from truncverify.result_text import one_line
from truncverify.search.extremes.climbing import BITS, Climber
from truncverify.search.extremes.closed_forms import Path, closed_form, escape_path
from truncverify.search.refutation.judge import Finding, Found, point_text
from truncverify.search.refutation.refuter import Refuter
from truncverify.search.refutation.short_numbers import as_fraction, decade
from truncverify.search.refutation.work import OutOfTime

_SHORT_WORK, _WORK_PER_SECOND = 12_000, 15_000
_MOST_RESTARTS = 4
_LOOSER = (Fraction(2), Fraction(1, 10), Fraction(1, 10**4))
_FAR, _NEAR = 10**10, 5


def answer(question: BoundQuestion, options: Options, progress: Callable[[Result], None]) -> Result:
    bounding = _Bounding(question, options, progress)
    try:
        with WorkingPrecision(2 * BITS):
            bounding.run()
    except Found as found:
        bounding.undefined(found.finding)
    except OutOfTime:
        bounding.bracket = replace(bounding.bracket, message=f"stopped at the time limit of {options.timeout:g} s")
    return bounding.result


class _Bounding:
    """Works on the supremum of ``sign * expression``. ``reached <= sup <= proved`` at every moment."""

    def __init__(self, question: BoundQuestion, options: Options, progress: Callable[[Result], None]) -> None:
        self.question, self.options, self.progress = question, options, progress
        self.sign, self.relation = (1, "<=") if question.kind == "sup" else (-1, ">=")
        self.deadline = time.monotonic() + 0.9 * options.timeout
        self.bracket = question.blank
        self.climber = Climber(question.problem, self.sign * question.value, options.seed, self.deadline)
        self.digits = max(17, 4 - decade(Fraction(question.tolerance)))
        self.parameter = fresh_name("s", {*question.problem.variables, *question.let, *question.define})
        self.stubborn: list[dict[str, float]] = []

    @property
    def result(self) -> Answer[Bracket]:
        return Answer(Claim(self.question), Verdict.UNDECIDED, answer=self.bracket)

    def update(self, **changes: Any) -> None:
        self.bracket = replace(self.bracket, **changes)
        self.progress(self.result)

    def run(self) -> None:
        refuter = Refuter(self.question.problem, self.options.seed, self.options.device, self.deadline)
        if finding := refuter.quick():
            return self.undefined(finding)
        if (admissible := refuter.admissible_point()) is None:
            return self.without_a_point()
        self.point = point_text(admissible)
        self.climber.survey()
        if self.climber.best is None:
            self.climber.climb_from([{name: as_fraction(enclose(x, {}, BITS)) for name, x in admissible.items()}])
        for _ in range(_MOST_RESTARTS if self.climber.best else 0):
            before = self.climber.height
            if self.close_in():
                return None
            # Where the proof got stuck there may be a higher peak.
            self.climber.climb_from({name: Fraction(x) for name, x in point.items()} for point in self.stubborn[:4])
            if not self.climber.height > before + abs(before) * self.question.tolerance / 8:
                break
        if finding := refuter.standard():
            return self.undefined(finding)
        return self.settle_for_less()

    def undefined(self, finding: Finding) -> None:
        self.bracket = self.question.blank
        self.update(status="undefined", point=point_text(finding.settled.point), message=finding.examination.undefined)

    def without_a_point(self) -> None:
        result = decide(self.question, replace(self.options, cache=False, cross_check=False))
        if result.verdict is Verdict.VACUOUS:
            self.update(status="vacuous", certificate=result.certificate, proof=result.proof)
        else:
            self.update(message="no point that satisfies the assumptions was found")

    def decimal(self, value: Fraction, rounding: str) -> Decimal:
        context = Context(self.digits, rounding, Emax=10**9, Emin=-(10**9))
        return context.divide(value.numerator, value.denominator)

    def set_side(self, value: Decimal, *, outer: bool, **changes: Any) -> None:
        signed = value if self.sign > 0 else value.copy_negate()
        text = "0" if not signed else f"{signed:g}".replace("Infinity", "inf").replace("e+", "e")
        self.update(**{"upper_text" if outer == (self.sign > 0) else "lower_text": text}, **changes)

    def close_in(self) -> bool:
        """Record the best point, and try to prove that nothing is higher by more than the tolerance."""
        self.reached = _bounded_fraction(self.climber.height.lower())
        # Something like exp(x) outgrows the arithmetic long before x is large.
        path = self.escape_path(far := _FAR if self.reached < 10**300 else _NEAR)
        exact = closed_form(self.sign * self.reached) if abs(self.reached) < 10**24 else None
        if exact == "0" and self.reached > 0:
            exact = closed_form(self.sign * self.reached, allow_zero=False)
        short, height = self.climber.shortened(self.digits + 2)
        inner = self.decimal(_bounded_fraction(height.lower()), ROUND_FLOOR)
        self.set_side(inner, outer=False, point=point_text(short.point), limit=_ends(path), closed_form=exact)
        if exact is not None and self.is_built_in(exact) and (proved := self.prove_bound(exact, _SHORT_WORK)):
            self.close_on(exact, proved, path)
            return True
        if exact is None and path and (proved := self.grows_along(path) or self.grows_along_a_curve(path, far)):
            self.set_outer(Decimal("inf"), proved, status="unbounded")
            self.set_side(Decimal("inf"), outer=False)
            return True
        size = abs(self.reached) if exact != "0" and not 1 < abs(self.reached) < 10**6 else 1
        work = int(_WORK_PER_SECOND * self.options.timeout / 2)
        return self.prove_above(Fraction(self.question.tolerance) * size / 2, work, status="bracketed")

    def close_on(self, exact: str, proved: Result, path: Path | None) -> None:
        """The closed form is proved to be a bound. It is the extreme if it is also reached or approached."""
        value = build(exact)
        around = self.sign * enclose(value, {}, BITS)
        low, high = (self.sign * value.value,) * 2 if value.op == "number" else map(as_fraction, _sides(around))
        self.set_outer(self.decimal(high, ROUND_CEILING), proved, status="bracketed")
        assert self.climber.best is not None
        if examine(self.about(f"== {exact}").problem, self.climber.best.point).status == "holds":
            path = None
            self.update(point=point_text(self.climber.best.point))
        # Something like tanh(x) is flat to every digit long before x is large.
        elif not ((path := path or self.escape_path(_NEAR)) and self.is_approached(exact, path)):
            return
        self.set_side(self.decimal(low, ROUND_FLOOR), outer=False, closed_form_proved=True, limit=_ends(path))

    def escape_path(self, far: int) -> Path | None:
        assert self.climber.best is not None
        path = escape_path(self.climber.best, self.parameter, far)
        return path if path and self.climber.rises_towards({name: end for name, (end, _) in path.items()}) else None

    def is_built_in(self, text: str) -> bool:
        """Whether our own text means here what it means anywhere. The claim's names can hide ``pi`` or ``log``."""
        with suppress(InputError):
            return Names(self.question.define, self.question.let).read(text, "") is build(text)
        return False

    def settle_for_less(self) -> None:
        for slack in _LOOSER if self.climber.best else ():
            if not self.prove_above(slack * (abs(self.reached) or 1), 2 * _SHORT_WORK) and self.bracket.certificate:
                break
        self.update(message="no tighter bound was proved" if self.bracket.certificate else "no bound was proved")

    def prove_above(self, gap: Fraction, work: int, **changes: Any) -> bool:
        unit = Fraction(10) ** decade(gap)
        bound = self.decimal((self.reached + gap) // unit * unit, ROUND_CEILING)
        if proved := self.prove_bound(f"{bound if self.sign > 0 else bound.copy_negate():g}", work):
            self.set_outer(bound, proved, **changes)
        return bool(proved)

    def set_outer(self, bound: Decimal, proved: Result, **changes: Any) -> None:
        self.set_side(bound, outer=True, certificate=proved.certificate, proof=proved.proof, **changes)

    def about(self, ending: str) -> ClaimText:
        return self.question.claim(f"({one_line(self.question.expression)}) {ending}")

    def prove_bound(self, bound: str, work: int) -> Result | None:
        return self.prove(self.about(f"{self.relation} {bound}"), self.point, work)

    def prove(self, text: ClaimText, point: Mapping[str, str], work: int) -> Result | None:
        if self.options.cache and (known := cached_proof(text)) is not None and known.verdict is Verdict.PROVED:
            return known
        attempt = ProofAttempt(text, point, self.deadline)
        result = attempt.search(work)
        if result is None and attempt.prover.timed_out:
            raise OutOfTime
        if self.options.cache and result is not None and result.certificate:
            cache.store(text, result.certificate)
        self.stubborn = attempt.prover.stubborn_points()
        return result

    def is_approached(self, exact: str, path: Path) -> bool:
        rates = (self.parameter, f"log({self.parameter})")
        return any(self.beyond(f"{exact} {'-' if self.sign > 0 else '+'} 100/{rate}", path) for rate in rates)

    def grows_along(self, path: Path) -> Result | None:
        for rate in (f"log({self.parameter})/100", f"log(log({self.parameter}))/100"):
            if proved := self.beyond(f"{'-' * (self.sign < 0)}{rate}", path):
                return proved
        return None

    def grows_along_a_curve(self, straight: Path, far: int) -> Result | None:
        """Parabolas come first, since they are easier to prove than the curve that fits the best point."""
        assert self.climber.best is not None
        moving = {name: (end, f"{value}**2") for name, (end, value) in straight.items() if value != end}
        if not 2 <= len(moving) <= 3:
            return None
        fitted = escape_path(self.climber.best, self.parameter, far, curved=True)
        curves = [*(straight | {name: faster} for name, faster in moving.items()), fitted]
        return next((proved for path in curves if path and (proved := self.grows_along(path))), None)

    def beyond(self, level: str, path: Path) -> Result | None:
        """Prove that, far enough along, the path is admissible and the expression is beyond a level."""
        if not all(map(self.is_built_in, [level, *(value for _, value in path.values())])):
            return None
        question, relation = self.question, ">=" if self.sign > 0 else "<="
        parts = [*(f"({one_line(text)})" for text in question.assume), self.about(f"{relation} {level}").statement]
        for start in ("10", "1e4", "1e12", "1e100"):
            along = (f"{self.parameter} >= {start}", *(f"{name} == {value}" for name, (_, value) in path.items()))
            text = ClaimText(" and ".join(parts), along, question.let, question.define)
            refuter = Refuter(text.problem, self.options.seed, self.options.device, self.deadline)
            if refuter.quick() is None and (point := refuter.admissible_point()) is not None:
                return self.prove(text, point_text(point), _SHORT_WORK)
        return None


def _ends(path: Path | None) -> dict[str, str] | None:
    return {name: end for name, (end, _) in path.items()} if path else None


def _sides(ball: arb) -> tuple[arb, arb]:
    return ball.lower(), ball.upper()


def _bounded_fraction(value: arb) -> Fraction:
    """A lower bound on a value, even on one that is too large or too small to write out."""
    with suppress(OverflowError):
        return as_fraction(value)
    if value < -1:
        raise InputError("its values are too large to write out", place="expression")
    return Fraction(10) ** 9999 if value > 1 else Fraction(0) if value >= 0 else -(Fraction(10) ** -9999)
