"""The worker process: it reads claims from standard input and answers on standard output, in pickles."""

from __future__ import annotations

import faulthandler
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from truncverify.engine.options import Options
from truncverify.engine.process import GREETING
from truncverify.errors import InputError
from truncverify.reading.claim import ClaimText
from truncverify.result import Result, Verdict
from truncverify.solvers.experiment import Experiment, ExperimentResult

IDLE_SECONDS = 300
_ORPHAN_SECONDS = 5
_LONGEST_WATCHDOG_SECONDS = 1e6
_PR_SET_PDEATHSIG = 1
_DEVICES = "truncverify.evaluate.batch.devices"
# The searches import these only when they need them.
_SLOW_IMPORTS = ("numpy.random", "scipy.special", "llvmlite.binding", "hypothesis.strategies")

Subject = ClaimText | bytes | Experiment
"""Bytes are a certificate's JSON text."""
Decide = Callable[[Any, Options, Callable[[Result], None]], Result]
Send = Callable[[str, Any], None]


def serve(decide_name: str) -> None:
    """Answer a claim with "refused", or with "started", any number of "progress" and one message that ends it."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must stay out of the answers.
    os.dup2(2, 1)
    jobs: SimpleQueue[tuple[Subject, Options, bool]] = SimpleQueue()
    _end_with_parent(requests, jobs)

    def send(kind: str, content: Any) -> None:
        answers.write(_pickled((kind, content)))
        answers.flush()

    try:
        answers.write(GREETING)
        module, name = decide_name.split(":")
        decide = getattr(import_module(module), name)
        while True:
            _answer(decide, *jobs.get(timeout=IDLE_SECONDS), send)
    except (Empty, BrokenPipeError):
        pass
    except BaseException:
        send("fault", _traceback())
    finally:
        os._exit(0)


def _pickled(message: object) -> bytes:
    """Pickling takes more of the stack for each level of a certificate than reading and checking it did."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(4 * limit)
    try:
        return pickle.dumps(message)
    finally:
        sys.setrecursionlimit(limit)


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
        # Otherwise "auto" is left for the first batch to settle, and an easy claim has none.
        if preload or options.device == "gpu":
            options = replace(options, device=_chosen(options.device))
    except InputError as error:
        return send("refused", error)
    for library in _SLOW_IMPORTS if preload else ():
        import_module(library)
    if isinstance(subject, Experiment):
        # Its imports do not count against its time. If they fail, they do so again below, as its own fault.
        with suppress(Exception):
            subject.load()
    send("started", os.getpid())
    with open(os.devnull, "wb") as nowhere:
        patience = min(options.timeout + _ORPHAN_SECONDS, _LONGEST_WATCHDOG_SECONDS)
        faulthandler.dump_traceback_later(patience, exit=True, file=nowhere)

        def progress(partial: Result) -> None:
            if options.samples:
                faulthandler.dump_traceback_later(patience, exit=True, file=nowhere)
            send("progress", _with_device(partial, options))

        start = time.perf_counter()
        try:
            result = _work(decide, subject, options, progress)
        except InputError as error:
            if isinstance(subject, Experiment):
                # It takes no input from the user.
                return send("fault", _traceback())
            return send("unreadable", error)
        except MemoryError:
            return send("exhausted", None)
        except BaseException:
            return send("fault", _traceback())
        finally:
            faulthandler.cancel_dump_traceback_later()
    result = _with_device(result, options) if isinstance(result, Result) else result
    send("done", replace(result, seconds=time.perf_counter() - start))


def _traceback() -> str:
    from traceback import format_exc

    return format_exc()


def _chosen(device: str) -> str:
    if device == "cpu":
        return device
    return str(import_module(_DEVICES).choose_device(device))


def _with_device(result: Result, options: Options) -> Result:
    return replace(result, device=_chosen(options.device) if _DEVICES in sys.modules else "cpu")


def _work(
    decide: Decide, subject: Subject, options: Options, progress: Callable[[Result], None]
) -> Result | ExperimentResult:
    if isinstance(subject, Experiment):
        return subject.run(options.seed, full=options.full)
    if isinstance(subject, ClaimText):
        subject.problem  # noqa: B018 - reading can be slow too, so it happens here, under the limits
    if options.samples:
        from truncverify.engine.piece_search import search_piece
        from truncverify.engine.pieces import Piece

        decide = search_piece if isinstance(subject, Piece) else decide
    result = decide(subject, options, progress)
    if result.verdict is Verdict.ERROR:
        raise InputError(result.message)
    if result.verdict is Verdict.REFUTED:
        from truncverify.explanation.comparisons import with_comparison_as_written

        result = with_comparison_as_written(result)
    return result
