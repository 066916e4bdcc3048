import os
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from truncverify.engine.options import Options
from truncverify.engine.pool import Pool, StartError
from truncverify.engine.run import Run
from truncverify.errors import InternalError
from truncverify.reading.claim import Claim, ClaimText

HERE = Path(__file__).parent
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    pool = Pool("stand_in:decide")
    yield pool
    pool.close()


def claim(behaviour, bound=0):
    return Claim(ClaimText(f"{behaviour} > {bound}"), f"{behaviour}-{bound}", place=f"claim '{behaviour}'")


def decide(pool, behaviour, **options):
    return pool.decide(claim(behaviour), Options(device="cpu", **options), threading.Event())


def pid_of(result):
    return int(result.witness["pid"])


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_warm_worker_is_reused_and_has_one_thread(pool):
    first, second = decide(pool, "x"), decide(pool, "y")
    assert pid_of(first) == pid_of(second) != os.getpid()
    assert (second.id, second.device, second.witness["threads"]) == ("y-0", "cpu", "1")


@pytest.mark.parametrize("behaviour", ["hang", "chatter", pytest.param("freeze", marks=posix_only)])
def test_the_time_limit_holds_and_keeps_the_evidence(pool, behaviour):
    pid = pid_of(decide(pool, "x"))
    result = decide(pool, behaviour, timeout=0.3)
    assert (result.verdict, result.message) == ("undecided", "stopped at the time limit of 0.3 s")
    assert result.evidence.points >= 7
    assert result.seconds > 0.3
    assert has_ended(pid)
    assert decide(pool, "x").verdict == "refuted"


def test_the_time_limit_holds_while_definitions_are_written_out(pool):
    define = {"f0(x)": "sin(x)"} | {f"f{n}(x)": f"f{n - 1}(2*x) + f{n - 1}(3*x + 1)" for n in range(1, 40)}
    result = pool.decide(Claim(ClaimText("f39(x) > 0", define=define)), Options(timeout=0.3), threading.Event())
    assert (result.verdict, result.evidence) == ("undecided", None)
    assert "time limit" in result.message


def test_start_up_is_not_charged_to_the_claim(pool, monkeypatch):
    monkeypatch.setenv("STAND_IN_IMPORT_SECONDS", "1.5")
    result = decide(pool, "x", timeout=0.7)
    assert result.verdict == "refuted"
    assert result.seconds < 0.7


@pytest.mark.parametrize(("count", "timeout", "preloaded"), [(1, 10, "False"), (1, 2, "True"), (2, 10, "True")])
def test_libraries_are_imported_beforehand_unless_one_claim_has_time_to_spare(pool, count, timeout, preloaded):
    run = Run([claim("x")] * count, Options(jobs=1, timeout=timeout), pool)
    run.execute()
    assert run.results[0].witness["preloaded"] == run.results[0].witness["probed"] == preloaded


def test_a_crash_costs_one_claim(pool):
    run = Run([claim("x"), claim("crash"), claim("y")], Options(jobs=1), pool)
    run.execute()
    assert [result.verdict for result in run.results] == ["refuted", "undecided", "refuted"]
    assert "crashed" in run.results[1].message


def test_the_memory_limit_costs_one_claim(pool):
    result = decide(pool, "hoard", memory=0.3, timeout=30)
    assert (result.verdict, result.message) == ("undecided", "stopped at the memory limit of 0.3 GB")
    assert decide(pool, "x", memory=0.3).verdict == "refuted"


def test_a_worker_that_has_grown_is_replaced_between_claims(pool):
    assert pid_of(decide(pool, "cache", memory=0.3)) != pid_of(decide(pool, "x"))


def test_growth_over_many_quick_claims_is_charged_to_none(pool):
    results = [decide(pool, "creep", memory=0.2) for _ in range(60)]
    assert {result.verdict for result in results} == {"refuted"}
    assert 3 <= len(set(map(pid_of, results))) <= 8


@pytest.mark.parametrize(("behaviour", "cause"), [("fail", "ZeroDivisionError: planted"), ("leave", "SystemExit")])
def test_an_exception_is_an_internal_error_and_never_a_verdict(pool, behaviour, cause):
    run = Run([claim(behaviour), claim("x")], Options(jobs=1), pool)
    run.execute()
    assert [result.id for result in run.results] == ["x-0"]
    [fault] = run.faults
    assert isinstance(fault, InternalError)
    assert cause in str(fault)
    assert f"claim '{behaviour}'" in str(fault)


def test_a_worker_that_cannot_start_ends_the_run():
    with pytest.raises(StartError, match="No module named 'absent'"):
        Run([claim("x")] * 50, Options(), Pool("absent:decide")).execute()


@posix_only
@pytest.mark.parametrize("mishaps", [["SIGKILL.1", "SIGKILL.2"], ["SIGSTOP"]], ids=["crash", "hang"])
def test_a_worker_that_is_lost_as_it_starts_costs_nothing(pool, monkeypatch, tmp_path, mishaps):
    monkeypatch.setattr("truncverify.engine.pool._STALLED_SECONDS", 2)
    monkeypatch.setenv("STAND_IN_MISHAPS", str(tmp_path))
    for name in mishaps:
        (tmp_path / name).touch()
    assert decide(pool, "x").verdict == "refuted"
    assert not list(tmp_path.iterdir())


@posix_only
def test_workers_that_keep_dying_as_they_start_end_the_run(pool, monkeypatch, tmp_path):
    monkeypatch.setenv("STAND_IN_MISHAPS", str(tmp_path))
    for number in range(9):
        (tmp_path / f"SIGKILL.{number}").touch()
    with pytest.raises(StartError, match="signal 9"):
        decide(pool, "x")


def test_a_worker_that_died_while_idle_costs_nothing(pool):
    psutil.Process(pid_of(decide(pool, "x"))).kill()
    assert decide(pool, "x").verdict == "refuted"


def test_what_a_library_prints_stays_off_standard_output(pool, capfd):
    assert decide(pool, "noise").verdict == "refuted"
    output = capfd.readouterr()
    assert output.out == ""
    assert "noise from C" in output.err


def test_results_come_in_order_from_as_many_workers_as_asked(pool):
    claims = [claim("nap", bound) if bound % 5 == 0 else claim("x", bound) for bound in range(30)]
    run = Run(claims, Options(jobs=2), pool)
    run.execute()
    assert [result.witness["statement"] for result in run.results] == [each.text.statement for each in claims]
    assert len(set(map(pid_of, run.results))) == 2


def test_a_claim_costs_the_parent_little(pool):
    run = Run([claim("x", bound) for bound in range(3000)], Options(jobs=2), pool)
    start = time.process_time()
    run.execute()
    assert len(run.results) == 3000
    assert time.process_time() - start < 6


def test_threads_get_their_own_answers_and_workers_outlive_them(pool):
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(lambda n: decide(pool, f"x{n}"), range(30)))
    assert [result.witness["statement"] for result in results] == [f"x{n} > 0" for n in range(30)]
    assert pid_of(decide(pool, "x")) in map(pid_of, results)


def test_an_interruption_keeps_finished_results_and_ends_busy_workers(pool):
    def interrupt(_):
        raise KeyboardInterrupt

    run = Run([claim("x"), claim("hang"), claim("y")], Options(jobs=1, timeout=600), pool)
    with pytest.raises(KeyboardInterrupt):
        run.execute(interrupt)
    assert [result.id for result in run.results] == ["x-0"]
    pool.close()
    assert has_ended(pid_of(run.results[0]))


def script(folder, body):
    """A script with no ``__main__`` guard."""
    preamble = f"""
        import os, sys, threading
        sys.path.append({str(HERE)!r})
        from truncverify.engine.options import Options
        from truncverify.engine.pool import Pool
        from truncverify.reading.claim import Claim, ClaimText
        pool = Pool("stand_in:decide")
        def pid(name):
            return pool.decide(Claim(ClaimText(name + " > 0")), Options(timeout=600), threading.Event()).witness["pid"]
    """
    path = folder / "script.py"
    path.write_text(textwrap.dedent(preamble) + textwrap.dedent(body))
    return [sys.executable, str(path)]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere such a worker ends at its time limit")
def test_a_worker_in_a_native_call_ends_with_its_killed_parent(tmp_path):
    marker = tmp_path / "pid"
    environment = os.environ | {"STAND_IN_PID_FILE": str(marker)}
    with subprocess.Popen(script(tmp_path, "pid('hang')"), env=environment) as parent:
        wait_until(lambda: marker.exists() and marker.read_text())
        parent.kill()
    assert wait_until(lambda: has_ended(int(marker.read_text())))


@pytest.mark.parametrize("ending", ["", "os._exit(0)"])
def test_an_idle_worker_ends_with_its_parent(tmp_path, ending):
    output = subprocess.check_output(script(tmp_path, f"print(pid('x'), flush=True)\n{ending}"), timeout=60)
    assert wait_until(lambda: has_ended(int(output)))


@posix_only
def test_a_forked_child_gets_its_own_worker_and_leaves_its_parents_alone(tmp_path):
    body = """
        print(pid("x"), flush=True)
        if os.fork() == 0:
            print(pid("x"), flush=True)
            sys.exit()
        os.wait()
        print(pid("x"))
    """
    before, child, after = subprocess.check_output(script(tmp_path, body), timeout=60).split()
    assert before == after != child


def test_a_checked_proof_outlasts_the_time_limit(pool):
    result = decide(pool, "linger", timeout=0.3)
    assert (result.verdict, result.certificate) == ("proved", {"checked": True})
    assert "time limit" in result.message


def test_a_claim_both_proved_and_refuted_is_an_internal_error(pool):
    with pytest.raises(InternalError, match="Contradiction: planted"):
        decide(pool, "contradict")
