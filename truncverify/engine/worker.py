"""The worker process: it reads claims from standard input and answers on standard output, in pickles."""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import pkgutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from truncverify.engine.options import Options
from truncverify.errors import InputError
from truncverify.reading.claim import ClaimText
from truncverify.result import Result, Verdict
from truncverify.solvers.experiment import Experiment, ExperimentResult

GREETING = b"truncverify worker\n"
IDLE_SECONDS = 300
_ORPHAN_SECONDS = 5
_LONGEST_WATCHDOG_SECONDS = 1e6
_PR_SET_PDEATHSIG = 1
# The searches import these only when they need them.
_SLOW_IMPORTS = ("numpy.random", "scipy.special", "llvmlite.binding", "hypothesis.strategies")

Subject = ClaimText | bytes | Experiment
"""Bytes are a certificate's JSON text."""
Decide = Callable[[Any, Options, Callable[[Result], None]], Result]
Send = Callable[[str, Any], None]


def serve(decide_name: str) -> None:
    """Answer a claim with "refused", or with "started", any number of "progress" and one message that ends it."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # The searches make millions of small objects, and would spend a quarter of their time in the collector.
    gc.set_threshold(100_000, 50, 100)
    # Whatever a library prints must stay out of the answers.
    os.dup2(2, 1)
    jobs: SimpleQueue[tuple[Subject, Options, bool]] = SimpleQueue()
    _end_with_parent(requests, jobs)

    def send(kind: str, content: Any) -> None:
        answers.write(pickle.dumps((kind, content)))
        answers.flush()

    try:
        answers.write(GREETING)
        decide = pkgutil.resolve_name(decide_name)
        while True:
            _answer(decide, *jobs.get(timeout=IDLE_SECONDS), send)
    except (Empty, BrokenPipeError):
        pass
    except BaseException:
        send("fault", traceback.format_exc())
    finally:
        os._exit(0)


def _end_with_parent(requests: BinaryIO, jobs: SimpleQueue[tuple[Subject, Options, bool]]) -> None:
    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(requests))
        finally:
            os._exit(0)

    if sys.platform == "linux":
        import ctypes

        # The listener cannot run during a native call that holds the GIL. Elsewhere the watchdog covers that case.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=listen, daemon=True).start()


def _answer(decide: Decide, subject: Subject, options: Options, preload: bool, send: Send) -> None:
    try:
        if options.device != "cpu":
            from truncverify.evaluate.batch.devices import choose_device

            options = replace(options, device=choose_device(options.device))
    except InputError as error:
        return send("refused", error)
    for library in _SLOW_IMPORTS if preload else ():
        import_module(library)
    if isinstance(subject, Experiment):
        # Its imports do not count against its time. If they fail, they do so again below, as its own fault.
        with suppress(Exception):
            subject.load()
    send("started", (os.getpid(), options.device))
    with open(os.devnull, "wb") as nowhere:
        patience = min(options.timeout + _ORPHAN_SECONDS, _LONGEST_WATCHDOG_SECONDS)
        faulthandler.dump_traceback_later(patience, exit=True, file=nowhere)

        def progress(partial: Result) -> None:
            if options.samples:
                faulthandler.dump_traceback_later(patience, exit=True, file=nowhere)
            send("progress", partial)

        start = time.perf_counter()
        try:
            result = _work(decide, subject, options, progress)
        except InputError as error:
            if isinstance(subject, Experiment):
                # It takes no input from the user.
                return send("fault", traceback.format_exc())
            return send("unreadable", error)
        except MemoryError:
            return send("exhausted", None)
        except BaseException:
            return send("fault", traceback.format_exc())
        finally:
            faulthandler.cancel_dump_traceback_later()
    send("done", replace(result, seconds=time.perf_counter() - start))


def _work(
    decide: Decide, subject: Subject, options: Options, progress: Callable[[Result], None]
) -> Result | ExperimentResult:
    if isinstance(subject, Experiment):
        return subject.run(options.seed, full=options.full)
    if isinstance(subject, ClaimText):
        subject.problem  # noqa: B018 - reading can be slow too, so it happens here, under the limits
    result = decide(subject, options, progress)
    if result.verdict is Verdict.ERROR:
        raise InputError(result.message)
    if result.comparison:
        from truncverify.explanation.comparisons import as_written

        result = replace(result, comparison=as_written(result.claim.text, result.comparison)[0])
    return result
