"""Runs many claims and experiments side by side."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from truncverify.cores import usable_cores
from truncverify.engine.options import Options
from truncverify.engine.pool import POLL_SECONDS, SHARED_POOL, Pool, StartError
from truncverify.errors import InternalError
from truncverify.reading.claim import Claim
from truncverify.result import Result
from truncverify.solvers.experiment import Experiment, ExperimentResult

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from truncverify.engine.remote import Remote

Outcome = Result | ExperimentResult | InternalError
_EXECUTOR_JOBS = 512


class Run:
    """The claims and experiments of one call. What has finished stays available, however the call ends."""

    def __init__(
        self,
        claims: Sequence[Claim],
        options: Options,
        pool: Pool = SHARED_POOL,
        certificates: Sequence[bytes] = (),
        experiments: Sequence[Experiment] = (),
        executor: Executor | None = None,
    ) -> None:
        """``certificates``, one for each claim, are for a pool that replays them."""
        self.claims, self.options, self._pool, self._certificates = claims, options, pool, certificates
        self.tasks: list[Claim | Experiment] = [*claims, *experiments]
        self._executor, elsewhere = executor, executor is not None or options.scheduler is not None
        self._remote: Remote | None = None
        room = options.jobs or (_EXECUTOR_JOBS if elsewhere else usable_cores())
        self.jobs = min(room, len(self.tasks))
        # One easy claim should not wait for libraries that it never uses, if its limit has room for those that it does.
        self._preload = not certificates and (len(claims) > 1 or options.timeout < Options.timeout)
        self.outcomes: dict[int, Outcome] = {}
        """By the index in ``tasks``."""
        self._points: dict[int, int] = {}
        self._worker_options = replace(options, threads=1 if elsewhere else room // max(1, self.jobs))

    def sampling(self) -> tuple[int, int]:
        """How many of their samples the claims under way have tested, and how many they are to test."""
        wanted = int(self.options.samples or 0)
        counts = [min(count, wanted) for count in self._points.copy().values()]
        return sum(counts), wanted * len(counts)

    def _note(self, index: int, best: Result) -> None:
        self._points[index] = best.evidence.points if best.evidence else 0

    @property
    def results(self) -> list[Result]:
        """In the order of the claims."""
        return [outcome for _, outcome in sorted(self.outcomes.items()) if isinstance(outcome, Result)]

    @property
    def experiment_results(self) -> list[ExperimentResult]:
        return [outcome for _, outcome in sorted(self.outcomes.items()) if isinstance(outcome, ExperimentResult)]

    @property
    def faults(self) -> list[InternalError]:
        return [outcome for _, outcome in sorted(self.outcomes.items()) if isinstance(outcome, InternalError)]

    def raise_faults(self) -> None:
        if faults := self.faults:
            if len(faults) > 1:
                faults[0].add_note(f"{len(faults)} claims in all ended in an internal error")
            raise faults[0]

    def execute(
        self, on_finished: Callable[[Outcome], None] = lambda _: None, on_waiting: Callable[[], None] = lambda: None
    ) -> None:
        """Run every task. The callbacks run in this thread: as each task finishes, and often in between."""
        # The longest first, or the run would end with one worker busy and the others idle.
        seconds = [task.seconds if isinstance(task, Experiment) else 0 for task in self.tasks]
        waiting, stop = deque(sorted(range(len(seconds)), key=lambda index: -seconds[index])), threading.Event()
        finished: SimpleQueue[Outcome | BaseException] = SimpleQueue()
        lanes = [
            threading.Thread(target=self._lane, args=(waiting, finished, stop), daemon=True) for _ in range(self.jobs)
        ]
        with ExitStack() as ending:
            executor = self._executor
            if self.options.scheduler is not None:
                from truncverify.engine.cluster import dask_executor

                executor = ending.enter_context(dask_executor(self.options.scheduler))
            ending.callback(_join, lanes)
            if executor is not None:
                from truncverify.engine.remote import Remote

                self._remote = Remote(executor, self._pool, self.jobs)
                ending.callback(self._remote.close)
                self._remote.greet(on_waiting)
            ending.callback(stop.set)
            for lane in lanes:
                lane.start()
            for _ in self.tasks:
                outcome = _take(finished, on_waiting)
                if isinstance(outcome, StartError) or not isinstance(outcome, Outcome):
                    raise outcome
                on_finished(outcome)

    def _lane(self, waiting: deque[int], finished: SimpleQueue[Outcome | BaseException], stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                index = waiting.popleft()
            except IndexError:
                return
            try:
                self.outcomes[index] = self._carry_out(index, stop)
            except StartError as error:
                return finished.put(error)
            except InternalError as fault:
                self.outcomes[index] = fault
            except BaseException as error:
                return finished.put(error)
            self._points.pop(index, None)
            finished.put(self.outcomes[index])

    def _carry_out(self, index: int, stop: threading.Event) -> Result | ExperimentResult:
        task = self.tasks[index]
        if self._remote and isinstance(task, Experiment):
            return self._remote.run_experiment(task, self._worker_options)
        if self._remote and isinstance(task, Claim):
            return self._remote.decide(task, self._worker_options, self._preload, partial(self._note, index))
        if isinstance(task, Experiment):
            return self._pool.run_experiment(task, self._worker_options, stop)
        return self._pool.decide(
            task,
            self._worker_options,
            stop,
            preload=self._preload,
            certificate=self._certificates[index] if self._certificates else None,
            on_progress=partial(self._note, index),
        )


def _join(lanes: Sequence[threading.Thread]) -> None:
    for lane in filter(threading.Thread.is_alive, lanes):
        lane.join()


def _take(finished: SimpleQueue[Outcome | BaseException], on_waiting: Callable[[], None]) -> Outcome | BaseException:
    # On Windows, Ctrl-C does not interrupt a wait that has no timeout.
    while True:
        with suppress(Empty):
            return finished.get(timeout=POLL_SECONDS)
        on_waiting()
