"""What checking a claim returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from truncverify import result_text
from truncverify.reading.claim import Claim
from truncverify.typeset import Typeset, drawing

if TYPE_CHECKING:
    from truncverify.report.notebook.plotting import Plot


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    UNDECIDED = "undecided"
    ERROR = "error"

    def __repr__(self) -> str:
        return repr(self.value)


_ACCEPTED = {
    "true": (Verdict.PROVED,),
    "false": (Verdict.REFUTED,),
    "undefined": (Verdict.UNDEFINED,),
    "vacuous": (Verdict.VACUOUS,),
    "unrefuted": (Verdict.PROVED, Verdict.UNDECIDED),
}


@dataclass(frozen=True)
class Comparison:
    """A comparison that fails at the witness, with its names written out.

    Its sides are in the statement's order. One that stands inside a definition or under ``not`` is turned to use
    ``<`` or ``<=``.
    """

    left: str
    relation: str
    right: str
    left_value: str
    right_value: str
    """The values carry enough digits to tell them apart."""


@dataclass(frozen=True)
class Evidence:
    """What testing found. It is never a proof."""

    points: int = 0
    """Admissible points evaluated in floating point."""
    examples: int = 0
    """Examples that Hypothesis tried."""
    smallest_margin: str | None = None
    """By how much the statement holds where it is tightest, confirmed in ball arithmetic."""
    tightest_point: Mapping[str, str] | None = None
    device: str = "cpu"


@dataclass(frozen=True)
class ProofStep:
    """One line of a readable proof. In ``text``, mathematics in the claim language stands between backticks."""

    text: str
    steps: tuple[ProofStep, ...] = ()


@dataclass(frozen=True)
class Result(Typeset):
    claim: Claim
    verdict: Verdict
    seconds: float = 0.0
    witness: Mapping[str, str] | None = None
    """For ``refuted`` and ``undefined``: each variable's exact value."""
    comparison: Comparison | None = None
    undefined: str | None = None
    """For ``undefined``: the sub-expression, and why it has no value."""
    evidence: Evidence | None = None
    certificate: Mapping[str, Any] | None = None
    proof: tuple[ProofStep, ...] = ()
    """The readable proof or, for ``undecided``, what was proved and what is left."""
    message: str = ""
    """For ``error``: the place and the cause. Otherwise: why the work stopped early, or which lemmas it lacks."""
    device: str = ""
    """Where the batch search was set to run: "cpu" or "gpu". Empty if the claim never ran."""

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def as_expected(self) -> bool:
        return self.verdict in _ACCEPTED[self.claim.expect]

    def plot(self, /, *axes: str, **settings: float | str | tuple[float | str, float | str]) -> Plot:
        """Draw the margin: curves against one variable, or a heat map against two.

        ``plot("x")`` chooses the variable, ``x=(0, 5)`` its range too, and ``alpha=2`` holds another one. The rest
        are held at the counterexample, or at a point that satisfies the assumptions. Raises InputError if there is
        nothing to draw.
        """
        plot: Plot = drawing("plotting").plot(self, axes, settings)
        return plot

    def __str__(self) -> str:
        return "\n".join([result_text.headline(self), *result_text.details(self)])

    def __repr__(self) -> str:
        return f"<Result {self.id!r}: {result_text.brief(self)}>"

    def __bool__(self) -> bool:
        if self.verdict not in (Verdict.PROVED, Verdict.REFUTED, Verdict.UNDEFINED):
            raise ValueError(f"the verdict is '{self.verdict}', which is neither true nor false; look at .verdict")
        return self.verdict is Verdict.PROVED
