import pickle
from fractions import Fraction

import pytest

from truncverify.errors import InputError
from truncverify.expression.build import build
from truncverify.expression.definitions import definition, domain
from truncverify.expression.graph import FALSE, ONE, TRUE, apply, number, substitute, variable, walk
from truncverify.formulas import FORMULAS

INTERFACE_FUNCTIONS = """exp log log2 log1p expm1 sqrt abs sin cos tan asin acos atan sinh cosh tanh asinh atanh erf
erfc gamma loggamma digamma factorial sigmoid softplus normal_pdf normal_cdf"""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1", Fraction(1, 10)),
        ("0.1 + 0.2", Fraction(3, 10)),
        ("1e-400", Fraction(1, 10**400)),
        ("1_000.5E1", 10005),
        (".5 + 5.", Fraction(11, 2)),
        ("0." + "3" * 60, Fraction(int("3" * 60), 10**60)),
        ("0**0", 1),
        ("(-2)**-3", Fraction(-1, 8)),
    ],
)
def test_numbers_are_exact(text, value):
    assert build(text) is number(value)


@pytest.mark.parametrize("name", ["lambda", "I", "S", "N", "X", "α", "gamma", "beta", "Pi", "x_1"])
def test_every_other_name_is_a_variable(name):
    assert build(name) is variable(name)


def test_constants_are_not_variables():
    assert build("pi + E + e + oo").free == set()
    assert build("e**x") is build("exp(x)")


@pytest.mark.parametrize("name", INTERFACE_FUNCTIONS.split())
def test_each_public_function_can_be_called(name):
    assert build(f"{name}(x)") is apply(name, variable("x"))


def test_a_name_may_be_a_function_and_a_variable():
    assert build("gamma(gamma)") is apply("gamma", variable("gamma"))


def test_defaults_are_filled_in():
    assert build("truncnorm_var(mu, a, b)") is build("truncnorm_var(mu, a, b, 1)")


@pytest.mark.parametrize("text", ["x/x", "sqrt(x)**2", "exp(log(x))", "0*log(x)", "1/x - 1/x", "log(x)**0"])
def test_nothing_is_simplified_out_of_its_domain(text):
    assert any(domain(part) is not TRUE for part in walk(build(text)))


@pytest.mark.parametrize("text", ["1/0", "0**-1", "(-8)**(1/3)", "log(0)", "sqrt(-1)", "gamma(-2)", "atanh(1)"])
def test_undefined_constants_stay_undefined(text):
    assert domain(build(text)) is FALSE


@pytest.mark.parametrize(
    ("x", "y", "defined"), [(2, "1/2", True), (0, 0, True), (0, -1, False), (-2, 3, True), (-2, "1/2", False)]
)
def test_the_domain_of_a_power(x, y, defined):
    condition = substitute(domain(build("x**y")), {"x": number(x), "y": number(Fraction(y))})
    assert (condition is TRUE, condition is FALSE) == (defined, not defined)


def test_only_the_chosen_branch_counts():
    assert build("1 if 1 > 0 else 1/0") is ONE
    assert build("1 > 0 or 1/0 > 0") is TRUE
    assert build("1/0 > 0 or 1 > 0") is not TRUE


def test_a_chain_is_a_conjunction():
    assert build("a < b >= c") is build("a < b and c <= b")


def test_a_long_sum_keeps_its_value_and_stays_shallow():
    expr = build("x" + "".join(f" {'+-'[n % 2]} x/{n}" for n in range(1, 2000)))
    assert expr.depth < 40
    assert substitute(expr, {"x": ONE}) is number(1 + sum(Fraction((-1) ** n, n) for n in range(1, 2000)))


def test_a_huge_power_is_left_unevaluated():
    assert build("9**9**9").op == "pow"


def test_an_integral_binds_its_variable_and_a_derivative_does_not():
    assert build("integral(t*x, t, 0, y)").free == {"x", "y"}
    assert build("integral(t, t, 0, t)").free == {"t"}
    assert build("diff(y, x)").free == {"x", "y"}


def test_substitution_is_simultaneous_and_captures_nothing():
    assert substitute(build("x - y"), {"x": variable("y"), "y": variable("x")}) is build("y - x")
    assert substitute(build("integral(t*x, t, 0, 1)"), {"x": variable("t")}) is build("integral(t_*t, t_, 0, 1)")


def test_a_graph_is_the_same_object_after_pickling():
    expr = build("diff(log(x)/3, x, 2) < oo")
    assert pickle.loads(pickle.dumps(expr)) is expr


@pytest.mark.parametrize("row", FORMULAS.values(), ids=FORMULAS)
def test_a_row_speaks_only_of_its_parameters(row):
    call = apply(row.name, *(variable(f"p{index}") for index, _ in enumerate(row.parameters)))
    assert domain(call).free <= call.free
    assert row.definition is None or definition(call).free == call.free


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("1 + lgo(x)", 5, "did you mean 'log'"),
        ("a(1 - a)", 1, "write 'a*('"),
        ("log(x, 2)", 1, "takes 1 argument, not 2"),
        ("min(x)", 1, "2 or more"),
        ("(x > 0) + 1", 2, "a number is needed"),
        ("x and y > 0", 1, "a comparison is needed"),
        ("diff(x, 2*x)", 9, "must be a variable"),
        ("integral(x, pi, 0, 1)", 13, "must be a variable"),
        ("diff(x, x, n)", 12, "whole number"),
        ("diff(x, x, 100000)", 12, "whole number from 0 to"),
        ("1e999999999", 1, "limited to"),
        ("1e" + "9" * 40, 1, "limited to"),
    ],
)
def test_bad_meaning_gets_its_place_and_cause(text, column, cause):
    with pytest.raises(InputError) as caught:
        build(text)
    assert caught.value.offset + 1 == column
    assert cause in caught.value.cause
