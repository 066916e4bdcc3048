"""Examines a claim at one exact point. This is the only source of the verdicts ``refuted`` and ``undefined``."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from flint import arb, fmpq

from truncverify.evaluate.precise import MAX_BITS, Evaluator, Point, Undefined, Unknown, enclose, precisions
from truncverify.evaluate.precise.outcomes import short_text
from truncverify.expression.graph import COMPARISONS, Expr, apply, conjuncts, variable
from truncverify.expression.printing import number_text
from truncverify.reading.claim import Problem
from truncverify.result import Comparison

_FIRST_BITS = 128
_LEAST_DIGITS, _MOST_DIGITS = 12, 96
_RELATIONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!="}
_OPPOSITES = {"lt": "<=", "le": "<", "eq": "!=", "ne": "=="}
"""With the sides exchanged."""


@dataclass(frozen=True)
class Examination:
    status: Literal["inadmissible", "holds", "fails", "undefined", "unknown"]
    comparison: Comparison | None = None
    """For ``fails``: a comparison that does not hold, if the statement has one left after constants are folded."""
    undefined: str | None = None
    """For ``undefined``: the sub-expression, and why it has no value."""


def examine(problem: Problem, point: Point, max_bits: int = MAX_BITS) -> Examination:
    """What is certain of the claim at this point, working with at most ``max_bits`` bits."""
    values = [point.get(name) for name in problem.variables]
    if any(value is None or value.free or value.op == "infinity" for value in values):
        return Examination("inadmissible")
    requirements = [
        *(apply("defined", variable(name)) for name in problem.variables),
        *(apply("is_integer", variable(name)) for name in sorted(problem.integers)),
        *problem.assumptions,
    ]
    for bits in precisions(_FIRST_BITS, max_bits):
        evaluator = Evaluator(point, bits)
        undecided = []
        for requirement in requirements:
            try:
                if not evaluator.holds(requirement):
                    return Examination("inadmissible")
            except Undefined:
                return Examination("inadmissible")
            except Unknown:
                undecided.append(requirement)
        requirements = undecided
        if not requirements and (examination := _examine_statement(problem.statement, evaluator)):
            return examination
    return Examination("unknown")


def _examine_statement(statement: Expr, evaluator: Evaluator) -> Examination | None:
    """None if this precision cannot tell."""
    earlier_hold = True
    for part in conjuncts(statement):
        try:
            if not evaluator.holds(part):
                return Examination("fails", _culprit(part, evaluator, wanted=True))
        except Undefined as undefined:
            # After an undecided conjunct, this one may never be reached.
            return Examination("undefined", undefined=str(undefined)) if earlier_hold else None
        except Unknown:
            if not _is_defined(part, evaluator):
                return None
            earlier_hold = False
    return Examination("holds") if earlier_hold else None


def _is_defined(condition: Expr, evaluator: Evaluator) -> bool:
    """True only if the condition is certainly true or false."""
    if condition.op in ("and", "or", "not"):
        return all(_is_defined(part, evaluator) for part in condition.args)
    try:
        for side in condition.args:
            evaluator.value(side)
    except (Undefined, Unknown):
        return False
    return True


def _culprit(condition: Expr, evaluator: Evaluator, wanted: bool) -> Comparison | None:
    """A comparison to blame for a decided condition not being ``wanted``."""
    op, args = condition.op, condition.args
    if op == "not":
        return _culprit(args[0], evaluator, not wanted)
    if op in ("and", "or"):
        first_holds = evaluator.holds(args[0])
        if first_holds != (op == "and"):
            return _culprit(args[0], evaluator, wanted)
        # Both were evaluated. Where both are to blame, one that got past its guard says more.
        if op == "or" and wanted and args[0].op == "and" and evaluator.holds(args[0].args[0]):
            return _culprit(args[0], evaluator, wanted)
        return _culprit(args[1], evaluator, wanted)
    if op not in COMPARISONS:
        return None
    left, right = args if wanted else args[::-1]
    relation = (_RELATIONS if wanted else _OPPOSITES)[op]
    return Comparison(short_text(left), relation, short_text(right), *_values(left, right, evaluator))


def _values(left: Expr, right: Expr, evaluator: Evaluator) -> tuple[str, str]:
    """Both sides with enough digits to tell them apart or, where that takes too many, with their difference."""
    equal = evaluator.holds(apply("eq", left, right))
    digits = _LEAST_DIGITS
    while digits <= _MOST_DIGITS:
        first, second = _decimal(left, evaluator, digits), _decimal(right, evaluator, digits)
        if equal:
            return (min(first, second, key=len),) * 2
        if _differ_visibly(left, right, evaluator, digits):
            return first, second
        digits *= 2
    common = _decimal(right, evaluator, _LEAST_DIGITS)
    gap = _decimal(left - right, evaluator, _LEAST_DIGITS)
    return f"{common} - {gap[1:]}" if gap.startswith("-") else f"{common} + {gap}", common


def _differ_visibly(left: Expr, right: Expr, evaluator: Evaluator, digits: int) -> bool:
    return bool(abs(evaluator.ball(left - right)).abs_upper() * 10 ** (digits - 2) > abs(evaluator.ball(right)))


def _decimal(expr: Expr, evaluator: Evaluator, digits: int) -> str:
    """The exact value if it is short, or else this many correct digits."""
    value = evaluator.value(expr)
    if isinstance(value, fmpq) and value.height_bits() < 4096:
        text = number_text(Fraction(int(value.p), int(value.q)))
        if len(text) <= digits + 6:
            return text
    try:
        around: arb = enclose(expr, evaluator.point, 4 * digits, max_bits=3 * evaluator.precision)
    except Unknown:
        return str(evaluator.ball(expr).str(digits, more=True))
    return "0" if around.is_zero() else str(around.str(digits, radius=False)).replace("e+", "e")
