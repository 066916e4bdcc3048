import pytest

from truncverify.expression.build import build
from truncverify.expression.graph import FALSE, TRUE, UNDEFINED, number, substitute, walk
from truncverify.expression.infinity import fold_infinities


def fold(text):
    return fold_infinities(build(text))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("oo + x", "oo"),
        ("x - oo", "-oo"),
        ("oo + oo", "oo"),
        ("-2*oo", "-oo"),
        ("-oo*-oo", "oo"),
        ("x/oo", "0"),
        ("oo/-3", "-oo"),
        ("oo**2", "oo"),
        ("(-oo)**2", "oo"),
        ("(-oo)**3", "-oo"),
        ("oo**-1", "0"),
        ("oo**0", "1"),
        ("0**oo", "0"),
        ("exp(-oo)", "0"),
        ("atan(-oo)", "-pi/2"),
        ("normal_cdf(oo) - sigmoid(-oo)", "1"),
        ("min(x, oo)", "x"),
        ("max(x, oo)", "oo"),
        ("abs(-oo)", "oo"),
    ],
)
def test_limits(text, value):
    assert fold(text) is fold(value)


@pytest.mark.parametrize("text", ["oo - oo", "0*oo", "oo/oo", "oo/0", "sin(oo)", "log(-oo)", "(-oo)**(1/2)", "0**-oo"])
def test_forms_without_a_value(text):
    assert fold(text) is UNDEFINED


@pytest.mark.parametrize(
    ("text", "truth"), [("-oo < x < oo", TRUE), ("oo <= oo", TRUE), ("oo < oo", FALSE), ("x == oo", FALSE)]
)
def test_variables_are_finite(text, truth):
    assert fold(text) is truth


@pytest.mark.parametrize("text", ["log(x) < oo", "log(x)/oo", "oo + log(x) > 0", "max(log(x), oo) > 0"])
def test_a_part_that_is_folded_away_must_still_be_defined(text):
    assert build("log(x)") in set(walk(fold(text)))


@pytest.mark.parametrize(("x", "truth"), [(2, TRUE), (-2, FALSE)])
def test_a_sign_that_depends_on_a_variable_becomes_cases(x, truth):
    folded = fold("x*oo > 1")
    assert not folded.has_infinity
    assert substitute(folded, {"x": number(x)}) is truth


def test_the_case_without_a_value_stays_undefined():
    assert UNDEFINED in set(walk(substitute(fold("x*oo > 1"), {"x": number(0)})))


def test_infinity_stays_as_an_end():
    assert fold("integral(exp(-t), t, 0, oo + 1)") is build("integral(exp(-t), t, 0, oo)")
    assert fold("truncnorm_var(0, a, oo)") is build("truncnorm_var(0, a, oo)")
    assert fold("truncnorm_var(oo, a, b)") is UNDEFINED
