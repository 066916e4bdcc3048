import json
import os
import signal
import subprocess
import sys
import tomllib
from fractions import Fraction
from functools import partial
from pathlib import Path

import pytest

from truncverify import cli, verify
from truncverify.cli import parse_arguments
from truncverify.engine.pool import Pool
from truncverify.engine.run import Run
from truncverify.evaluate.batch.devices import choose_device

COMMAND = [sys.executable, "-m", "truncverify"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
# Its definitions double in size 40 times over, so it runs until it is stopped.
ENDLESS = '[define]\n"f0(x)" = "sin(x)"\n' + "".join(
    f'"f{n + 1}(x)" = "f{n}(2*x) + f{n}(3*x + 1)"\n' for n in range(40)
)


def entry(name, statement="x > 0", expect="false"):
    return f'[[claim]]\nid = {json.dumps(name)}\nstatement = {json.dumps(statement)}\nexpect = "{expect}"\n'


def write(*entries, name="claims.toml"):
    Path(name).write_text("".join(entries), encoding="utf-8")
    return name


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(*words):
        try:
            status = cli.main(words)
        except SystemExit as refusal:
            status = refusal.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def stand_in(monkeypatch):
    """Claims about x are refuted, about crash undecided, and about fail end in an exception."""
    monkeypatch.syspath_prepend(Path(__file__).parent / "engine")
    pool = Pool("stand_in:decide")
    for module in ("api.checking", "api.verifying", "cli.check", "cli.verify"):
        monkeypatch.setattr(f"truncverify.{module}.Run", partial(Run, pool=pool))
    yield
    pool.close()


def test_check_shows_a_counterexample(run):
    status, out, _ = run("check", "n**2 != y", "--let", "y = 9", "-a", "n > 0", "--integer", "n", "--device", "cpu")
    assert status == 1
    for text in ("refuted", "n = 3", "left side  = 9", "right side = 9", "on the CPU"):
        assert text in out


def test_check_as_json(run):
    status, out, _ = run("check", "1/x != 0", "--json", "--no-cache", "--device", "cpu")
    [row] = rows(out)
    assert (status, row["verdict"], row["witness"], row["device"]) == (1, "undefined", {"x": "0"}, "cpu")


@pytest.mark.parametrize("text", ["-x<=0", "-a + b < 0", "-a<0", "-h**2 <= 0", "--x==x", "-a==1", "-1<x", "-(x)>0"])
def test_text_may_start_with_a_minus_sign(text):
    arguments = parse_arguments(["check", "-a", text, text, "--assume", text, f"--assume={text}", f"-a={text}"])
    assert (arguments.statement, arguments.assume) == (text, [text] * 4)


def test_files_and_options_may_be_mixed():
    assert parse_arguments(["verify", "a", "--json", "b", "--", "-c"]).files == ["a", "b", "-c"]


@pytest.mark.usefixtures("stand_in")
@pytest.mark.parametrize(
    ("claims", "status"),
    [
        ([("x > 0", "false"), ("crash > 0", "unrefuted")], 0),
        ([("x > 0", "unrefuted")], 1),
        ([("crash > 0", "false")], 3),
        ([("crash > 0", "true"), ("x >", "true")], 2),
        ([("crash > 0", "true"), ("x >", "true"), ("x > 0", "true")], 1),
    ],
)
def test_the_lowest_exit_status_that_applies(run, claims, status):
    assert run("verify", write(*(entry(f"c{n}", *claim) for n, claim in enumerate(claims))))[0] == status


@pytest.mark.usefixtures("stand_in")
def test_an_internal_error_is_loud_and_gives_no_verdict(run):
    status, out, err = run("verify", write(entry("a", "fail > 0"), entry("b")), "--json", "--report", "out")
    assert (status, [row["id"] for row in rows(out)]) == (70, ["b"])
    assert "internal error at claims.toml:1, claim 'a'" in err
    assert "ZeroDivisionError" in err
    assert not Path("out/index.html").exists()
    assert run("check", "fail > 0", "--json")[:2] == (70, "")


def test_bad_claims_and_files_do_not_stop_the_rest(run):
    name = write(entry("a", "lgo(x) > 0"), entry("b"), entry("b"))
    status, out, err = run("verify", "absent.toml", name, "--json")
    assert status == 2
    found = [(row["id"], row["verdict"], row["as_expected"]) for row in rows(out)]
    assert found == [(None, "error", False), ("a", "error", False), ("b", "refuted", True), ("b", "error", False)]
    assert "absent.toml: cannot read" in err
    assert "claims.toml:1, claim 'a', statement, column 1: unknown function 'lgo'" in err
    assert "3 not as expected" in err


def test_verify_ends_with_what_was_unexpected(run):
    status, out, err = run("verify", write(entry("fine"), entry("surprise", expect="true")))
    assert status == 1
    assert out.splitlines()[-2] == "1 not as expected:"
    assert "claims.toml:5, claim 'surprise': refuted at x = " in out.splitlines()[-1]
    assert out.endswith("[expected true]\n")
    assert "2/2 claims" in err
    assert "\r" not in err


def test_only_and_report(run):
    name = write(entry("keep-1"), entry("dropped"), entry("[odd]"))
    status, out, _ = run("verify", name, "--only", "keep-*", "--only", "[odd]", "--report", "a/b", "--json")
    assert (status, [row["id"] for row in rows(out)]) == (0, ["keep-1", "[odd]"])
    assert "keep-1" in Path("a/b/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--only", "nothing*"], "no claim's id matches 'nothing*'"),
        (["--report", "claims.toml"], "cannot write the report"),
        (["--report", "claims.toml/below"], "cannot write the report"),
        (["--timeout", "-1"], "timeout: must be a positive"),
        (["--timeout", "nan"], "timeout: must be a positive"),
        (["--timeout", "soon"], "'soon' is not a number"),
        (["--jobs", "0"], "jobs: must be a whole number"),
        (["--seed", "1.5"], "not a whole number"),
        (["--device", "tpu"], "auto, cpu or gpu"),
        (["--colour"], "unrecognized"),
        ([""], "expected a path"),
    ],
)
def test_bad_options_are_refused_before_any_work(run, words, message):
    status, out, err = run("verify", write(entry("a")), *words)
    assert (status, out) == (2, "")
    assert message in err


def test_asking_for_a_missing_gpu_is_an_error(run):
    if choose_device("auto") == "gpu":
        pytest.skip("this machine has a GPU")
    status, out, err = run("verify", write(entry("a"), entry("b")), "--device", "gpu")
    assert (status, out, err.count("no usable GPU")) == (2, "", 1)


def test_control_characters_do_not_reach_the_terminal(run):
    name = write(entry("a\x1b[2J\nb", "x > 0 # \x07\u202e", "true"), entry("c\x1b", "x >\x00"))
    _, out, err = run("verify", name)
    assert "a\\x1b[2J b" in out
    assert (out + err).replace("\n", "").isprintable()


@pytest.mark.parametrize(("statement", "needed"), [("log(1 + x**2) > 0", set()), ("exp(x) >= 1 + x", {"numpy"})])
def test_an_easy_claim_imports_only_what_it_needs(statement, needed):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*COMMAND, "check", statement, "--no-cache"], env=environment, capture_output=True, text=True)
    # The worker's imports are listed too.
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode in (0, 1), "flint" in imported) == (True, True)
    slow = {"numpy", "scipy", "llvmlite", "hypothesis", "mpmath", "sympy", "lark", "jinja2", "cupy", "distributed"}
    assert imported & slow <= needed


def test_a_terminal_that_is_not_utf8():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "check", "α ≥ 0"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "\\u03b1 = " in done.stdout


def test_files_named_like_modules_confuse_nothing_and_nothing_is_left_behind():
    names = {f"{module}.py" for module in ("random", "numpy", "hypothesis", "signal", "pickle", "fractions", "json")}
    for name in names:
        Path(name).write_text("raise SystemExit('a file of the user was imported')")
    done = subprocess.run([*COMMAND, "check", "sin(x) < 2 + x**2", "--timeout", "2"], capture_output=True, text=True)
    assert (done.returncode in (0, 3), done.stderr) == (True, "")
    assert set(os.listdir()) == names


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_is_quiet():
    command = [*COMMAND, "verify", write(entry("a"), entry("b"))]
    with subprocess.Popen(command, **PIPES) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_gets_a_message():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "check", "x > 0"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "truncverify: [Errno 28] No space left on device\n")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_without_standard_error():
    output = subprocess.check_output([*COMMAND, "verify", write(entry("a")), "--json"], preexec_fn=partial(os.close, 2))
    assert [row["verdict"] for row in rows(output)] == ["refuted"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_stops_promptly_and_keeps_finished_results():
    name = write(ENDLESS, entry("first"), entry("endless", "f40(x) > 0"), entry("last"))
    command = [*COMMAND, "verify", name, "--json", "--jobs", "1", "--timeout", "600"]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, text=True, preexec_fn=listen, **PIPES) as process:
        assert json.loads(process.stdout.readline())["id"] == "first"
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=10)
    assert (process.returncode, out) == (130, "")
    assert "interrupted with 2 left to check" in err
    assert "Traceback" not in err


def test_certificates_follow_the_verdicts(run):
    vacuous = entry("none", "x > 0", "vacuous") + 'assume = ["x < x"]\n'
    name = write(entry("a", "exp(x) >= 1 + x", "true"), vacuous, entry("false"), entry("a"))
    assert run("verify", name, "--certificates", "out")[0] == 2
    assert sorted(os.listdir("out")) == ["a.json", "none.json"]
    status, out, _ = run("replay", "out", "--json")
    assert (status, [(row["id"], row["verdict"]) for row in rows(out)]) == (0, [("a", "proved"), ("none", "vacuous")])
    assert run("verify", write(entry("a", "exp(x) > 1 + x")), "--certificates", "out")[0] == 0
    assert os.listdir("out") == ["none.json"]


def test_replay_shows_the_claim_or_the_reason(run):
    assert (
        run("check", "f(y) <= y**2/2", "-a", "y >= 0", "--let", "f(t) = t - log(1 + t)", "--certificates", ".")[0] == 0
    )
    status, out, _ = run("replay", "claim.json")
    claim = ["accepted: claim.json", "  proved: f(y) <= y**2/2", "  assuming y >= 0", "  let f(t) = t - log(1 + t)"]
    assert (status, out.splitlines()) == (0, claim)
    assert "g'(y) = y**2/(1 + y)" in run("replay", "claim.json", "--proof")[1]
    write(Path("claim.json").read_text().replace("<= y**2/2", "<= y**2/3"), name="changed.json")
    status, out, _ = run("replay", "changed.json", "claim.json", "absent.json", "--json")
    assert (status, [row["verdict"] for row in rows(out)]) == (1, ["error", "rejected", "proved"])
    assert rows(out)[1]["message"]
    assert "claim" not in rows(out)[1]


@pytest.mark.parametrize(
    ("text", "status"), [("", 2), ("{", 2), ("[" * 100_000, 2), ("[]", 1), ("{}", 1)], ids=range(5)
)
def test_replay_of_what_is_no_certificate(run, text, status):
    assert run("replay", write(text, name="c.json"))[0] == status


def test_replay_of_nothing_is_no_success(run):
    assert run("replay", ".")[0] == run("replay", "absent.json")[0] == 2


def test_replay_has_a_time_limit(run):
    run("check", "x**2 >= 0", "--certificates", ".")
    certificate = json.loads(Path("claim.json").read_text())
    certificate["claim"] |= {"statement": "f40(x) > 0", "define": tomllib.loads(ENDLESS)["define"]}
    status, out, _ = run("replay", write(json.dumps(certificate), name="c.json"), "--timeout", "0.2")
    assert (status, out) == (3, "not checked: c.json\n  stopped at the time limit of 0.2 s\n")


def test_verify_prints_proofs_on_request(run):
    name = write(entry("a", "exp(x) >= 1 + x", "true"))
    assert "g(0) = 0" not in run("verify", name)[1]
    assert "g(0) = 0" in run("verify", name, "--proof")[1]


def test_a_comparison_has_the_direction_that_it_was_written_in(run):
    words = ["check", "0 <= x and x**2 >= x", "-a", "x > 0"]
    assert "x**2 >= x fails" in run(*words)[1]
    [row] = rows(run(*words, "--json")[1])
    assert [row["comparison"][key] for key in ("left", "relation", "right")] == ["x**2", ">=", "x"]
    assert Fraction(row["comparison"]["left_value"]) < Fraction(row["comparison"]["right_value"])


def test_the_report_knows_what_was_left_out(run):
    write('title = "P"\n[[result]]\nid = "lemma"\ntitle = "L"', name="paper.toml")
    parts = [entry(name, "x**2 >= 0", "true") + 'states = "lemma"\n' for name in "ab"]
    name = write('paper = "paper.toml"\n', *parts)
    assert run("verify", name, write("[[", name="broken.toml"), "--only", "a", "--report", "out")[0] == 2
    page = Path("out/index.html").read_text(encoding="utf-8")
    assert "Only partly checked" in page
    assert "broken.toml" in page
    verify(name, only="a", report="out")
    assert "Only partly checked" in Path("out/index.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("stand_in")
def test_only_verify_tests_what_is_proved(run):
    assert rows(run("check", "x > 0", "--json")[1])[0]["witness"]["cross_check"] == "False"
    assert rows(run("verify", write(entry("a")), "--json")[1])[0]["witness"]["cross_check"] == "True"
