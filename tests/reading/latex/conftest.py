from collections import Counter
from fractions import Fraction

import pytest

from truncverify.expression.graph import BINDERS, substitute, variable
from truncverify.reading.claim import ClaimText
from truncverify.reading.latex.reader import read_latex


def shape(expr):
    """The same for graphs that differ only in the order and grouping of the factors in a product."""
    if expr.op in BINDERS:
        body, bound, *rest = expr.args
        return (
            expr.op,
            expr.value,
            shape(substitute(body, {bound.value: variable(f"#{body.depth}")})),
            *map(shape, rest),
        )
    if expr.op not in ("mul", "div", "neg", "number"):
        return expr.op, expr.value, *map(shape, expr.args)
    coefficient, factors, pending = Fraction(1), Counter(), [(expr, 1)]
    for part, power in pending:
        if part.op in ("mul", "div"):
            pending += [(part.args[0], power), (part.args[1], -power if part.op == "div" else power)]
        elif part.op == "neg":
            coefficient = -coefficient
            pending.append((part.args[0], power))
        elif part.op == "number" and (part.value or power > 0):
            coefficient *= part.value**power
        else:
            factors["1/0" if part.op == "number" else shape(part), power] += 1
    return coefficient, frozenset(factors.items())


def meaning(text):
    problem = text.problem
    return shape(problem.statement), set(map(shape, problem.assumptions)), problem.integers


@pytest.fixture
def reads_as():
    """Assert that LaTeX means the claim in a line such as 'statement; assumption; whole n'."""

    def check(latex, expected, **given):
        statement, *rest = expected.split("; ")
        assume = tuple(part for part in rest if not part.startswith("whole "))
        integers = tuple(part.removeprefix("whole ") for part in rest if part.startswith("whole "))
        text, _ = read_latex(ClaimText(latex, **given))
        assert meaning(text) == meaning(ClaimText(statement, assume, integers=integers)), text

    return check
