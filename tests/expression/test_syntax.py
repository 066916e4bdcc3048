import ast
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truncverify.errors import InputError
from truncverify.expression.build import build
from truncverify.expression.graph import number, truth
from truncverify.expression.syntax import MAX_LENGTH, MAX_NESTING, parse

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def joined(*parts):
    return st.tuples(*(st.just(part) if isinstance(part, str) else part for part in parts)).map(" ".join)


values = st.recursive(
    st.sampled_from("12357"),
    lambda value: (
        joined(value, st.sampled_from("+-*/"), value)
        | joined(st.sampled_from("+-"), value)
        | joined("(", value, ")", st.sampled_from(["", "** 2", "** -1", "** - 2 ** 2"]))
        | joined("(", value, "if", value, "<", value, "else", value, ")")
    ),
    max_leaves=10,
)
relations = st.sampled_from(["<", "<=", ">", ">=", "==", "!="])
conditions = st.recursive(
    joined(values, relations, values) | joined(values, relations, values, relations, values),
    lambda condition: (
        joined(condition, st.sampled_from(["and", "or"]), condition)
        | joined("not", condition)
        | joined("(", condition, ")")
    ),
    max_leaves=4,
)


class Exactly(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.Call(ast.Name("Fraction", ast.Load()), [node], [])


@seeded
@given(values | conditions)
def test_precedence_is_pythons(text):
    tree = ast.fix_missing_locations(Exactly().visit(ast.parse(text, mode="eval")))
    try:
        value = eval(compile(tree, "<test>", "eval"), {"Fraction": Fraction})
    except ZeroDivisionError:
        assert build(text).op not in ("number", "true", "false")
    else:
        assert build(text) is (truth(value) if isinstance(value, bool) else number(value))


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("2*x^2 + 1", "2*(x**2) + 1"),
        ("-x^2", "-(x**2)"),
        ("x^y^z", "x**(y**z)"),
        ("x^-y*z", "(x**(-y))*z"),
        ("0 ≤ x·y − z×π ≠ 1", "0 <= x*y - z*pi != 1"),
        ("x ≥ −∞", "x >= -oo"),
        ("x² + y⁻¹² - 2³", "x**2 + y**-12 - 8"),
        ("1e−3 – 1e–2", "1/1000 - 1/100"),
        ("x\u00a0+\ty\r\n", "x + y"),
        ("x\u200b + \ufeffy", "x + y"),
        ("x ⩽ y ⩾ z", "x <= y >= z"),
        ("x‐1 ∙ y\u200e ∕ 2", "x - 1*y/2"),
        ("-Inf < x < infinity", "-oo < x < oo"),
        ("x + 1  # a remark", "x + 1"),
        ("max(x, y,)", "max(x, y)"),
    ],
)
def test_typed_forms_read_as_the_clean_one(typed, clean):
    assert build(typed) is build(clean)


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", 1, "the text ends"),
        ("x +", 4, "the text ends"),
        ("2x", 2, "a product needs '*'"),
        ("(x + 1)(x - 1)", 8, "a product needs '*'"),
        ("log(x", 4, "never closed"),
        ("x)", 2, "unexpected ')'"),
        ("x = 1", 3, "write '=='"),
        ("x =< 1", 3, "write '<='"),
        ("|x| > 0", 1, "abs(x)"),
        ("n! > 0", 2, "factorial(n)"),
        (r"\log x", 1, "not LaTeX"),
        ("x > 0,5", 6, "a decimal takes a point"),
        ("x if y > 0", 11, "'else'"),
        ("x // 2", 3, "unexpected '//'"),
        ("eˣ", 1, "write powers with"),
        ("x²**3", 3, "brackets"),
        ("log x", 5, "write log(x)"),
        ("sin²(x)", 5, "write sin(x), with any power after it"),
        ("√x", 1, "write sqrt(x)"),
        ("x ＜ 1", 3, "FULLWIDTH LESS-THAN SIGN"),
        ("x.real", 2, "unexpected '.'"),
        ("__import__('os')", 12, "unexpected"),
    ],
)
def test_bad_syntax_gets_its_place_and_cause(text, column, cause):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert caught.value.offset + 1 == column
    assert cause in caught.value.cause


def test_the_message_points_at_the_place():
    with pytest.raises(InputError) as caught:
        parse("x + * y")
    assert str(caught.value).split("\n")[1:] == ["    x + * y", "        ^"]


@pytest.mark.parametrize(
    "text",
    ["(" * 20_000 + "x" + ")" * 20_000, "-" * 20_000 + "x", "x**" * 20_000 + "x", "not " * 20_000 + "x > 0"],
    ids=["brackets", "signs", "powers", "nots"],
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError, match="nested more than"):
        parse(text)


def test_the_limits_are_where_they_are_stated():
    assert build("(1 + 2*" * MAX_NESTING + "x" + ")" * MAX_NESTING).free == {"x"}
    with pytest.raises(InputError, match="longer than"):
        parse("x" * (MAX_LENGTH + 1))


@pytest.mark.parametrize("text", ["9**9**9**9", "x**-(9**9**9)", "2**2**2**2**2**2**2", "e**10**1e6"])
def test_a_vast_exponent_is_refused(text):
    with pytest.raises(InputError, match="an exponent is limited to 30,000 digits"):
        build(text)


@pytest.mark.parametrize("text", ["9**9**9", "x**(9**-(9**9))", "x**(1/2)**9**9", "x**10**29999", "x**y**9**9"])
def test_a_vast_power_with_a_modest_exponent_is_read(text):
    assert build(text).op == "pow"


PIECES = [*"xe1()+-*/^<>=,. ²∞", "if", "else", "not", "and", "diff(", "integral(", "min(", "log(", "oo", "1e9"]


@seeded
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_text_is_read_or_refused_at_a_place_in_it(text):
    try:
        assert build(text).depth >= 1
    except InputError as error:
        offset = error.offset
    else:
        offset = 0
    assert 0 <= offset <= len(text)
