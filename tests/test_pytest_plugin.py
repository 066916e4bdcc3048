import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

import truncverify as tv
from truncverify.testing import assert_claim

ROOT = Path(__file__).parents[1]
[PLUGIN] = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]["pytest11"].values()
# Its definitions double in size 40 times over, so it runs until it is stopped.
ENDLESS = {"f0(x)": "sin(x)"} | {f"f{n + 1}(x)": f"f{n}(2*x) + f{n}(3*x + 1)" for n in range(40)}
UNDECIDED = "[define]\n" + "".join(f'"{head}" = "{text}"\n' for head, text in ENDLESS.items())
UNDECIDED += '[[claim]]\nid = "hard"\nstatement = "f40(x) > 0"\n'
CLAIMS = """
[[claim]]
id = "true"
statement = "exp(x) >= 1 + x"
tags = ["appendix"]

[[claim]]
id = "wrong"
statement = "n**2 != 9"
assume = ["n > 0"]

[[claim]]
id = "known::false"
statement = "x > 0"
expect = "false"

[[claim]]
id = "unreadable"
statement = "2x > 0"
"""


@pytest.fixture
def run(tmp_path):
    """Runs pytest on some files, and returns its status, its output and each test's outcome."""

    def run(files, *words):
        for name, text in {"pytest.ini": "[pytest]", **files}.items():
            (tmp_path / name).write_text(text)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-p", PLUGIN, "--strict-markers", "--junit-xml=out.xml", *words],
            cwd=tmp_path,
            env=environment | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"},
            capture_output=True,
            text=True,
        )
        cases = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
        return done.returncode, done.stdout, {case.get("name"): case[0].tag if len(case) else "" for case in cases}

    return run


@pytest.mark.parametrize("words", [(), ("-p", "xdist.plugin", "-n", "2")], ids=["alone", "xdist"])
def test_each_claim_is_a_test_and_a_failure_shows_the_witness(run, words):
    status, out, outcomes = run({"a.claims.toml": CLAIMS, "other.toml": CLAIMS}, *words)
    assert (status, outcomes) == (1, {"true": "", "wrong": "failure", "known:_:false": "", "unreadable": "failure"})
    assert re.search(r"FAILED a.claims.toml::wrong - .*refuted at n = 3", out)
    assert "left side  = 9" in out
    assert "a.claims.toml:7, claim 'wrong'" in out
    assert "a product needs '*'" in out
    assert "collecting.py" not in out


@pytest.mark.parametrize(
    ("words", "names"),
    [(["-k", "appendix", "-m", "claim"], ["true"]), (["a.claims.toml::known:_:false"], ["known:_:false"])],
)
def test_claims_can_be_selected(run, words, names):
    status, _, outcomes = run({"a.claims.toml": CLAIMS}, *words)
    assert (status, list(outcomes)) == (0, names)


@pytest.mark.parametrize(("words", "summary"), [([], "1 failed"), (["--claims-undecided=xfail"], "1 xfailed")])
def test_undecided_fails_unless_it_is_excused(run, words, summary):
    files = {"a.claims.toml": UNDECIDED, "pytest.ini": "[pytest]\nclaims_timeout = 0.1"}
    _, out, _ = run(files, "-ra", *words)
    assert summary in out
    assert "undecided; stopped at the time limit of 0.1 s" in out


def test_a_refuted_claim_is_never_excused(run):
    assert run({"a.claims.toml": CLAIMS}, "--claims-undecided=skip", "-k", "wrong")[2] == {"wrong": "failure"}


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("[[claim", [], "a.claims.toml: not valid TOML"),
        ("", [], "the file has no [[claim]]"),
        (CLAIMS, ["--claims-timeout=-1"], "--claims-timeout or claims_timeout: must be a positive"),
        (CLAIMS, ["--claims-undecided=pass"], "must be fail, xfail or skip, not 'pass'"),
    ],
    ids=range(4),
)
def test_bad_input_is_a_collection_error(run, text, words, message):
    status, out, _ = run({"a.claims.toml": text}, *words)
    assert (status, message in out, "collecting.py" in out) == (2, True, False)


def test_settings_in_toml_are_read_or_refused_clearly(run):
    files = {
        "a.claims.toml": CLAIMS,
        "old.toml": "[tool.pytest.ini_options]\nclaims_timeout = 20\nclaims_cache = false",
    }
    assert run(files, "-c", "old.toml", "-k", "appendix")[2] == {"true": ""}
    status, out, _ = run({"new.toml": "[tool.pytest]\nclaims_timeout = 20"}, "-c", "new.toml")
    assert (status, "put the value in quotes" in out, "collecting.py" in out) == (2, True, False)


def test_an_unrelated_run_loads_the_plugin_alone(run):
    test = f"""
import sys
def test_modules():
    loaded = [name for name in sorted(sys.modules) if name.startswith(("truncverify", "numpy", "flint"))]
    assert loaded == ["truncverify", "{PLUGIN}"]
"""
    status, _, outcomes = run({"test_other.py": test})
    assert (status, outcomes) == (0, {"test_modules": ""})


def test_the_helper_returns_the_expected_result():
    assert assert_claim("exp(x) >= 1 + x").certificate
    assert assert_claim("n**2 != 9", "n > 0", integers="n", expect="false").witness == {"n": "3"}


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        ("x**2 > 0", {}, r"refuted at x = 0 \[expected true\]"),
        ("x**2 >= 0", {"expect": "false"}, r"proved \[expected false\]"),
        ("2x > 0", {"expect": "unrefuted"}, "column 2"),
        ("f40(x) > 0", {"define": ENDLESS, "timeout": 0.1}, "undecided"),
    ],
)
def test_the_helper_fails_with_the_reason(statement, options, message):
    with pytest.raises(AssertionError, match=message):
        assert_claim(statement, **options)


def test_the_helper_refuses_an_unknown_expectation():
    with pytest.raises(tv.InputError, match="must be one of"):
        assert_claim("x > 0", expect="refuted")
