"""Runs on executors. Each is made here, and the Dask cluster listens on loopback only."""

import json
import multiprocessing
import socket
import threading
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

import truncverify as tv
from truncverify import cli
from truncverify.engine import pieces, remote
from truncverify.engine.options import Options
from truncverify.engine.piece_search import search_piece
from truncverify.engine.pieces import Piece, Sampling
from truncverify.engine.pool import Pool
from truncverify.engine.run import Run
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import Evidence, Result, Verdict
from truncverify.search.refutation.quota import GRAIN
from truncverify.solvers.experiment import Experiment

HERE = Path(__file__).parent
CLAIMS = """claim = [
    { id = "true", statement = "exp(x) >= 1 + x" },
    { id = "false", statement = "log(1 + x) >= x - x**2", assume = ["x >= -0.7"] },
    { id = "undefined", statement = "x/x > 0" },
    { id = "vacuous", statement = "x > 0", assume = ["x < x"] },
    { id = "unreadable", statement = "x >" },
    { id = "misspelt", statment = "x > 0" },
]"""
NARROW = {"statement": "abs(x*exp(x) - 1.3) + abs(y*exp(y) - 0.4) > 4e-4", "assume": ("0 < x < 1", "0 < y < 1")}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS)
    return tmp_path / "claims.toml"


@pytest.fixture(scope="module")
def pool():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(HERE)
        pool = Pool("stand_in:decide")
        yield pool
        pool.close()


class Recording(ThreadPoolExecutor):
    tasks = 0

    def submit(self, *arguments):
        self.tasks += 1
        return super().submit(*arguments)


@pytest.fixture
def threads():
    with Recording(1) as executor:
        yield executor


@pytest.fixture(scope="module")
def cluster(pool, tmp_path_factory):
    """Its workers inherit the path that ``pool`` sets."""
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    # The scheduler serves HTTP even without a dashboard, by default on a fixed port.
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs=quiet,
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as cluster:
        yield cluster


def timeless(results):
    return [replace(result, seconds=0, claim=result.id) for result in results]


def behaving(*behaviours):
    return [Claim(ClaimText(f"{name} > {number}"), f"{name}-{number}") for number, name in enumerate(behaviours)]


def executed(*arguments, **more):
    run = Run(*arguments, **more)
    run.execute()
    run.raise_faults()
    return run


def experiment(name):
    return Experiment(name, name, "lemma", "ours", "", "", f"stand_in_experiments:{name}")


def test_threads_and_processes_give_the_local_results(path, threads):
    options = {"cache": False, "timeout": 60}
    local = timeless(tv.verify(path, jobs=1, **options))
    assert [result.verdict for result in local] == ["proved", "refuted", "undefined", "vacuous", "error", "error"]
    assert timeless(tv.verify(path, executor=threads, **options)) == local
    assert threads.tasks == 1 + 5
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert timeless(tv.verify(path, executor=processes, **options)) == local


def test_what_is_no_working_executor_is_refused(path, threads):
    with pytest.raises(tv.InputError, match="get_executor"):
        tv.verify(path, executor="tcp://127.0.0.1:1")
    threads.shutdown()
    with pytest.raises(tv.InputError, match="after shutdown"):
        tv.verify(path, executor=threads)


def test_another_version_is_refused():
    with pytest.raises(tv.InputError, match=r"and this is 0\.0\.1"):
        remote._carry_out(None, threading.Event(), "0.0.1", "")


@pytest.mark.parametrize("mishap", [Future.cancel, lambda future: future.set_exception(OSError("planted"))])
def test_a_lost_task_costs_one_claim(pool, mishap):
    class Losing(Recording):
        def submit(self, *arguments):
            if self.tasks != 2:
                return super().submit(*arguments)
            self.tasks += 1
            mishap(future := Future())
            return future

    with Losing(1) as executor:
        results = executed(behaving("x", "x", "x"), Options(jobs=1), pool, executor=executor).results
    assert [result.verdict for result in results] == ["refuted", "undecided", "refuted"]
    assert "the executor lost the task" in results[1].message


def test_a_fault_stays_a_fault(pool, threads):
    with pytest.raises(tv.InternalError, match="ZeroDivisionError: planted"):
        executed(behaving("fail"), Options(), pool, executor=threads)


def test_ctrl_c_frees_the_executor(pool, threads):
    def interrupt(_):
        raise KeyboardInterrupt

    run = Run(behaving("x", "hang", "hang", "hang"), Options(timeout=600, jobs=1), pool, executor=threads)
    with pytest.raises(KeyboardInterrupt):
        run.execute(interrupt)
    assert [result.id for result in run.results] == ["x-0"]
    assert threads.submit(int).result(timeout=60) == 0


def test_repetitions_are_tasks_and_give_the_local_result(pool, threads):
    [spread] = executed(
        [], Options(seed=3), pool, experiments=[experiment("in_rounds")], executor=threads
    ).outcomes.values()
    local = experiment("in_rounds").run(3)
    assert (spread.parts, spread.experiment) == (local.parts, local.experiment)
    assert local.parts != experiment("in_rounds").run(4).parts
    # The greeting, a task to reach each of three calls and the end, and six runs.
    assert threads.tasks == 1 + 4 + 6


def test_a_repetition_has_the_time_limit(pool, threads):
    run = executed([], Options(timeout=1), pool, experiments=[experiment("one_run_hangs")], executor=threads)
    [result] = run.experiment_results
    assert (result.outcome, result.message) == ("inconclusive", "stopped at the time limit of 1 s")


def piece_result(numbers, **claim):
    return search_piece(Piece(**claim, numbers=numbers), Options(device="cpu"), lambda _: None)


def test_pieces_count_each_point_once():
    claim = {"statement": "x < x + 1", "assume": ("sin(1000*x) > 0",)}
    whole, *parts = (
        piece_result(range(first * GRAIN, last * GRAIN), **claim).evidence.points
        for first, last in [(0, 5), (0, 2), (2, 5)]
    )
    assert 0 < whole == sum(parts) < 5 * GRAIN


def test_a_piece_finds_what_a_million_points_miss():
    assert piece_result(range(0, 4 * GRAIN), **NARROW).verdict == "undecided"
    found = piece_result(range(4 * GRAIN, 4096 * GRAIN), **NARROW)
    assert (found.verdict, set(found.witness)) == ("refuted", {"x", "y"})


def sampled(verdict, points, answer):
    sampling, ranges = Sampling(Result(Claim(ClaimText("x > 0")), verdict), points), []
    while claims := sampling.next_pieces():
        for claim in claims:
            if not sampling.ended:
                ranges.append(claim.text.numbers)
                sampling.add(replace(Result(claim, Verdict.UNDECIDED), **answer(claim.text.numbers)))
    return sampling.result, ranges


@pytest.mark.parametrize(("points", "rate"), [(10**8, 1), (10**11, 1), (10**9, 0.4), (10**9, 0.1), (10**8, 0)])
def test_pieces_tile_the_numbers_until_there_are_enough(points, rate):
    def answer(numbers):
        return {"evidence": Evidence(int(rate * len(numbers)), smallest_margin="1e-400" if numbers.start else "1e-9")}

    result, ranges = sampled(Verdict.PROVED, points, answer)
    assert ranges[0].start == 0
    assert all(one.stop == other.start and len(one) % GRAIN == 0 for one, other in pairwise(ranges))
    assert result.evidence.points == pytest.approx(points * min(1, 4 * rate), rel=0.01)
    assert (result.evidence.points < points) == ("few drawn points" in result.message) == (rate < 0.25)
    assert (result.verdict, result.evidence.smallest_margin) == ("proved", "1e-400")


def test_a_piece_may_refute_but_never_overrule_a_proof():
    def answer(_):
        return {"verdict": Verdict.REFUTED, "witness": {"x": "0"}}

    result, ranges = sampled(Verdict.UNDECIDED, 10**9, answer)
    assert (result.verdict, result.witness, result.claim.text, len(ranges)) == (
        "refuted",
        {"x": "0"},
        ClaimText("x > 0"),
        1,
    )
    with pytest.raises(tv.InternalError, match="proved, yet it is refuted at x = 0"):
        sampled(Verdict.PROVED, 10**9, answer)


def test_a_piece_that_is_cut_short_is_not_counted():
    result, _ = sampled(Verdict.PROVED, 10**9, lambda _: {"message": "the worker process crashed"})
    assert (result.verdict, result.message) == ("proved", "only 0 of 1,000,000,000 samples: the worker process crashed")


def test_dask_gives_the_local_rows(cluster, path, capsys):
    def rows(*words):
        assert cli.main(["verify", str(path), "--json", "--no-cache", "--timeout=60", *words]) == 1
        return [json.loads(line) | {"seconds": 0} for line in capsys.readouterr().out.splitlines()]

    assert rows("--scheduler", cluster.scheduler_address) == rows("--jobs=1")


def test_dask_runs_pieces_and_repetitions(cluster, monkeypatch):
    monkeypatch.setattr(pieces, "LEAST_PIECE", 4 * GRAIN)
    monkeypatch.setattr(remote, "LEAST_PIECE", 4 * GRAIN)
    options = Options(samples=12 * GRAIN, timeout=60, scheduler=cluster.scheduler_address)
    claims = [Claim(ClaimText(text)) for text in ("exp(x) >= 1 + x", "1 < 2", "x > 0")]
    run = executed(claims, options, experiments=[experiment("in_rounds")])
    assert [(each.verdict, each.message) for each in run.results] == [("proved", ""), ("proved", ""), ("refuted", "")]
    assert 12 * GRAIN <= run.results[0].evidence.points <= 13 * GRAIN
    assert run.experiment_results[0].parts == experiment("in_rounds").run().parts


def test_the_limits_hold_on_dask(cluster, pool):
    with cluster.get_client() as client:
        executor = client.get_executor()
        [hung] = executed(behaving("hang"), Options(timeout=0.3), pool, executor=executor).results
        run = executed(behaving("hoard", "crash", "x"), Options(memory=0.3, timeout=60), pool, executor=executor)
    assert hung.message == "stopped at the time limit of 0.3 s"
    assert [result.message[:26] for result in run.results] == [
        "stopped at the memory limi",
        "the worker process crashed",
        "",
    ]


def test_a_dask_worker_killed_in_mid_run_costs_nothing(cluster, pool, tmp_path):
    marker = tmp_path / "pid"
    claims = [Claim(ClaimText(f"wait_once > 0 # {marker}")), *behaving(*"xyzw")]
    killed = []

    def kill():
        if not killed and marker.exists() and marker.read_text():
            killed.append(psutil.Process(int(marker.read_text())))
            assert killed[0].ppid() in [nanny.pid for nanny in cluster.workers.values()]
            killed[0].parent().kill()

    run = Run(claims, Options(timeout=600, scheduler=cluster.scheduler_address), pool)
    run.execute(on_waiting=kill)
    assert [result.witness["statement"] for result in run.results] == [claim.text.statement for claim in claims]
    assert int(run.results[0].witness["pid"]) != killed[0].pid


@pytest.mark.parametrize(("address", "cause"), [("tcp://127.0.0.1:{}", "cannot connect"), (" ", "must be an address")])
def test_a_scheduler_that_is_not_there_is_bad_input(address, cause, monkeypatch, capsys):
    pytest.importorskip("distributed", reason="needs the dask extra")
    monkeypatch.setattr("truncverify.engine.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert cli.main(["check", "x > 0", "--scheduler", address.format(deaf.getsockname()[1])]) == 2
    assert cause in capsys.readouterr().err
