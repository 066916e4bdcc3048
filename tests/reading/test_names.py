import pickle

import pytest

from truncverify.errors import InputError
from truncverify.expression.build import build
from truncverify.expression.printing import to_text
from truncverify.reading.claim import ClaimText


@pytest.mark.parametrize(
    ("statement", "names", "meaning"),
    [
        ("z > 0", {"let": {"y": "x + 1", "z": "2*y"}}, "2*(x + 1) > 0"),
        ("f(y, x) > 0", {"define": {"f(x, y)": "x - y"}}, "y - x > 0"),
        ("g(x) > K", {"define": {"f(t)": "t + K", "g(t)": "f(f(t))", "K": "2"}}, "x + 2 + 2 > 2"),
        ("K > x", {"define": {"K": "1"}, "let": {"K": "2"}}, "2 > x"),
        ("e**x > pi", {"let": {"e": "2", "pi": "3"}}, "2**x > 3"),
        ("gamma(x) > 0", {"define": {"gamma(t)": "t + 1"}}, "x + 1 > 0"),
        ("f(y) > x", {"define": {"f(x)": "x + 1"}, "let": {"x": "5"}}, "y + 1 > 5"),
        ("f(y) > 0", {"define": {"f(e)": "e**2"}}, "y**2 > 0"),
        ("F(t) > 0", {"define": {"F(x)": "integral(x*t, t, 0, 1)"}}, "integral(t*t_, t_, 0, 1) > 0"),
        ("diff(y, x) > 0", {"let": {"y": "x**2"}}, "diff(x**2, x) > 0"),
        ("small and x > 0", {"let": {"small": "x < 1"}}, "x < 1 and x > 0"),
        ("f(oo) < x", {"define": {"f(t)": "exp(-t)"}}, "0 < x"),
    ],
)
def test_names_are_written_out(statement, names, meaning):
    assert ClaimText(statement, **names).problem.statement is build(meaning)


def test_a_parameters_stand_in_is_not_shown():
    text = ClaimText("slope(x) > 0", define={"slope(x)": "diff(abs(x), x)"})
    assert to_text(text.problem.statement) == "0 < diff(abs(x), x)"


def test_the_problem_has_the_variables_of_statement_and_assumptions():
    text = ClaimText("y > X", ("0 < n <= x", "n > 0", "x < oo"), {"y": "x**2"}, {"unused": "z"}, ("n",))
    assert text.problem.variables == ("X", "n", "x")
    assert text.problem.integers == {"n"}
    assert text.problem.assumptions == (build("0 < n"), build("n <= x"))
    assert [definition.name for definition in text.definitions] == ["y"]
    assert pickle.loads(pickle.dumps(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ClaimText("x + 1"), "statement, column 1: a comparison is needed"),
        (ClaimText("x > 0", ("x > 1", "x <")), "assumption 2, column 4"),
        (ClaimText("y > 0", let={"y": "2x"}), "let 'y', column 2"),
        (ClaimText("x > 0", let={"x": "x + 1"}), "in terms of itself"),
        (ClaimText("f(1) > 0", define={"f(x)": "g(x)", "g(x)": "f(x)"}), "in terms of itself"),
        (ClaimText("f(1, 2) > 0", define={"f(x)": "x"}), "f takes 1 argument, not 2"),
        (ClaimText("f > 0", define={"f(x)": "x"}), "needs arguments"),
        (ClaimText("x > 0", define={"f(x, x)": "x"}), "named twice"),
        (ClaimText("x > 0", define={"f(2)": "1"}), "expected a name"),
        (ClaimText("x > 0", define={"f(x)": "x", "f(y)": "y"}), "defined twice"),
        (ClaimText("f(1) > 0", define={"y": "x**2", "f(x)": "y"}), "pass it to that definition"),
        (ClaimText("n > 0", integers=("N",)), "integers: 'N' is not a variable of this claim; did you mean 'n'"),
        (ClaimText("n > 0", let={"n": "x"}, integers=("n",)), "not a variable"),
        (ClaimText(" + ".join(f"x{n}" for n in range(201)) + " > 0"), "at most 200 variables"),
        (ClaimText("y300 > 0", let={f"y{n + 1}": f"sin(y{n})" for n in range(300)}), "nested"),
        (ClaimText("y3000 > 0", define={f"y{n + 1}": f"sin(y{n})" for n in range(3000)}), "nested"),
    ],
)
def test_bad_names_are_refused_with_their_place(text, message):
    with pytest.raises(InputError, match=message):
        _ = text.problem


def test_a_condition_that_is_shared_many_times_is_read_once():
    let = {"a0": "x > 0"} | {f"a{n + 1}": f"a{n} and a{n}" for n in range(60)}
    assert len(ClaimText("x > -1", ("a60",), let).problem.assumptions) == 1
