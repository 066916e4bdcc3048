"""An experiment's declaration and its result. Listing experiments imports none of their code."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from truncverify.errors import InputError
from truncverify.solvers.findings import Check, Outcome, Table

if TYPE_CHECKING:
    from numpy.random import Generator

Part = Check | Table | str
"""Text is a remark on this run, such as its settings."""


@dataclass(frozen=True)
class Experiment:
    id: str
    title: str
    result: str
    """The id, in the paper's ``paper.toml``, of the result that it bears on."""
    prediction: Literal["printed", "ours"]
    shows: str
    """What it shows. Here and in all other text, `backticks` hold a formula, as in ``paper.toml``."""
    limits: str
    """What it does not show."""
    code: str
    """``module:function``. The function takes a NumPy generator and ``full``, and yields the parts."""
    seconds: float = 1
    """Roughly what it takes, so that long ones start first."""

    def load(self) -> Callable[[Generator, bool], Iterable[Part]]:
        from pkgutil import resolve_name

        function: Callable[[Generator, bool], Iterable[Part]] = resolve_name(self.code)
        return function

    def run(self, seed: int = 0, *, full: bool = False) -> ExperimentResult:
        """In this process, with no limits."""
        from zlib import crc32

        from numpy.random import default_rng

        function = self.load()
        start = time.perf_counter()
        parts = tuple(function(default_rng([seed, crc32(self.id.encode())]), full))
        if not any(isinstance(part, Check) for part in parts):
            raise InputError("an experiment needs at least one check", place=self.id)
        return ExperimentResult(self, parts, seconds=time.perf_counter() - start)


@dataclass(frozen=True)
class ExperimentResult:
    """Statistical evidence. It has an ``outcome`` where a claim's result has a ``verdict``."""

    experiment: Experiment
    parts: tuple[Part, ...] = ()
    message: str = ""
    """Why it did not finish."""
    seconds: float = 0.0

    @property
    def id(self) -> str:
        return self.experiment.id

    @property
    def checks(self) -> list[Check]:
        return [part for part in self.parts if isinstance(part, Check)]

    @property
    def outcome(self) -> Outcome:
        outcomes = {check.outcome for check in self.checks}
        if Outcome.CONTRADICTED in outcomes:
            return Outcome.CONTRADICTED
        return Outcome.CONSISTENT if outcomes == {Outcome.CONSISTENT} else Outcome.INCONCLUSIVE

    @property
    def as_expected(self) -> bool:
        return self.outcome is Outcome.CONSISTENT

    @property
    def trouble(self) -> str:
        """Empty if it is as expected."""
        return self.message or "; ".join(f"{check.title}: {check.trouble}" for check in self.checks if check.trouble)

    def __repr__(self) -> str:
        return f"<ExperimentResult {self.id!r}: {self.outcome}>"

    def __str__(self) -> str:
        return "\n  ".join([f"{self.outcome}: {self.id}", *self.details()])

    def details(self) -> list[str]:
        """A line for each check and each control."""
        lines = [self.message] if self.message else []
        for check in self.checks:
            lines.append(f"{check.title}: {check.finding.outcome}; {check.finding.detail}")
            for title, control in check.controls.items():
                passed = ", but a control must fail" if control.outcome is Outcome.CONSISTENT else ""
                lines.append(f"  control, {title}: {control.outcome}{passed}; {control.detail}")
        return lines
