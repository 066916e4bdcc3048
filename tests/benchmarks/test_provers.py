"""The comparison with other provers. A peer that is not installed is skipped, with the reason."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from truncverify.reading.claim import Claim, ClaimText

FOLDER = Path(__file__).parents[2] / "benchmarks/provers"
TRUE = [
    ("abs(x*y - 1) <= 3.1", "-1 <= x <= y <= 2"),
    ("(x**2 if x < 0 else sqrt(x + 1)) < 2", "-1 <= x <= 2"),
    ("0 < max(x, 1/x) < 5", "1/4 <= x <= 4"),
    ("diff(x**(-2), x) < -1/5", "1 <= x <= 2"),
]
FALSE = [("x*(1 - x) < 0.24", "0 <= x <= 1"), ("x > 0 or y > 0", "-1 <= x <= 1", "-1 <= y <= 1")]


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)


@pytest.mark.parametrize(
    ("module", "name", "on_false"),
    [("contenders", "Z3", "refuted"), ("contenders", "Codac", "refuted"), ("coq_interval", "CoqInterval", "undecided")],
)
def test_a_peer_gets_the_same_claim(module, name, on_false):
    claims = [Claim(ClaimText(statement, tuple(assume))) for statement, *assume in TRUE + FALSE]
    try:
        with getattr(import_module(module), name)() as peer:
            verdicts = [peer.decide(claim, 0.5).verdict for claim in claims]
    except import_module("answers").Missing as remedy:
        pytest.skip(f"needs {remedy}")
    assert verdicts == ["proved"] * len(TRUE) + [on_false] * len(FALSE)


def test_only_agreed_claims_are_timed_and_a_disagreement_is_named():
    answer = import_module("answers").Answer
    ours = {"a": ("proved", 1), "b": ("refuted", 4), "c": ("proved", 9), "d": ("undecided", 9), "e": ("undefined", 9)}
    theirs = {"a": ("proved", 2), "b": ("refuted", 8), "c": ("refuted", 1), "d": ("proved", 1), "e": ("proved", 1)}
    match = import_module("summary").Match(*({k: answer(*v) for k, v in side.items()} for side in (ours, theirs)))
    assert (match.agreed, match.disputed, match.theirs_alone) == (["a", "b"], ["c"], ["d"])
    assert match.means() == pytest.approx((2, 4))


def test_the_command_compares_and_reports_a_missing_peer(tmp_path, monkeypatch):
    path, rows = tmp_path / "a.toml", tmp_path / "rows.json"
    path.write_text('claim = [{ id = "a", statement = "x**2 >= 0" }, { id = "b", statement = "exp(x) > 0" }]')
    monkeypatch.setenv("PATH", str(tmp_path))
    words = [path, "--rounds=1", "--peer=z3", "--peer=coq", "--rows", rows]
    out = subprocess.run([sys.executable, FOLDER, *words], capture_output=True, text=True, check=True).stdout
    assert "settled: 1, by us 2, by both 1" in out
    assert "Coq Interval: NOT INSTALLED" in out
    assert json.loads(rows.read_text())["Z3"]["b"][0] == "unsupported"
