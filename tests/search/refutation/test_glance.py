import pytest

from truncverify.checker.witness import examine
from truncverify.expression.graph import number
from truncverify.reading.claim import ClaimText
from truncverify.search.refutation.glance import Unseen, suspects
from truncverify.search.refutation.refuter import Refuter
from truncverify.search.refutation.region import Region


def problem_of(statement, *assumptions, integers=()):
    return ClaimText(statement, assumptions, integers=integers).problem


@pytest.mark.parametrize(
    "problem",
    [
        problem_of("x + y + z + w < 27.9", "0 <= x <= 7", "0 <= y <= 7", "0 <= z <= 7", "0 <= w <= 7"),
        problem_of("erf(x) < 0.999 or x < 0"),
        problem_of("diff(tanh(x), x) < 0.9999", "x > 0"),
        problem_of("(x if x < y + 20 else y) < y + 7", "x > y", "y > 0"),
        problem_of("n**2 < 1000", "n > 0", integers=("n",)),
        problem_of("not log(x) > 15", "x > 0"),
    ],
)
def test_the_first_suspect_is_a_counterexample(problem):
    [point] = suspects(Region(problem), 1)
    assert examine(problem, {name: number(value) for name, value in point.items()}).status == "fails"
    assert Refuter(problem).glance().examination.status == "fails"


@pytest.mark.parametrize(
    "claim",
    [("(x + 1)**2 == x**2 + 2*x + 1", "x > 0"), ("x*y <= 1", "x**2 + y**2 < 2"), ("x == 0 or x/x == 1",), ("1 < pi",)],
)
def test_rounding_and_guards_raise_no_suspicion(claim):
    assert suspects(Region(problem_of(*claim)), 1) == []


@pytest.mark.parametrize("statement", ["gamma(x) < 2", "integral(t, t, 0, x) < 1/4", "1e400*x < 3e400"])
def test_what_floats_cannot_see_gets_the_simple_points(statement):
    problem = problem_of(statement, "x > 0")
    with pytest.raises(Unseen):
        suspects(Region(problem), 1)
    assert Refuter(problem).glance().examination.status == "fails"
