"""An experiment's independent runs, which an executor can take side by side.

A task runs the experiment again from its start, with the values that are known put in, as far as the run that it is
to make. So no function is sent anywhere, and a seed gives the same result on any number of machines.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from truncverify.solvers.experiment import Experiment, ExperimentResult

if TYPE_CHECKING:
    from numpy.random import Generator

Case = TypeVar("Case")
Value = TypeVar("Value")


def repeated(rng: Generator, run: Callable[[Generator, Case], Value], cases: Iterable[Case]) -> list[Value]:
    """``run(generator, case)`` for each case, each with a new generator spawned from ``rng``.

    ``run`` must draw from that generator alone, change nothing outside itself, and return what can be pickled.
    """
    cases = list(cases)
    generators = rng.spawn(len(cases))
    if (staging := _STAGING.get()) is None:
        return list(map(run, generators, cases))
    stage, known = staging
    if (values := next(known, None)) is not None:
        return list(map(pickle.loads, values))
    if stage.case is None:
        raise _Reached(len(cases), b"")
    # Runs inside this one stay with it.
    _STAGING.set(None)
    raise _Reached(len(cases), pickle.dumps(run(generators[stage.case], cases[stage.case])))


@dataclass(frozen=True, repr=False)
class StageResult(ExperimentResult):
    """The experiment has come to a call of ``repeated`` whose values are not known."""

    cases: int = 0
    value: bytes = b""
    """That of the stage's case, pickled, so that whoever passes it on needs no NumPy."""


@dataclass(frozen=True)
class Stage(Experiment):
    """An experiment as far as its first call of ``repeated`` that is not ``known``, and one case of that call."""

    known: tuple[tuple[bytes, ...], ...] = ()
    case: int | None = None

    def run(self, seed: int = 0, *, full: bool = False) -> ExperimentResult:
        token = _STAGING.set((self, iter(self.known)))
        try:
            return super().run(seed, full=full)
        except _Reached as reached:
            return StageResult(replace(self, known=()), cases=reached.args[0], value=reached.args[1])
        finally:
            _STAGING.reset(token)


class _Reached(BaseException):
    """Not an Exception, which the experiment might catch."""


_STAGING: ContextVar[tuple[Stage, Iterator[tuple[bytes, ...]]] | None] = ContextVar("staging", default=None)
