"""What every prover in the benchmark has in common."""

import ctypes
import time
from typing import NamedTuple

from truncverify.reading.claim import Claim, ClaimText

# They load each prover's code. None is like a claim that is timed.
WARM_UP = [
    Claim(ClaimText(statement, tuple(assumptions)))
    for statement, *assumptions in (
        ("u**2 + 5*u*w + 7*w**2 + 1 > 0", "-3 <= u <= 4", "-2 <= w <= 5"),
        ("u**3 + w < 11", "0 <= u <= 3", "0 <= w <= 1"),
        ("exp(u) + log(3 + u) > 7*u/4 + sin(u)", "0 <= u <= 3"),
        ("abs(u*exp(u) - 1.37) > 1e-7", "0 <= u <= 3"),
    )
]


class Answer(NamedTuple):
    verdict: str
    """One of ours, or "unsupported" if the claim cannot be put to this prover."""
    seconds: float = 0.0


class Missing(Exception):
    """The prover is not installed."""


def cpu_seconds(pid: int) -> float:
    """Of another process. psutil's figure moves in steps of 10 ms, which is longer than many claims take."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise ProcessLookupError(pid)
    return time.clock_gettime(clock.value)
