"""Rounding errors, line searches and the recognition of constants."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx

from truncverify.evaluate.batch import Kernel
from truncverify.evaluate.precise import enclose
from truncverify.expression.build import build
from truncverify.expression.graph import number
from truncverify.expression.printing import to_text
from truncverify.search.refutation.line import minimise
from truncverify.search.refutation.margins import rounding_error
from truncverify.search.refutation.settling import approximate
from truncverify.search.refutation.short_numbers import as_ball, as_fraction, recognise, rounded


@pytest.mark.parametrize(
    "text", ["x - log(1 + x)", "(exp(x) - 1 - x)/x**2", "sqrt(x**2 + 1) - x", "1 - normal_cdf(x)", "(1 + x/3)**x - 1"]
)
def test_the_error_estimate_covers_cancellation_and_is_small_without_it(text):
    expr, xs = build(text), np.geomspace(1e-7, 30, 60)
    values, errors = Kernel([expr, rounding_error(expr)], ["x"])(xs)
    for x, value, error in zip(xs, values, errors, strict=True):
        assert abs(as_fraction(enclose(expr, {"x": number(x)}, 80)) - Fraction(value)) <= error
    assert (errors / np.maximum(abs(values), 1e-300)).min() < 1e-13


@pytest.mark.parametrize(("bottom", "power", "tolerance"), [("1/3", 2, 1e-30), ("-1000", 2, 1e-30), ("1/7", 4, 1e-9)])
def test_a_line_search_closes_in_on_a_tie(bottom, power, tolerance):
    def function(at):
        with ctx.workprec(400):
            return (as_ball((at - Fraction(bottom)) ** power) * (2 + arb(1).atan() * as_ball(at).atan())).mid()

    assert abs(minimise(function, function(Fraction(0)), Fraction(1, 2)) - Fraction(bottom)) < tolerance


@pytest.mark.parametrize(
    "text", ["1/3", "6.58", "pi/2", "-sqrt(2)", "exp(-1)", "log(2)", "1/2 + sqrt(5)/2", "0.731207"]
)
def test_short_constants_are_recognised(text):
    assert to_text(recognise(rounded(approximate(build(text)), 25))) == text


def test_an_arbitrary_number_is_not_recognised():
    assert recognise(approximate(build("sin(1) + log(7)"))) is None
