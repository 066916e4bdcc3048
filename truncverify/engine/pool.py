"""Runs one claim or experiment at a time in a warm worker, and holds it to its time and memory limits."""

from __future__ import annotations

import atexit
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from queue import Empty
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast
from weakref import WeakSet

from truncverify.engine.options import Options
from truncverify.engine.process import DECIDE, WorkerProcess, new_worker
from truncverify.errors import InputError, InternalError
from truncverify.reading.claim import Claim
from truncverify.result import Result, Verdict
from truncverify.solvers.experiment import Experiment, ExperimentResult

if TYPE_CHECKING:
    from truncverify.engine.worker import Subject

GRACE_SECONDS = 0.25
"""Time past the limit for a search that stops by itself to hand in its result."""
POLL_SECONDS = 0.05
FULL_SIZE_TIME = 30
"""The multiple of the time limit that an experiment gets at full size."""
_START_UP_SECONDS = 300
_STALLED_SECONDS = 15
"""A worker that uses no CPU time for this long, before it has begun its claim, is taken to hang."""
_START_ATTEMPTS = 3
_RETIRE_AT_SHARE_OF_ROOM = 1 / 3

Answer = TypeVar("Answer", Result, ExperimentResult)


class Stopped(Exception):
    """The caller no longer wants the result."""


class StartError(InternalError):
    """No claim can run, because a worker cannot start."""


class _Lost(StartError):
    """A worker died or hung before it began the claim. Another may do better."""


class Pool:
    """Any number of threads may share a pool. Each gets a worker to itself."""

    def __init__(self, decide_name: str = DECIDE) -> None:
        self._decide_name = decide_name
        self._idle: list[WorkerProcess] = []
        self._workers: WeakSet[WorkerProcess] = WeakSet()
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._disown)

    def __reduce__(self) -> tuple[Callable[[str], Pool], tuple[str]]:
        """In another process it stands for that process's pool of the same kind."""
        return _pool_for, (self._decide_name,)

    def decide(
        self,
        claim: Claim,
        options: Options,
        stop: threading.Event,
        *,
        preload: bool = False,
        certificate: bytes | None = None,
        on_progress: Callable[[Result], None] = lambda _: None,
    ) -> Result:
        """Raises InputError if the device is not there, and InternalError if the engine fails.

        With ``preload``, the libraries that the claim might need are imported before its clock starts. With a
        ``certificate``, the worker gets that instead of the claim's text, and the result has the text that it found.
        """
        if claim.error is not None:
            return Result(claim, Verdict.ERROR, message=str(claim.error))
        attempt = _Attempt(certificate or claim.text, Result(claim, Verdict.UNDECIDED), claim.place, options, stop)
        result = self._carry_out(attempt, preload, on_progress)
        claim = replace(result.claim, id=claim.id) if certificate else claim
        return replace(result, claim=claim, device=result.device or ("gpu" if options.device == "gpu" else "cpu"))

    def run_experiment(self, experiment: Experiment, options: Options, stop: threading.Event) -> ExperimentResult:
        """On the CPU, so that a seed means the same everywhere. Raises InternalError if the experiment's code fails."""
        options = replace(options, timeout=options.timeout * (FULL_SIZE_TIME if options.full else 1), device="cpu")
        attempt = _Attempt(experiment, ExperimentResult(experiment), f"experiment '{experiment.id}'", options, stop)
        return self._carry_out(attempt, False, lambda _: None)

    def close(self) -> None:
        """End the idle workers. The pool starts new ones if it is used again."""
        while worker := self._take_idle():
            worker.kill()

    def _take_idle(self) -> WorkerProcess | None:
        with suppress(IndexError):
            return self._idle.pop()
        return None

    def _disown(self) -> None:
        for worker in self._workers:
            worker.disown()
        self._idle, self._workers = [], WeakSet()

    def _carry_out(self, attempt: _Attempt[Answer], preload: bool, on_progress: Callable[[Result], None]) -> Answer:
        while worker := self._take_idle():
            # It may have ended while it waited, which is no fault of this claim.
            with suppress(StartError):
                return self._conclude(attempt, worker, preload, on_progress)
        for _ in range(_START_ATTEMPTS - 1):
            with suppress(_Lost):
                return self._conclude(attempt, self._new_worker(), preload, on_progress)
        return self._conclude(attempt, self._new_worker(), preload, on_progress)

    def _new_worker(self) -> WorkerProcess:
        worker = new_worker(self._decide_name)
        self._workers.add(worker)
        return worker

    def _conclude(
        self, attempt: _Attempt[Answer], worker: WorkerProcess, preload: bool, on_progress: Callable[[Result], None]
    ) -> Answer:
        try:
            return attempt.run(worker, preload, on_progress)
        finally:
            if attempt.reusable:
                self._idle.append(worker)
            else:
                worker.kill()


class _Attempt(Generic[Answer]):
    """One claim or experiment in a worker. ``blank`` is its result if the worker hands in nothing."""

    def __init__(self, subject: Subject, blank: Answer, place: str, options: Options, stop: threading.Event) -> None:
        self.subject, self.place, self.options, self.stop = subject, place, options, stop
        self.blank: Answer = blank
        self.reusable = False

    def run(self, worker: WorkerProcess, preload: bool, on_progress: Callable[[Result], None]) -> Answer:
        self.worker = worker
        worker.send((self.subject, self.options, preload))
        pid = self._await_start()
        start = time.perf_counter()
        worker.fresh_gigabytes = worker.fresh_gigabytes or _gigabytes(pid)
        result = self._await_result(pid, start + self.options.timeout, on_progress)
        return replace(result, seconds=result.seconds or time.perf_counter() - start)

    def _next_message(self) -> tuple[str, Any]:
        if self.stop.is_set():
            raise Stopped
        try:
            return self.worker.messages.get(timeout=POLL_SECONDS)
        except Empty:
            return "silence", None

    def _await_start(self) -> int:
        start = busy_at = time.perf_counter()
        used = 0.0
        while (now := time.perf_counter()) < start + _START_UP_SECONDS:
            match self._next_message():
                case "started", int(pid):
                    return pid
                case "refused", InputError() as error:
                    self.reusable = True
                    raise error
                case "ended" | "fault" as kind, reason:
                    raise (_Lost if kind == "ended" else StartError)(f"a worker process could not start: {reason}")
            if (using := _cpu_seconds(self.worker.pid)) > used:
                used, busy_at = using, now
            elif now > busy_at + _STALLED_SECONDS:
                raise _Lost("a worker process hung as it started")
        raise StartError(f"a worker process did not start within {_START_UP_SECONDS} s")

    def _await_result(self, pid: int, deadline: float, on_progress: Callable[[Result], None]) -> Answer:
        best = self.blank
        measured_at = time.perf_counter()
        while True:
            kind, content = self._next_message()
            now = time.perf_counter()
            if kind in ("done", "unreadable"):
                # What a worker has cached must not count against a later claim.
                fresh = self.worker.fresh_gigabytes
                self.reusable = _gigabytes(pid) - fresh < _RETIRE_AT_SHARE_OF_ROOM * (self.options.memory - fresh)
                if kind == "unreadable" and isinstance(best, Result):
                    content = Result(best.claim, Verdict.ERROR, message=str(content.within(self.place)))
                return cast(Answer, content)
            if kind == "fault":
                raise InternalError(content, self.place)
            if kind == "progress" and isinstance(best, Result):
                # A certificate has been checked already, and stands even if the tests after it are cut short.
                verdict = Verdict.UNDECIDED if content.certificate is None else content.verdict
                best = replace(content, verdict=verdict, seconds=0.0)
                on_progress(best)
                if self.options.samples:
                    # Samples take as long as they take, so the limit is on each step.
                    deadline = now + self.options.timeout
            if now > deadline + GRACE_SECONDS:
                return replace(best, message=f"stopped at the time limit of {self.options.timeout:g} s")
            if kind == "ended":
                return replace(best, message=f"the worker process crashed ({content})")
            if kind == "exhausted":
                return replace(best, message="stopped because the machine ran out of memory")
            if now - measured_at >= POLL_SECONDS:
                measured_at = now
                if _gigabytes(pid) > self.options.memory:
                    return replace(best, message=f"stopped at the memory limit of {self.options.memory:g} GB")


def _gigabytes(pid: int) -> float:
    """Watched from outside, because a cap on address space would break CUDA, which reserves terabytes."""
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss / 1e9
    return 0.0


def _cpu_seconds(pid: int | None) -> float:
    import psutil

    with suppress(psutil.Error):
        return sum(psutil.Process(pid).cpu_times())
    return 0.0


@cache
def _pool_for(decide_name: str) -> Pool:
    return Pool(decide_name)


SHARED_POOL = _pool_for(DECIDE)
