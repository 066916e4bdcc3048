import pytest

from truncverify.checker.witness import examine
from truncverify.reading.claim import ClaimText
from truncverify.reading.names import Names
from truncverify.result import Comparison

# Two quadratures of one number: no precision tells them apart, and no identity is known.
UNDECIDED = "integral(t**t, t, 1, 2) == integral((3 - t)**(3 - t), t, 1, 2)"


def look(statement, *assume, integers=(), **point):
    problem = ClaimText(statement, assume, integers=integers).problem
    return examine(problem, {name: Names({}, {}).read(text, name) for name, text in point.items()})


@pytest.mark.parametrize(
    ("statement", "assume", "x", "status"),
    [
        ("exp(x) >= 1 + x", [], "0", "holds"),
        ("exp(x) > 1 + x", [], "0", "fails"),
        ("exp(x) > 1 + x", [], "1e-1000", "holds"),
        ("x > 0", ["x**2 == 2"], "-sqrt(2)", "fails"),
        ("x > 0", ["x**2 == 2"], "-1.4142135623730950488016887242096980785696718753769", "inadmissible"),
        ("x > 0", ["log(x) < 1"], "-1", "inadmissible"),
        ("x > 0", [UNDECIDED], "-1", "unknown"),
        ("x > 0", [UNDECIDED, "x > 1"], "-1", "inadmissible"),
        ("0*x > 1", [], "oo", "inadmissible"),
        ("1 > 2 and x > 0", ["x > 0 or x <= 0"], "log(0)", "inadmissible"),
        ("x > 0", [], "y", "inadmissible"),
        ("x**(1/1000) <= log(x)", ["x >= 3"], "1e4000", "fails"),
        ("log(x) >= -750", [], "1e-326", "fails"),
        ("exp(x) > x", [], "1e4000", "holds"),
        ("integral(t*(t + 1)/3, t, 0, x) < x**3/9 + x**2/6", [], "pi", "fails"),
        ("integral(log(x)*t, t, 0, 1) < 1", [], "0", "undefined"),
        ("diff(sigmoid(x - 4.6), x) < sigmoid(x - 4.6)*sigmoid(4.6 - x)", [], "1e-10", "fails"),
        ("abs(sin(x)) + sin(x) == 0", [], "-1", "holds"),
        ("abs(sin(x)) + sin(x) == 0", [], "1e-2000", "fails"),
        ("x/x == 1", [], "0", "undefined"),
        ("x > 0 and log(x) < x", [], "-1", "fails"),
        ("log(x) < x and x > 0", [], "-1", "undefined"),
        (f"{UNDECIDED} and x > 0", [], "-1", "fails"),
        (f"{UNDECIDED} and x > 0", [], "1", "unknown"),
        (f"{UNDECIDED} and log(x) > 0", [], "-1", "unknown"),
        (f"({UNDECIDED} or log(x) > 0) and x > 0", [], "-1", "unknown"),
        ("x < 9**(2*9**9**9)", [], "1", "unknown"),
    ],
)
def test_the_status_at_a_point(statement, assume, x, status):
    assert look(statement, *assume, x=x).status == status


def test_every_variable_is_needed_and_integers_are_whole():
    assert look("x > y", x="1").status == "inadmissible"
    assert look("n**2 >= n", integers=("n",), n="1/2").status == "inadmissible"
    assert look("n**2 > n", integers=("n",), n="log(E)").status == "fails"


@pytest.mark.parametrize(
    ("statement", "x", "expected"),
    [
        ("0 <= x <= 1", "3/2", ("x", "<=", "1", "3/2", "1")),
        ("x >= pi", "3", ("pi", "<=", "x", "3.14159265359", "3")),
        ("not x < 2", "1", ("2", "<=", "x", "2", "1")),
        ("sin(x) > 0", "pi", ("0", "<", "sin(x)", "0", "0")),
        ("x < 1 if x > 0 else x < -5", "2", ("x", "<", "1", "2", "1")),
        ("x < 1 if x > 0 else x < -5", "-2", ("x", "<", "-5", "-2", "-5")),
        ("exp(x) <= 1", "1e-20", ("exp(x)", "<=", "1", "1.00000000000000000001000", "1")),
        ("1 + exp(x) <= 1", "-1e6", ("1 + exp(x)", "<=", "1", "1 + 3.29683147809e-434295", "1")),
    ],
)
def test_the_failing_comparison_shows_values_that_differ(statement, x, expected):
    assert look(statement, x=x).comparison == Comparison(*expected)


def test_the_undefined_part_is_explained_briefly():
    assert look("1 + sqrt(x - 1) > 0", x="0").undefined == "sqrt(x - 1): the square root of a negative number"
    doubling = {f"y{n + 1}": f"y{n} + y{n}" for n in range(80)}
    examination = examine(ClaimText("log(y80) > 0", let=doubling).problem, {"y0": Names({}, {}).read("0", "y0")})
    assert examination.undefined.startswith("log(... + ... + (... + ...)): the logarithm")
