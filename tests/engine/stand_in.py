"""A stand-in for ``decide`` that misbehaves on request. The claim's first variable names the behaviour."""

import os
import signal
import sys
import time
from pathlib import Path

from truncverify.reading.claim import Claim
from truncverify.result import Evidence, Result, Verdict

time.sleep(float(os.environ.get("STAND_IN_IMPORT_SECONDS", 0)))
# Each file in this folder names a signal, and is used up by the one worker that gets it as it starts.
if mishaps := os.environ.get("STAND_IN_MISHAPS"):
    for mishap in sorted(Path(mishaps).iterdir())[:1]:
        mishap.unlink()
        os.kill(os.getpid(), getattr(signal, mishap.stem))
KEPT = []


def decide(text, options, progress):
    progress(Result(Claim(text), Verdict.UNDECIDED, evidence=Evidence(points=7)))
    if marker := os.environ.get("STAND_IN_PID_FILE"):
        Path(marker).write_text(str(os.getpid()))
    match text.problem.variables[0]:
        case "hang":
            # One native call, which holds the GIL and never looks at signals.
            sum(range(10**15))
        case "chatter":
            while True:
                progress(Result(Claim(text), Verdict.UNDECIDED, evidence=Evidence(points=8)))
        case "linger" | "contradict" as behaviour:
            progress(Result(Claim(text), Verdict.PROVED, certificate={"checked": True}))
            if behaviour == "contradict":
                from truncverify.engine.decide import Contradiction

                raise Contradiction("planted")
            time.sleep(600)
        case "nap":
            time.sleep(0.3)
        case "crash":
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        case "hoard":
            hoard = b"x" * 400_000_000
            time.sleep(len(hoard))
        case "cache":
            decide.cache = b"x" * 150_000_000
            time.sleep(0.3)
        case "creep":
            KEPT.append(b"x" * 4_000_000)
        case "wait_once" if not (marker := Path(text.statement.partition("# ")[2])).exists():
            marker.write_text(str(os.getpid()))
            time.sleep(600)
        case "freeze":
            os.kill(os.getpid(), signal.SIGSTOP)
        case "fail":
            raise ZeroDivisionError("planted")
        case "leave":
            sys.exit(0)
        case "noise":
            print("noise from Python", flush=True)
            os.write(1, b"noise from C\n")
    facts = {"pid": str(os.getpid()), "threads": os.environ["OMP_NUM_THREADS"], "statement": text.statement}
    facts["preloaded"] = str("hypothesis" in sys.modules)
    facts["probed"] = str("truncverify.evaluate.batch.devices" in sys.modules)
    facts["cross_check"] = str(options.cross_check)
    return Result(Claim(text), Verdict.REFUTED, witness=facts)
