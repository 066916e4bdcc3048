import json
import subprocess
import sys
from fractions import Fraction
from importlib.metadata import version

import pytest

import truncverify as tv
from truncverify.engine.run import Run

CLAIMS = """
[[claim]]
id = "bad"
statement = "x >"

[[claim]]
id = "false"
statement = "x > 0"
expect = "false"
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS)
    return tmp_path / "claims.toml"


def test_check_gives_an_exact_witness():
    result = tv.check("log(1 + x) >= x - x**2", "x >= -0.7")
    assert result.verdict is tv.Verdict.REFUTED
    assert not result
    assert Fraction("-0.7") <= Fraction(result.witness["x"]) < Fraction("-0.68")


def test_check_takes_lists_names_and_integers():
    result = tv.check("f(n) != c", ["n > 0"], "n < 9", integers="n", let={"c": 0.9}, define={"f(t)": "t**2/10"})
    assert result.witness == {"n": "3"}


def test_unreadable_text_is_a_verdict_without_a_truth_value():
    result = tv.check("x > 0", "x <")
    assert result.verdict == "error"
    assert result.message.startswith("assumption 1, column 4")
    with pytest.raises(ValueError, match="neither true nor false"):
        bool(result)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [([True], {}), (["x > 0", 1], {}), (["x > 0", b"x > 1"], {}), (["x > y"], {"let": "y = 1"}), (["x"], {"seed": -1})],
)
def test_a_wrong_argument_raises(arguments, options):
    with pytest.raises(tv.InputError):
        tv.check(*arguments, **options)


def test_verify_goes_on_after_an_unreadable_claim(path, tmp_path):
    results = tv.verify(path, report=tmp_path / "out", jobs=1)
    assert [(result.id, result.verdict) for result in results] == [("bad", "error"), ("false", "refuted")]
    assert (tmp_path / "out/index.html").exists()
    assert [result.id for result in tv.verify([str(path)], only="f*")] == ["false"]


def test_an_unreadable_file_raises(path):
    with pytest.raises(tv.InputError, match="absent"):
        tv.verify(path, "absent.toml")


def test_an_empty_list_of_files_is_not_the_papers():
    with pytest.raises(tv.InputError, match="no claims"):
        tv.verify([])


def test_verify_without_a_path_checks_the_papers():
    [result] = tv.verify(only="tl-prop1-log")
    assert result.as_expected


def test_ctrl_c_carries_the_finished_results(path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    execute = Run.execute
    monkeypatch.setattr(Run, "execute", lambda run: execute(run, interrupt))
    with pytest.raises(tv.Interrupted) as caught:
        tv.verify(path, jobs=1)
    assert caught.value.results[0].id == "bad"


def test_every_public_name_resolves():
    assert [getattr(tv, name).__name__ for name in tv.__all__] == tv.__all__
    assert tv.__version__ == version("truncverify")
    assert not hasattr(tv, "absent")


def test_a_script_needs_no_main_guard_and_loads_nothing_heavy(tmp_path):
    (tmp_path / "hypothesis.py").write_text("raise SystemExit('a file of the user was imported')")
    (tmp_path / "script.py").write_text(
        "import sys, truncverify as tv\n"
        "print(tv.check('x > 0').verdict, {'numpy', 'scipy', 'flint', 'hypothesis', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "refuted set()\n"


def test_a_certificate_is_plain_data_that_replays(tmp_path):
    (tmp_path / "c.toml").write_text('[[claim]]\nid = "a"\nstatement = "exp(x) >= 1 + x"')
    [result] = tv.verify(tmp_path / "c.toml", certificates=tmp_path / "out")
    assert json.loads((tmp_path / "out/a.json").read_text()) == result.certificate
    for source in (result.certificate, tmp_path / "out/a.json"):
        replay = tv.replay(source)
        assert (bool(replay), replay.claim, replay.proof) == (True, result.claim.text, result.proof)
    rejected = tv.replay({**result.certificate, "version": 0})
    assert (bool(rejected), rejected.verdict) == (False, "rejected")
    assert "version 0" in rejected.message


@pytest.mark.parametrize("source", ["absent.json", None, {"proof": object()}])
def test_an_unreadable_certificate_raises(source):
    with pytest.raises(tv.InputError):
        tv.replay(source)
