from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truncverify.expression.build import build
from truncverify.expression.graph import apply, number, substitute, variable
from truncverify.expression.printing import number_text, to_text

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


@pytest.mark.parametrize("text", ["0", "-7", "3/2", "1/3", "0.7312", "-0.001", "1e-31", "1e43", "1.5e-5000"])
def test_numbers_are_short(text):
    assert number_text(build(text).value) == text


@seeded
@given(st.fractions(), st.integers(-60, 60))
def test_numbers_are_exact(fraction, exponent):
    value = fraction * Fraction(10) ** exponent
    assert Fraction(number_text(value)) == value


@pytest.mark.parametrize(
    "text",
    [
        "x - (y - z)",
        "x/(y*z)",
        "(-x)**2 - x**2",
        "(x**y)**z + x**y**z",
        "(-2)**x + (1/3)**x + x**(-1/3)",
        "not (x < 0 or y < 0) and (z <= 0 or z != 1)",
        "(x if x < 0 else y) + 1",
        "diff(sin(x), x, 2) == integral(t, t, 0, oo)",
        "truncnorm_var(mu, a, 1) + truncnorm_var(mu, a, b, 2)",
    ],
)
def test_text_with_just_the_needed_brackets_comes_back_unchanged(text):
    assert to_text(build(text)) == text


def test_a_derivative_at_another_variable_is_written_in_that_variable():
    assert to_text(substitute(build("diff(sin(x), x)"), {"x": variable("y")})) == "diff(sin(y), y)"


graphs = st.recursive(
    st.sampled_from([variable("x"), variable("y"), number(-2), number(Fraction(-1, 3)), number(Fraction(1, 10**9))]),
    lambda graph: (
        st.builds(apply, st.sampled_from(["add", "sub", "mul", "div"]), graph, graph)
        | st.builds(apply, st.just("neg"), graph)
        | st.builds(apply, st.just("pow"), graph, st.sampled_from([2, -1]))
        | st.builds(lambda a, b, c: apply("if", a < b, b, c), graph, graph, graph)
    ),
    max_leaves=8,
)


@seeded
@given(graphs)
def test_printed_text_has_the_same_value(graph):
    point = {"x": number(Fraction(7, 5)), "y": number(-11)}
    before, after = substitute(graph, point), substitute(build(to_text(graph)), point)
    assert after is before if before.op == "number" else after.op != "number"
