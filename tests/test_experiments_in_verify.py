import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import proofs_checks
import truncverify as tv
from truncverify import cli
from truncverify.engine.pool import Pool
from truncverify.engine.run import Run
from truncverify.solvers.experiment import Experiment

CLAIM = "tl-prop1-log"
NAMES = ("good", "wrong", "blind", "thin", "empty", "broken", "missing", "nap", "hoard")


def declared(name, result="lemma1", **more):
    code = f"stand_in_experiments:{name}"
    return Experiment(
        **{"id": f"x-{name}"} | more, title=name, result=result, prediction="ours", shows="", limits="", code=code
    )


@pytest.fixture(scope="module")
def pool():
    pool = Pool()
    yield pool
    pool.close()


@pytest.fixture(autouse=True)
def _stand_ins(monkeypatch, tmp_path, pool):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(Path(__file__).parent / "engine")
    monkeypatch.setattr(Run.__init__, "__defaults__", (pool, *Run.__init__.__defaults__[1:]))
    experiments = (*map(declared, NAMES), declared("good", id="x-long", seconds=9))
    monkeypatch.setattr(proofs_checks, "experiments", lambda: {proofs_checks.FOLDERS[1]: experiments})


@pytest.fixture
def verify(capsys):
    def verify(names, *words):
        status = cli.main(["verify", "--jobs=1", *(f"--only=x-{name}" for name in names.split()), *words])
        return status, *capsys.readouterr()

    return verify


@pytest.mark.parametrize(
    ("names", "status", "words"),
    [
        ("good", 0, "1 experiment (statistical evidence, not proof): 1 consistent\nAll as expected."),
        ("good wrong", 1, "experiment 'x-wrong': contradicted; Falls: predicted slope -1"),
        ("blind", 1, "the control '<i>wrong</i>' passed"),
        ("thin", 3, "too few repetitions"),
        ("thin wrong", 1, "2 not as expected"),
        ("empty", 70, "internal error at experiment 'x-empty'"),
        ("broken good", 70, "1 consistent"),
        ("missing good", 70, "1 consistent"),
    ],
)
def test_exit_status(verify, names, status, words):
    found, out, _ = verify(names)
    assert found == status
    assert words in out
    assert ("All as expected" in out) == (status == 0)


def test_the_time_limit_holds_and_is_longer_at_full_size(verify):
    status, out, _ = verify("nap", "--timeout=0.2")
    assert status == 3
    assert "inconclusive; stopped at the time limit of 0.2 s" in out
    assert verify("nap", "--timeout=0.2", "--full")[0] == 0


def test_the_memory_limit_holds(verify):
    status, out, _ = verify("hoard", "--memory=0.3")
    assert status == 3
    assert "stopped at the memory limit" in out


def test_json_keeps_experiments_apart_from_claims(verify):
    _, out, _ = verify("good", "--only", CLAIM, "--json")
    claim, experiment = (json.loads(line, parse_constant=pytest.fail) for line in out.splitlines())
    assert (claim["id"], claim["verdict"], "kind" in claim) == (CLAIM, "proved", False)
    assert (experiment["kind"], experiment["outcome"], "verdict" in experiment) == ("experiment", "consistent", False)
    [check] = experiment["checks"]
    assert check["interval"][0] < check["slope"] < check["interval"][1]
    assert [control["outcome"] for control in check["controls"]] == ["contradicted"]
    assert experiment["tables"][0]["rows"] == [["1,024", "0.123", "nan"]]


def test_the_list_holds_only_claims():
    results = tv.verify(only=[CLAIM, "x-wrong"], jobs=1)
    assert [(result.id, result.as_expected) for result in results] == [(CLAIM, True)]
    assert [(result.id, result.outcome) for result in results.experiments] == [("x-wrong", "contradicted")]
    assert not results.as_expected
    assert tv.verify(only="x-good").as_expected


def test_the_seed_and_the_size_reach_the_experiment():
    first, again, other = (tv.verify(only="x-good", seed=seed).experiments[0] for seed in (1, 1, 2))
    assert first.checks == again.checks != other.checks
    assert first.parts[0] == "full False"
    assert tv.verify(only="x-good", full=True).experiments[0].parts[0] == "full True"


def test_long_experiments_start_first_and_are_listed_in_order():
    good, long = tv.verify(only=["x-good", "x-long"], jobs=1).experiments
    assert (good.id, long.id) == ("x-good", "x-long")
    assert float(long.parts[1].split()[1]) < float(good.parts[1].split()[1])


def test_full_size_without_experiments_is_refused():
    with pytest.raises(tv.InputError, match="full: it applies to the papers' experiments"):
        tv.verify(only=CLAIM, full=True)


def test_a_named_folder_brings_no_code(tmp_path):
    """It is laid out as a paper of the catalogue is."""
    (tmp_path / "mine/experiments").mkdir(parents=True)
    (tmp_path / "mine/claims.toml").write_text('[[claim]]\nstatement = "x > 0"\nexpect = "false"\n')
    for name in ("mine/__init__.py", "mine/experiments/__init__.py"):
        (tmp_path / name).write_text(f"open({str(tmp_path / 'imported')!r}, 'w').close()")
    results = tv.verify("mine", report="out")
    assert (len(results), results.experiments) == (1, [])
    assert not (tmp_path / "imported").exists()
    with pytest.raises(tv.InputError, match="matches 'x-good'"):
        tv.verify(proofs_checks.FOLDERS[1], only="x-good")


def test_listing_the_experiments_imports_no_numpy():
    code = "import sys, proofs_checks, truncverify.cli; proofs_checks.experiments(); print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def page(*only):
    tv.verify(only=only, report="out", certificates="certificates", jobs=1)
    return Path("out/index.html").read_text(encoding="utf-8")


def test_the_report_puts_an_experiment_under_its_own_papers_result():
    """Both papers have a lemma1."""
    html = page("x-good")
    [topic] = [part for part in html.split('<details class="topic"') if 'id="experiment-x-good"' in part]
    assert "uniform deviation by Bernstein" in topic
    assert topic.count('<svg class="plot"') == 2
    assert "the prediction is ours" in topic
    assert "<td>1,024</td>" in topic
    assert not re.search(r"<i>wrong|<b>gap|&amp;lt;", html)
    assert 'id="attention"' not in html
    assert not list(Path("certificates").iterdir())


def test_an_experiment_changes_no_standing_and_a_failure_comes_first():
    def standings(html):
        return re.findall(r"</h3> (<span class=\"badge.*?</span>)", html)

    html = page(CLAIM, "x-good", "x-blind")
    assert standings(html) == standings(page(CLAIM)) != []
    assert "Passes, but a control must fail" in html
    attention = html.partition('id="attention"')[2].partition("</section>")[0]
    assert re.findall(r'href="#(.*?)"', attention) == ["experiment-x-blind"]
