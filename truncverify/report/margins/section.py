"""What is asked of a plot, and the values that come back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

from truncverify.reading.claim import ClaimText

State = Literal["holds", "fails", "undefined", "excluded", "unknown"]


class Sample(NamedTuple):
    """``excluded`` is outside the assumptions. ``unknown`` is where the digits could not be made certain."""

    state: State
    margin: Decimal | None = None
    sides: tuple[Decimal, Decimal] | None = None
    """Of a statement that is one comparison: the side that should be the smaller, then the other."""


class Axis(NamedTuple):
    name: str
    nodes: tuple[Fraction, ...]
    integer: bool


@dataclass(frozen=True)
class Section:
    axes: tuple[Axis, ...]
    samples: tuple[Sample, ...]
    """One for each node. With two axes, row by row, and the first axis runs along a row."""
    held: Mapping[str, str]
    """The exact values of the variables that stay put."""
    following: tuple[str, ...]
    """The variables that an equation among the assumptions determines."""
    witness: int | None
    """Which sample is the witness, if the section passes through it."""


@dataclass(frozen=True)
class SectionQuestion(ClaimText):
    start: Mapping[str, str] = field(default_factory=dict)
    """An admissible point, if one is known."""
    is_witness: bool = False
    axes: tuple[str, ...] = ()
    ranges: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    held: Mapping[str, str] = field(default_factory=dict)
    work: int = 0
    """About how much to spend, in the refutation search's unit."""
