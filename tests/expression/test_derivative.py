from fractions import Fraction

import pytest

from truncverify.evaluate.precise import enclose
from truncverify.expression.build import build
from truncverify.expression.derivative import derivative, expand_derivative
from truncverify.expression.graph import ZERO, apply, number, substitute, variable
from truncverify.formulas import FORMULAS

STEP = Fraction(1, 2**60)
ARGUMENTS = {"a": "-1.3", "b": "2.1", "r": "-0.8", "sigma": "1.7", "alpha": "0.9", "n": "2"}


def assert_matches_difference_quotient(expr, at):
    def at_point(expr, x):
        return substitute(expr, {"x": number(x)})

    quotient = (at_point(expr, at + STEP) - at_point(expr, at - STEP)) / (2 * STEP)
    # Offset by 1, because a derivative that is exactly 0 has no relative accuracy.
    assert abs(enclose(1 + quotient - at_point(derivative(expr, "x"), at), {}, 80) - 1) < 1e-20


@pytest.mark.parametrize(
    ("name", "parameter"), [(row.name, each) for row in FORMULAS.values() for each in row.parameters if each != "n"]
)
def test_each_function_in_each_parameter(name, parameter):
    values = {each: build(ARGUMENTS.get(each, f"0.{3 + n}")) for n, each in enumerate(FORMULAS[name].parameters)}
    call = apply(name, *(values | {parameter: variable("x")}).values())
    assert_matches_difference_quotient(call, values[parameter].value)


@pytest.mark.parametrize(
    "text",
    [
        "-x*sin(x)/(1 + x**2) - x",
        "x**x + 2**x + x**(1/3) + x**1 + x**0",
        "(-x)**3 + (-x)**-2",
        "exp(log(x)**2)",
        "x**2 if x < 1 else x**3",
        "x**2 if x > 1 else abs(-x)**3",
        "truncnorm_mean(x, 0, oo)",
    ],
)
def test_rules(text):
    assert_matches_difference_quotient(build(text), Fraction(7, 10))


def test_another_variable_is_a_constant():
    assert derivative(build("log(y) + integral(x, x, 0, 1)"), "x") is ZERO


def test_leibniz_rule():
    expected = "sin(x*x**2)*(2*x) - sin(x*x) + integral(cos(x*t)*t, t, x, x**2)"
    assert derivative(build("integral(sin(x*t), t, x, x**2)"), "x") is build(expected)
    assert derivative(build("integral(exp(-x), x, x, oo)"), "x") is build("-exp(-x)")


def test_a_higher_derivative_is_taken_before_the_point_is_put_in():
    third = substitute(build("diff(x**5, x, 3)"), {"x": number(2)})
    assert expand_derivative(third) is number(240)


def test_mixed_derivatives():
    mixed = expand_derivative(build("diff(diff(x**2*y**3, x), y)"))
    assert substitute(mixed, {"x": number(5), "y": number(2)}) is number(120)
