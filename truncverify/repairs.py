"""What repairing a claim returns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from truncverify.result import Result, Verdict
from truncverify.result_text import brief, one_line, printable
from truncverify.typeset import Typeset

Kind = Literal["relation", "sign", "constant", "range"]


@dataclass(frozen=True)
class Suggestion(Typeset):
    """A statement near the claim, with its proof."""

    kind: Kind
    summary: str
    """Such as "holds for x >= -0.683"."""
    result: Result

    @property
    def statement(self) -> str:
        return self.result.claim.text.statement

    @property
    def assume(self) -> tuple[str, ...]:
        return self.result.claim.text.assume

    def __repr__(self) -> str:
        return f"<Suggestion: {self.summary}>"


@dataclass(frozen=True)
class Repairs(Typeset):
    """The verdict on the claim as given, and a sequence of proved suggestions."""

    result: Result
    suggestions: tuple[Suggestion, ...] = ()
    message: str = ""
    seconds: float = 0.0

    def __iter__(self) -> Iterator[Suggestion]:
        return iter(self.suggestions)

    def __len__(self) -> int:
        return len(self.suggestions)

    def __getitem__(self, index: int) -> Suggestion:
        return self.suggestions[index]

    def __repr__(self) -> str:
        return f"<Repairs: {'; '.join(each.summary for each in self) or self.why_none}>"

    def __str__(self) -> str:
        lines = [f"{brief(self.result)}: {self.result.claim.text.statement}"]
        for each in self:
            assuming = f", assuming {', '.join(map(one_line, each.assume))}" * bool(each.assume)
            whole = ", ".join(each.result.claim.text.integers)
            assuming += f", for whole {whole}" * bool(whole)
            lines += [f"  {each.summary}", f"    proved: {one_line(each.statement)}{assuming}"]
        lines += [f"  {line}" for line in (not self.suggestions and self.why_none, self.message) if line]
        return "\n".join(map(printable, lines))

    @property
    def why_none(self) -> str:
        if self.result.verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
            return "no nearby statement was proved"
        return "nothing to repair" if self.result.verdict is Verdict.PROVED else "no counterexample to repair it from"
