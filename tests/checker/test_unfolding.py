"""Claims as written: domains, branches, kinks and integrals."""

import pytest

from tests.checker.scenes import REFUSALS, accepted, certificate, claim, fact, search, status, switch_off_pruning
from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.notation import read
from truncverify.checker.context import PRECISION
from truncverify.checker.proof import first_goal
from truncverify.checker.rules.unfolding import Antiderivative, unfold
from truncverify.search.proof.prover import Prover

# A statement, assumptions under which it is true, and a value of x at which it is false or undefined.
EDGES = [
    ("x/x == 1", "x != 0", "0"),
    ("0*log(x) == 0", "x > 0", "0"),
    ("1/x - 1/x == 0", "x != 0", "0"),
    ("sqrt(x)**2 == x", "x >= 0", "-1"),
    ("sqrt(x**2) == x", "x >= 0", "-1"),
    ("(x**3)**(1/3) == x", "x >= 0", "-1"),
    ("exp(log(x)) == x", "x > 0", "0"),
    ("log(x**2) == 2*log(x)", "x > 0", "-1"),
    ("(1/x)**0 == 1", "x != 0", "0"),
    ("0**x == 0", "x > 0", "0"),
    ("0**x >= 0", "x >= 0", "-1"),
    ("x**x > 0", "x >= 0", "-1/2"),
    ("x**(x - x + 1/2) >= 0", "x >= 0", "-1"),
    ("(x - 1)**x > 0", "x > 1", "1/2"),
    ("tan(x)*cos(x) == sin(x)", "0 <= x <= 1", "pi/2"),
    ("asin(x) + acos(x) == pi/2", "-1 <= x <= 1", "2"),
    ("atanh(x) - atanh(x) == 0", "-1 < x < 1", "1"),
    ("gamma(x) - gamma(x) == 0", "x > 0", "-1"),
    ("0*digamma(x) == 0", "x > 0", "0"),
    ("0*loggamma(x) == 0", "x > 0", "-3/2"),
    ("0*truncnorm_var(0, 0, x) == 0", "x > 0", "-1"),
    ("1/x > 0 or x <= 0", "x != 0", "0"),
    ("(1 if 1/x > 0 else 2) > 0", "x != 0", "0"),
    ("(x if x > 0 else 1/x) != 0", "x != 0", "0"),
    ("min(1, 1/x**2) <= 1", "x != 0", "0"),
    ("log(x) < oo", "x > 0", "0"),
    ("x*oo > 0", "x > 0", "0"),
    ("abs(diff(abs(x), x)) <= 1", "x != 0", "0"),
    ("diff(max(x, 0), x) >= 0", "x != 0", "0"),
    ("diff(sqrt(x**2), x) <= 1", "x > 0", "0"),
    ("diff(1 if x > 0 else 0, x) == 0", "x != 0", "0"),
    ("diff(1 if x == 0 else 0, x) == 0", "x != 0", "0"),
    ("diff(x*abs(x), x, 2) <= 2", "x != 0", "0"),
    ("diff(diff(x*abs(x), x), x) <= 2", "x != 0", "0"),
    ("diff(sqrt(x)**2, x) == 1", "x > 0", "-1"),
    ("diff(x/x, x) == 0", "x != 0", "0"),
    ("0*diff(asin(x), x) == 0", "-1 < x < 1", "1"),
    ("diff(integral(1 if x > 0 else 0, t, 0, 1), x) == 0", "x > 0", "0"),
    ("diff(integral(abs(x)*t, t, 0, 1), x) <= 1", "x > 0", "0"),
    ("diff(integral(1 if t > 0 else 0, t, 1, x), x) <= 1", "x > 1", "0"),
    ("integral(exp(t), t, 0, x) >= 0", "x >= 0", "-1"),
    ("integral(exp(t**2), t, 0, x) > 0", "x > 0", "0"),
    ("integral(1/t**2, t, x, 1) == 1/x - 1", "x > 0", "-1"),
    ("integral(1/t, t, x, 1) >= 0", "0 < x <= 1", "0"),
    ("integral(abs(t), t, 0, x) == x**2/2", "x >= 0", "-1"),
    ("integral(sqrt(t)**2, t, 0, x) == x**2/2", "x >= 0", "-1"),
    ("integral(x*exp(-x*t), t, 0, oo) == 1", "x > 0", "0"),
    ("integral(exp(-t), t, oo, x) < -1", "x < 0", "1"),
    ("integral(x, x, 0, x) == x**2", "x == 0", "1"),
    ("integral(integral(x, t, 0, t), t, 0, 1) == 1/2", "x == 1", "2"),
]


@pytest.mark.parametrize(("statement", "assumption", "bad"), EDGES)
def test_a_claim_is_proved_only_away_from_where_it_fails(statement, assumption, bad, monkeypatch):
    assert search(claim(statement, assumption), 30_000) is not None
    switch_off_pruning(monkeypatch, blind=False)
    # The evaluator cannot tell whether an integral with a kink has a derivative.
    assert status(claim(statement), {"x": bad}) in ("fails", "undefined") or statement.startswith("diff(integral")
    for assume in ([], [f"x == {bad}"], [f"x == {bad} or ({assumption})"]):
        assert search(claim(statement, *assume), 1000) is None, assume


@pytest.mark.parametrize(
    ("statement", "assumption", "bad"),
    [
        ("x > 0", "x <= 0 or log(x) > 0", "-1"),
        ("x >= 0", "(sqrt(x) if x > 5 else 1) > 0", "-1"),
        ("x > 0", "not (x > 0 and 1/x < 0)", "0"),
        ("x != 0", "x**0 == 1", "0"),
        ("x > 0", "gamma(x) > 0", "-3/2"),
        ("x > 0", "x**(x + 4) > 0", "-2"),
        ("x != 0", "diff(sqrt(x**4), x) >= 0", "0"),
        ("x != 0", "diff((x**2)**(3/4), x) >= 0", "0"),
        ("x > 0", "integral(log(t), t, x, 1) < 0", "0"),
    ],
)
def test_an_assumption_gives_no_more_than_it_needs(statement, assumption, bad, monkeypatch):
    switch_off_pruning(monkeypatch, blind=False)
    assert status(claim(statement, assumption), {"x": bad}) == "fails"
    assert search(claim(statement, assumption), 1000) is None
    assert search(claim(statement, assumption), 1000, vacuous=True) is None


@pytest.mark.parametrize(
    ("text", "point"),
    [
        (claim("x > 0", "log(x) < 5"), {"x": "1"}),
        (claim("x**0 == 1 and 0**0 == 1"), {"x": "0"}),
        (claim("diff(x*abs(x), x) == 2*abs(x)"), {"x": "0"}),
        (claim("integral(1/sqrt(t), t, 0, 1) == 2"), {}),
        (claim("integral(exp(t**2), t, x, x) == 0"), {"x": "0"}),
        (claim("(-1)**n <= 1", integers="n"), {"n": "1"}),
        (claim("x > 0", "sqrt(x) < 0"), None),
        (claim("n > 0", "0 < n < 1", integers="n"), None),
    ],
)
def test_conventions(text, point):
    assert accepted(certificate(text, point))


@pytest.mark.parametrize(
    ("statement", "branches", "antiderivative", "improper"),
    [
        ("integral(t, t, 0, 1) == 1", [], "t**2", False),
        ("integral(1/(1 + t**2), t, -1, 1) < 0", [], "-atan(1/t)", False),
        ("integral(1, t, -1, 1) == 4", [], "t + abs(t)/t", False),
        ("integral(1, t, 0, 1) == 1 + pi/2", [], "t + atan(t) + atan(1/t)", False),
        ("integral(1/t, t, 0, 1) >= -1", [], "log(t)", True),
        ("integral(1/t**2, t, -1, 1) == -2", [], "-1/t", True),
        ("integral(cos(t), t, 0, oo) == 0", [], "sin(t)", True),
        ("integral(1, t, 0, oo) == 1", [], "t", True),
        ("integral(exp(-t), t, oo, oo) == 0", [], "-exp(-t)", True),
        ("integral(1, t, 0, 1) == 2", [], "t + z*t", False),
        ("integral(1 if t > 1/2 else 0, t, 0, 1) == 1", [True], "t", False),
        ("integral(1 if t > 1/2 else 0, t, 0, 1) == 0", [False], "0", False),
        ("0*integral(1/t**2, t, x, 1) == 0 given x == 0", [], "-1/t", False),
        ("integral(1, t, -1, 1) == 1", [], "sqrt((t*abs(t) + t**2)/2)", False),
        ("0*integral(1/t, t, 0, 1) == 0", [], None, False),
        ("0*integral(t, t, 0, oo) == 0", [], None, False),
    ],
)
def test_bad_advice_proves_nothing(statement, branches, antiderivative, improper, monkeypatch):
    switch_off_pruning(monkeypatch, blind=False)
    advice = [antiderivative and Antiderivative(read(antiderivative), improper)]
    start = first_goal(claim(*statement.split(" given ")).problem)
    with WorkingPrecision(PRECISION):
        try:
            left = [goal for goal in unfold(start, branches, advice) if not goal.evident]
        except REFUSALS:
            return
    assert any(Prover(goal).search(500) is None for goal in left)


@pytest.mark.parametrize(
    ("text", "antiderivatives", "needed"),
    [
        (claim("y > 0", "diff((x**2)**(3/4), x) >= 0"), [], "x**2 > 0"),
        (claim("integral(1, t, -1, 1) == 0"), [Antiderivative(read("abs(t)"), False)], "t != 0"),
    ],
)
def test_smoothness_is_asked_for_and_never_assumed(text, antiderivatives, needed):
    assert fact(needed) in [goal.target for goal in unfold(first_goal(text.problem), [], antiderivatives)]
