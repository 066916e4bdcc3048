"""Sends work to an executor. There each task runs in a pool's worker, so it has the limits that it has here."""

from __future__ import annotations

import os
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, wait
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from truncverify import __version__
from truncverify.engine.options import Options
from truncverify.engine.pieces import LEAST_PIECE, Sampling
from truncverify.engine.pool import Pool, Stopped
from truncverify.errors import InputError, InternalError
from truncverify.reading.claim import Claim
from truncverify.result import Result, Verdict
from truncverify.solvers.experiment import Experiment, ExperimentResult
from truncverify.solvers.repetitions import Stage, StageResult

Answer = TypeVar("Answer", Result, ExperimentResult)
Work = Callable[[threading.Event], Answer]

_MOST_PIECES_AT_ONCE, _FEWEST_PIECES_AT_ONCE = 1024, 4
_POLL_SECONDS = 1


class _Stop(threading.Event):
    """It reaches the tasks that run in this process. Elsewhere a task that has begun ends at its limit."""

    def __reduce__(self) -> tuple[type[_Stop], tuple[()]]:
        return _Stop, ()


def _carry_out(work: Work[Any] | None, stop: _Stop, version: str, key: str) -> object:
    """What the executor runs. The unique ``key`` keeps one that merges equal tasks, as Dask does, from doing so."""
    if version != __version__:
        raise InputError(f"a worker has truncverify {__version__}, and this is {version}", place="executor")
    try:
        return work and work(stop)
    except (InputError, InternalError, Stopped):
        raise
    except Exception:
        raise InternalError(traceback.format_exc()) from None


class Remote:
    """Stands in for a pool, for one run of about ``lanes`` tasks at a time."""

    def __init__(self, executor: Executor, pool: Pool, lanes: int) -> None:
        self._executor, self._pool, self._stop = executor, pool, _Stop()
        self._closed: Future[Any] = Future()
        self._window = max(_FEWEST_PIECES_AT_ONCE, _MOST_PIECES_AT_ONCE // max(1, lanes))

    def greet(self, on_waiting: Callable[[], None]) -> None:
        """Raises InputError if the executor can run nothing, which would otherwise leave every claim undecided."""
        future = self._submit(None)
        try:
            while not future.done():
                wait([future], _POLL_SECONDS)
                on_waiting()
        finally:
            future.cancel()
        try:
            future.result()
        except InputError:
            raise
        except Exception as error:
            cause = f"it cannot run a task ({_describe(error)}); it must be running, with truncverify on every machine"
            raise InputError(cause, place="executor") from error

    def close(self) -> None:
        """Whoever waits for a result gets Stopped, and withdraws their tasks."""
        self._stop.set()
        self._closed.set_result(None)

    def decide(self, claim: Claim, options: Options, preload: bool, on_progress: Callable[[Result], None]) -> Result:
        def decided(claims: Iterable[Claim], options: Options) -> Generator[Result, None, None]:
            works = (partial(self._pool.decide, each, options, preload=preload) for each in claims)
            return self._in_order(works, Result(claim, Verdict.UNDECIDED))

        if claim.error is not None:
            return self._pool.decide(claim, options, self._stop)
        if (options.samples or 0) <= LEAST_PIECE:
            [result] = decided([claim], options)
            return result
        [result] = decided([claim], replace(options, samples=None, cross_check=True))
        sampling = Sampling(result, int(options.samples or 0))
        while pieces := sampling.next_pieces():
            with closing(decided(pieces, options)) as results:
                for found in results:
                    sampling.add(found)
                    if sampling.ended:
                        break
                    on_progress(sampling.result)
        return sampling.result

    def run_experiment(self, experiment: Experiment, options: Options) -> ExperimentResult:
        def run(stages: Iterable[Stage]) -> Generator[ExperimentResult, None, None]:
            works = (partial(self._pool.run_experiment, stage, options) for stage in stages)
            return self._in_order(works, ExperimentResult(experiment))

        stage, seconds = Stage(**vars(experiment)), 0.0
        while True:
            [result] = run([stage])
            seconds += result.seconds
            if not isinstance(result, StageResult):
                return replace(result, experiment=experiment, seconds=seconds)
            values = []
            with closing(run(replace(stage, case=case) for case in range(result.cases))) as results:
                for each in results:
                    seconds += each.seconds
                    if not isinstance(each, StageResult):
                        return ExperimentResult(experiment, message=each.message, seconds=seconds)
                    values.append(each.value)
            stage = replace(stage, known=(*stage.known, tuple(values)))

    def _in_order(self, works: Iterable[Work[Answer]], blank: Answer) -> Generator[Answer, None, None]:
        """Several run at a time. One that the executor loses gives ``blank``, with the reason."""
        submitted = map(self._submit, works)
        futures: deque[Future[Any]] = deque()
        try:
            while True:
                futures += islice(submitted, self._window - len(futures))
                if not futures:
                    return
                yield self._answer(futures[0], blank)
                futures.popleft()
        finally:
            for future in futures:
                future.cancel()

    def _submit(self, work: Work[Any] | None) -> Future[Any]:
        if self._stop.is_set():
            raise Stopped
        try:
            return self._executor.submit(partial(_carry_out, work, self._stop, __version__), os.urandom(16).hex())
        except Exception as error:
            refused: Future[Any] = Future()
            refused.set_exception(error)
            return refused

    def _answer(self, future: Future[Answer], blank: Answer) -> Answer:
        # An executor may cancel a future without waking those who wait for it.
        while not future.done() and not self._closed.done():
            wait([future, self._closed], _POLL_SECONDS, "FIRST_COMPLETED")
        if self._closed.done():
            raise Stopped
        try:
            return future.result()
        except (InputError, InternalError):
            raise
        except Exception as error:
            return replace(blank, message=f"the executor lost the task ({_describe(error)})")


def _describe(error: Exception) -> str:
    return ": ".join([type(error).__name__, *str(error).splitlines()[:1]])
