"""What an experiment finds, as plain data. It is statistical evidence, never a proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from truncverify.errors import InputError


class Outcome(StrEnum):
    CONSISTENT = "consistent"
    CONTRADICTED = "contradicted"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Point:
    """The statistic at one size, with its interval."""

    size: float
    value: float
    lower: float
    upper: float
    predicted: float
    """The bound, or the line of the predicted slope through the first point."""


@dataclass(frozen=True)
class Rate:
    """What ``check_rate`` returns."""

    outcome: Outcome
    prediction: str
    reason: str
    slope: float
    interval: tuple[float, float]
    points: tuple[Point, ...]
    repetitions: int
    x: str
    y: str

    @property
    def detail(self) -> str:
        interval = "[{:z.2f}, {:z.2f}]".format(*self.interval)
        return f"predicted {self.prediction}; measured slope {self.slope:z.2f} {interval}; {self.reason}"

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}"

    def __bool__(self) -> bool:
        if self.outcome is Outcome.INCONCLUSIVE:
            raise ValueError(f"an inconclusive rate is neither true nor false: {self.reason}")
        return self.outcome is Outcome.CONSISTENT


@dataclass(frozen=True)
class Condition:
    """A test that passes or fails. ``detail`` gives what was measured and what was required."""

    holds: bool
    detail: str

    @property
    def outcome(self) -> Outcome:
        return Outcome.CONSISTENT if self.holds else Outcome.CONTRADICTED


Finding = Rate | Condition


@dataclass(frozen=True)
class Check:
    """A finding that should be consistent, and its negative controls: the same test on runs that should fail it."""

    title: str
    finding: Finding
    controls: Mapping[str, Finding] = field(default_factory=dict)
    """By title."""

    def __post_init__(self) -> None:
        if isinstance(self.finding, Rate) and not self.controls:
            raise InputError("a rate needs a negative control", place=self.title)
        if any(_test(control) != _test(self.finding) for control in self.controls.values()):
            raise InputError("a control must face the same prediction as the check", place=self.title)

    @property
    def outcome(self) -> Outcome:
        """A control that passes shows that the test cannot tell right from wrong, so it counts against the check."""
        controls = {control.outcome for control in self.controls.values()}
        if self.finding.outcome is Outcome.CONTRADICTED or Outcome.CONSISTENT in controls:
            return Outcome.CONTRADICTED
        return Outcome.INCONCLUSIVE if Outcome.INCONCLUSIVE in controls else self.finding.outcome

    @property
    def trouble(self) -> str:
        """Empty if the finding is consistent and every control is contradicted."""
        faults = [] if self.finding.outcome is Outcome.CONSISTENT else [self.finding.detail]
        for title, control in self.controls.items():
            if control.outcome is not Outcome.CONTRADICTED:
                state = "passed" if control.outcome is Outcome.CONSISTENT else "is inconclusive"
                faults.append(f"the control '{title}' {state}")
        return "; ".join(faults)


@dataclass(frozen=True)
class Table:
    """Figures that are shown and not judged. Numbers become text of three digits; give text to choose others."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float]]

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise InputError(f"each row needs {len(self.columns)} entries, one for each column", place=self.title)
        # Plain data, whatever NumPy type came in. JSON has no NaN.
        cells = [[cell if isinstance(cell, str) else _number_text(cell) for cell in row] for row in self.rows]
        object.__setattr__(self, "rows", cells)


def _number_text(number: float) -> str:
    return f"{number:,.0f}" if 100 <= abs(number) < 1e9 else f"{number:.3g}"


def _test(finding: Finding) -> str | None:
    return finding.prediction if isinstance(finding, Rate) else None
