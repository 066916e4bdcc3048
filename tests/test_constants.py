import json
import math
import os
import random

import numpy as np
import pytest

import truncverify as tv
from truncverify.cli import main


@pytest.mark.parametrize(
    ("find", "expression", "assume", "value"),
    [
        (tv.sup, "(x - log(1 + x))/x**2", ["x > 0"], 0.5),
        (tv.sup, "x*exp(-x)", [], math.exp(-1)),
        (tv.sup, "atan(x)", [], math.pi / 2),
        (tv.inf, "x**x", ["x > 0"], math.exp(-math.exp(-1))),
        (tv.inf, "sin(x)/x", ["x > 0"], -0.21723362821122166),
        (tv.inf, "exp(-x)", [], 0),
    ],
)
def test_known_extremes(find, expression, assume, value):
    bracket = find(expression, assume, timeout=30)
    assert bracket.status == "bracketed"
    assert bracket.lower - 1e-15 <= value <= bracket.upper + 1e-15
    assert bracket.upper - bracket.lower <= 1e-9
    assert tv.replay(bracket.certificate).accepted


SHAPES = ["tanh({})", "atan({})", "exp(-({})**2)", "1/(1 + ({})**2)", "1/(1 + abs({}))", "({0})/(2 + ({0})**2)"]
NUMPY = {"tanh": np.tanh, "atan": np.arctan, "exp": np.exp, "sin": np.sin}
LINE = np.sinh(np.linspace(-12, 12, 1_000_001))
DOMAINS = [([], LINE), (["x > 0"], LINE[LINE > 0]), (["-2 <= x <= 3"], np.linspace(-2, 3, 1_000_001))]


@pytest.mark.parametrize("seed", range(6 * int(os.environ.get("TRUNCVERIFY_FUZZ", "1"))))
def test_no_sampled_value_is_outside_a_bracket(seed):
    draw, (assume, x) = random.Random(seed), DOMAINS[seed % 3]
    shapes = draw.sample(SHAPES + ["sin({})"] * 4 * (seed % 3 == 2), 2)
    terms = (shape.format(f"{draw.randint(1, 9)}*x/3 - {draw.randint(0, 4)}") for shape in shapes)
    text = " + ".join(f"({draw.choice([-3, -2, -1, 1, 2, 3])})*{term}" for term in terms)
    values = eval(text, NUMPY | {"x": x})
    above, below = (find(text, assume, timeout=30) for find in (tv.sup, tv.inf))
    assert below.lower - 1e-14 <= values.min() <= values.max() <= above.upper + 1e-14
    for bracket, inner, extreme in ((above, above.lower, values.max()), (below, below.upper, values.min())):
        assert bracket.status == "bracketed"
        assert bracket.upper - bracket.lower <= 1e-9
        assert extreme == pytest.approx(inner, abs=1e-3)


@pytest.mark.parametrize("expression", ["x*y/(x**2 + y**4)", "x*y**2/(x**2 + y**6)"])
def test_growth_along_a_curve_is_proved(expression):
    bracket = tv.sup(expression, "x > 0", "y > 0", timeout=30)
    assert (bracket.status, bracket.upper, bracket.limit) == ("unbounded", math.inf, {"x": "0", "y": "0"})


def test_a_peak_beside_a_simple_value_is_no_limit():
    bracket = tv.sup("1 - (1e13*(x - 1/2) - 1)**2", "0 <= x <= 1", timeout=30)
    assert (bracket.closed_form, bracket.limit) == ("1", None)


def test_out_of_time_it_returns_the_bracket_so_far():
    bracket = tv.sup("sin(x) + sin(sqrt(2)*x)", timeout=1)
    assert bracket.status == "unfinished"
    assert bracket.lower < 2 <= bracket.upper


@pytest.mark.parametrize(
    ("expression", "assume", "status"),
    [("log(x)", ["x > 0"], "unbounded"), ("1/x", [], "undefined"), ("x", ["x < 0", "x > 1"], "vacuous")],
)
def test_no_finite_extreme(expression, assume, status):
    assert tv.sup(expression, assume).status == status


@pytest.mark.parametrize("command", [["bound", "--sup"], ["repair"]])
@pytest.mark.parametrize("text", ["", "x +", "x) + (y", "lg(x)"])
def test_unreadable_text_is_refused(command, text, capsys):
    assert main([*command, text]) == 2
    assert "Traceback" not in capsys.readouterr().err


def test_bound_as_json(capsys):
    assert main(["bound", "--inf", "-x*(1 - x)", "-a", "x > 0", "--json"]) == 0
    row = json.loads(capsys.readouterr().out)
    assert -0.25 - 1e-9 <= float(row["lower"]) <= -0.25 <= float(row["upper"]) <= -0.25 + 1e-9


def test_repair_as_json(capsys):
    assert main(["repair", "log(1 + x) >= x - x**2", "-a", "x >= -0.7", "--json", "--timeout", "30"]) == 0
    row = json.loads(capsys.readouterr().out)
    assert row["verdict"] == "refuted"
    assert "holds for x >= -0.683" in [each["summary"] for each in row["suggestions"]]


@pytest.mark.parametrize(
    ("statement", "assume", "summary"),
    [
        ("x*(1 - x) <= 1/5", [], "holds with 0.25 in place of 1/5"),
        ("exp(x) > 1 + x", [], "holds with >= in place of >"),
        ("exp(x) > 1 + x", ["x >= 0"], "holds for x > 0"),
        ("diff(exp(-x), x) == exp(-x)", [], "holds with the opposite sign on the right"),
        ("log(1 + x) >= x", ["x > -1"], "holds with <= in place of >="),
        ("x**2 <= 0.99", ["-1 <= x <= 1"], "holds for -1 + 0.00502 <= x <= 1 - 0.00502"),
    ],
)
def test_the_nearest_statement_is_found_and_has_a_certificate(statement, assume, summary):
    repairs = tv.repair(statement, assume, timeout=30)
    assert summary in [each.summary for each in repairs]
    for suggestion in repairs:
        replay = tv.replay(suggestion.result.certificate)
        assert replay.verdict == "proved"
        assert (replay.claim.statement, replay.claim.assume) == (suggestion.statement, suggestion.assume)


def test_a_true_claim_needs_no_repair():
    repairs = tv.repair("x**2 >= 0")
    assert (repairs.result.verdict, len(repairs)) == ("proved", 0)


def test_what_is_printed_as_proved_says_which_variables_are_whole():
    repairs = tv.repair("n**2 > n", integers=["n"])
    assert "proved: n**2 >= n, for whole n" in str(repairs)
    assert "for whole n" in str(repairs[0].result)
    assert "for whole n" in str(tv.inf("n**2 - n", integers=["n"]))
