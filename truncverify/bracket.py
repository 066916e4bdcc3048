"""What bounding an expression returns."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from truncverify.result import ProofStep
from truncverify.result_text import point_text, printable
from truncverify.typeset import Typeset

Status = Literal["bracketed", "unbounded", "undefined", "vacuous", "unfinished"]


@dataclass(frozen=True)
class Bracket(Typeset):
    """``lower <= sup <= upper``, or likewise for ``inf``. The outer side is proved and the inner is a checked value."""

    kind: Literal["sup", "inf"]
    expression: str
    assume: tuple[str, ...] = ()
    status: Status = "unfinished"
    lower_text: str = "-inf"
    upper_text: str = "inf"
    """Decimals, rounded outward."""
    point: Mapping[str, str] | None = None
    """The exact point behind the inner side or, for ``undefined``, where the expression has no value."""
    limit: Mapping[str, str] | None = None
    """Where the point seems to be heading, if the extreme is only approached."""
    closed_form: str | None = None
    closed_form_proved: bool = False
    """Whether the extreme is proved to equal the closed form. Otherwise that is a guess which fits the digits."""
    certificate: Mapping[str, Any] | None = None
    """Of the outer side, of growth without bound, or that no point is admissible."""
    proof: tuple[ProofStep, ...] = ()
    message: str = ""
    seconds: float = 0.0
    integers: tuple[str, ...] = ()

    @property
    def lower(self) -> float:
        return _outward(self.lower_text, -math.inf)

    @property
    def upper(self) -> float:
        return _outward(self.upper_text, math.inf)

    def __repr__(self) -> str:
        return f"<Bracket {self.kind}: {self.summary}>"

    def __str__(self) -> str:
        premises = {"assuming": self.assume, "for whole": self.integers}
        lines = [*(f"{word} {', '.join(parts)}" for word, parts in premises.items() if parts), *self.remarks]
        head = f"{self.kind} of {self.expression}: {self.summary}"
        return "\n".join(map(printable, [head, *(f"  {line}" for line in lines)]))

    @property
    def summary(self) -> str:
        interval = f"[{self.lower_text}, {self.upper_text}]"
        return {"bracketed": interval, "unfinished": f"{interval} so far"}.get(self.status, self.status)

    @property
    def where(self) -> str:
        """Where the extreme lies, in words."""
        if self.limit is not None:
            ends = {name: _brief(value) for name, value in self.limit.items()}
            verb = {"unbounded": "grows", "unfinished": "best so far"}.get(self.status, "approached")
            return f"{verb} towards {point_text(ends)}"
        point = point_text({name: _brief(value) for name, value in (self.point or {}).items()})
        return point and f"{'best so far at' if self.status == 'unfinished' else 'at'} {point}"

    @property
    def remarks(self) -> list[str]:
        form = (
            self.closed_form
            and f"{'proved to be' if self.closed_form_proved else 'a guess, not proved:'} {self.closed_form}"
        )
        return [text for text in (form, self.where, self.message) if text]


def _outward(text: str, way: float) -> float:
    nearest, exact = float(text), Decimal(text)
    return (
        math.nextafter(nearest, way) if (Decimal(nearest) < exact if way > 0 else Decimal(nearest) > exact) else nearest
    )


def _brief(value: str) -> str:
    """A point that a climb found has more digits than a reader wants."""
    top, _, bottom = value.partition("/")
    if len(value) <= 16 or not value.translate(str.maketrans("", "", "-./e")).isdigit():
        return value
    return f"about {Decimal(top) / Decimal(bottom or 1):.10g}"
