import json
import math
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


@pytest.mark.parametrize("seed", range(6))
def test_no_sampled_value_is_outside_a_bracket(seed):
    draw = random.Random(seed)
    a, b, c = (draw.randint(-9, 9) for _ in range(3))
    name = draw.choice(["sin", "cos", "tanh"])
    x = np.linspace(-2, 3, 1_000_001)
    values = a * getattr(np, name)(b * x / 3) + c * x / (1 + x**2)
    text = f"({a})*{name}(({b})*x/3) + ({c})*x/(1 + x**2)"
    for find, extreme in ((tv.sup, values.max()), (tv.inf, values.min())):
        bracket = find(text, "-2 <= x <= 3", timeout=30)
        assert bracket.status == "bracketed"
        assert bracket.lower - 1e-8 <= extreme <= bracket.upper + 1e-8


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


@pytest.mark.parametrize("statement", ["x*(1 - x) <= 1/5", "exp(x) > 1 + x", "diff(exp(-x), x) == exp(-x)"])
def test_each_suggestion_has_a_certificate(statement):
    repairs = tv.repair(statement, timeout=30)
    assert repairs
    for suggestion in repairs:
        replay = tv.replay(suggestion.result.certificate)
        assert (replay.verdict, replay.claim.statement) == ("proved", suggestion.statement)


def test_a_true_claim_needs_no_repair():
    repairs = tv.repair("x**2 >= 0")
    assert (repairs.result.verdict, len(repairs)) == ("proved", 0)
