"""The settings of one run. None of them changes what a verdict means."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from truncverify.errors import InputError

DEVICES = ("auto", "cpu", "gpu")
MOST_SAMPLES = 10**11
_ABSURD = 1e30

TOLERANCE = 1e-9
"""The default width of a bracket."""


@dataclass(frozen=True)
class Options:
    timeout: float = 10
    """Seconds for each claim."""
    seed: int = 0
    device: str = "auto"
    jobs: int | None = None
    """Worker processes. None means one for each usable core. On an executor: the claims that it holds at once."""
    cache: bool = True
    memory: float = 2
    """Gigabytes for each worker."""
    cross_check: bool = False
    """Whether the batch search and Hypothesis also run on a claim that is proved."""
    samples: float | None = None
    """Admissible points to test on each claim that is not refuted, whatever the time that takes."""
    threads: int = 1
    """For each claim's ``samples``. A run shares its cores among its workers."""
    full: bool = False
    """Whether experiments run at full size."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose cluster then does the work."""

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise InputError(f"must be auto, cpu or gpu, not {self.device!r}", place="device")
        if self.scheduler is not None and not (isinstance(self.scheduler, str) and self.scheduler.strip()):
            raise InputError(f"must be an address such as tcp://host:8786, not {self.scheduler!r}", place="scheduler")
        # Plain numbers from here on, whatever NumPy type came in.
        object.__setattr__(self, "timeout", _positive(self.timeout, "seconds", "timeout"))
        object.__setattr__(self, "memory", _positive(self.memory, "gigabytes", "memory"))
        object.__setattr__(self, "seed", _whole(self.seed, 0, "seed"))
        if self.jobs is not None:
            object.__setattr__(self, "jobs", _whole(self.jobs, 1, "jobs"))
        if self.samples is not None:
            object.__setattr__(self, "samples", _count(self.samples))


def _count(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or value < 1 or not value <= MOST_SAMPLES or value % 1:
        raise InputError(f"must be a whole number from 1 to 1e11, not {value!r}", place="samples")
    return int(float(value))


def _positive(value: object, unit: str, name: str) -> float:
    if not isinstance(value, Real) or value <= 0 or not value < _ABSURD:
        raise InputError(f"must be a positive number of {unit}, not {value!r}", place=name)
    return float(value)


def _whole(value: object, least: int, name: str) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"must be a whole number, {least} or more, not {value!r}", place=name)
    return int(value)
