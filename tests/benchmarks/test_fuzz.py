"""The fuzzer finds nothing in the product, and finds each fault that is planted there."""

import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from truncverify.checker.rules import RULES
from truncverify.checker.witness import examine

FOLDER = Path(__file__).parents[2] / "benchmarks/fuzz"


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)


def claim_of(statement, *assume, integers=()):
    return {"statement": statement, "assume": list(assume), "integers": list(integers)}


@pytest.fixture
def fuzzer():
    trials = import_module("trials")
    trials.load_libraries()
    return trials.Fuzzer()


@pytest.mark.parametrize(
    ("statement", "x", "status"),
    [
        ("x*10 == 1", "0.1", "holds"),
        ("exp(x) > 1 + x", "0", "fails"),
        ("exp(x) > 1 + x", "1e-30", "holds"),
        ("exp(log(x)) < x", "3", "unknown"),
        ("x > 0", "1e-6000", "unknown"),
        ("min(integral(x, t, 0, oo), 1) > 0", "1", "unknown"),
        ("(y if 0 < 1 else x) > 0", "0", "holds"),
        ("sin(x) > 0", "pi", "unknown"),
        ("x**(1/3) < 2/3", "8/27", "fails"),
        ("x**(1/3) < 0", "-1", "undefined"),
        ("x == 0 or 1/x > 0", "0", "holds"),
        ("0*digamma(x) == 0", "-2", "undefined"),
        ("diff(abs(x), x) < 2", "0", "undefined"),
        ("diff(x*abs(x), x, 2) < 3", "0", "undefined"),
        ("diff(sqrt(x), x) > 0", "0", "undefined"),
        ("diff(x**3, x, 2) > 12.001", "2", "fails"),
        ("diff(sin(x), x) == cos(x)", "1", "unknown"),
        ("integral(exp(-x*t), t, 0, oo) < 0.499", "2", "fails"),
        ("integral(exp(-x*t), t, 0, oo) == 1/x", "2", "unknown"),
        ("integral(exp(-acos(x)*t), t, 0, oo) == 1/acos(x)", "500000000009/1000000000000", "unknown"),
    ],
)
def test_the_judge(statement, x, status):
    assert import_module("judge").status(claim_of(statement), {"x": x}) == status


@pytest.mark.parametrize("claim", [claim_of("x > 0", "log(x) < 1"), claim_of("x > 0", integers=["x"])])
def test_the_judge_knows_what_is_admissible(claim):
    assert import_module("judge").status(claim, {"x": "-1/2"}) == "inadmissible"


def test_the_judges_import_nothing_of_the_product():
    code = "import judge, polynomials, claims, mutations, sys; sys.exit('truncverify' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=FOLDER).returncode == 0


def test_z3_tells_an_open_end_from_a_closed_one():
    has_point = import_module("polynomials").has_point
    assert has_point(claim_of("x**2 > 0", "x >= 0"), failing=True) is True
    assert has_point(claim_of("x**2 > 0", "x > 0"), failing=True) is False
    assert has_point(claim_of("exp(x) > 0"), failing=True) is None


def test_a_few_seeds_find_nothing(fuzzer):
    for seed in range(12):
        fuzzer.trial(seed)
    assert fuzzer.findings == []
    assert min(fuzzer.counts[name] for name in ("proved", "witnesses confirmed", "mutated certificates accepted")) > 3


def test_a_rule_that_accepts_anything_is_found(fuzzer, monkeypatch):
    certificate = fuzzer.decided(claim_of("x**2 >= 0")).certificate
    certificate["proof"].pop("then", None)
    monkeypatch.setitem(RULES, "unfold", lambda goal, **_: [])
    fuzzer.transplant(claim_of("x**2 > 0"), certificate, None)
    assert [(each["finding"], each["point"]) for each in fuzzer.findings] == [
        ("proved, but the judge says 'fails'", {"x": "0"})
    ]


def test_a_wrong_witness_is_found(fuzzer, monkeypatch):
    def mistaken(*arguments):
        return replace(examine(*arguments), status="fails")

    monkeypatch.setattr("truncverify.search.refutation.judge.examine", mistaken)
    fuzzer.decided(claim_of("x**2 >= 0"))
    assert [each["finding"] for each in fuzzer.findings] == ["refuted, but the judge says 'holds'"]
