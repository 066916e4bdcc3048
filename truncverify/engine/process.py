"""One worker process, as its parent sees it.

It is a fresh interpreter. Forking is unsafe beside threads and CUDA, and multiprocessing's spawn runs the caller's
script again. This module imports little, so that the command can start a worker before its own imports.
"""

from __future__ import annotations

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DECIDE = "truncverify.engine.decide:decide"
GREETING = b"truncverify worker\n"

# The worker runs this very copy of the package. The caller's folders come last on its path, so that a user's
# random.py or hypothesis.py hides nothing. The searches make millions of small objects, and would spend a quarter of
# their time in the collector.
_BOOTSTRAP = """
import gc, sys
gc.set_threshold(100_000, 50, 100)
decide, root, *folders = sys.argv[1:]
sys.path.insert(0, root)
import truncverify
del sys.path[0]
sys.path += [folder for folder in folders if folder not in sys.path]
from truncverify.engine.worker import serve
serve(decide)
"""
# Claims already run side by side, so the libraries' own thread pools would only compete for the cores.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class WorkerProcess:
    def __init__(self, decide_name: str) -> None:
        self.messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        """What the worker sends, and last of all "ended" with the reason."""
        self.fresh_gigabytes = 0.0
        """Its size as it began its first claim."""
        self._process: subprocess.Popen[bytes] | None = None
        self._launched = threading.Event()
        # Linux ends the worker with the thread that launched it, so that is the thread that lasts as long as it does.
        self._listener = threading.Thread(target=self._listen, args=(decide_name,), daemon=True)
        self._listener.start()
        self._launched.wait()

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def send(self, request: object) -> None:
        """A worker that has died is reported through ``messages``."""
        if self._process and self._process.stdin:
            with suppress(OSError, ValueError):
                self._process.stdin.write(pickle.dumps(request))
                self._process.stdin.flush()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
        self._listener.join()

    def disown(self) -> None:
        """In a forked child: let go of the parent's worker, whose pipes would otherwise keep it alive."""
        if self._process:
            pipes: tuple[Any, Any] = (self._process.stdin, self._process.stdout)
            for pipe in pipes:
                # Beneath the buffer, whose lock may be held by a thread that the child does not have.
                pipe.raw.close()
            self._process.returncode = 0

    def _listen(self, decide_name: str) -> None:
        try:
            process = self._process = _launch(decide_name)
        except OSError as error:
            return self.messages.put(("ended", str(error)))
        finally:
            self._launched.set()
        assert process.stdout is not None
        try:
            # A site's start-up hooks may print before the worker takes over its output.
            any(line.endswith(GREETING) for line in process.stdout)
            while True:
                self.messages.put(pickle.load(process.stdout))
        except (EOFError, pickle.UnpicklingError):
            pass
        except Exception as error:
            self.messages.put(("fault", f"the worker's answer could not be read: {error!r}"))
            process.kill()
        with suppress(OSError), process:
            pass
        self.messages.put(("ended", _describe_exit(process.wait())))


_STARTED_EARLY: dict[str, WorkerProcess] = {}


def start_early(decide_name: str) -> None:
    """Let a worker do its imports while this process does its own."""
    _STARTED_EARLY[decide_name] = worker = WorkerProcess(decide_name)
    atexit.register(worker.kill)


def new_worker(decide_name: str) -> WorkerProcess:
    return _STARTED_EARLY.pop(decide_name, None) or WorkerProcess(decide_name)


def _launch(decide_name: str) -> subprocess.Popen[bytes]:
    root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    folders = [folder for folder in sys.path if isinstance(folder, str) and folder]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOTSTRAP, decide_name, root, *folders],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if sys.__stderr__ else subprocess.DEVNULL,
        env=os.environ | _ONE_THREAD,
        # Ctrl-C is for the parent, which then stops its workers.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _describe_exit(status: int) -> str:
    return f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"
