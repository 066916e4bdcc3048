"""Cuts a claim's samples into pieces that can run anywhere, and adds up what they find.

A seed numbers the points, so the pieces test the points that one worker would, and none twice.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from decimal import Decimal

from truncverify.errors import InternalError
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import Evidence, Result, Verdict
from truncverify.result_text import point_text
from truncverify.search.refutation.quota import GRAIN, draws_needed

LEAST_PIECE = 1 << 25
"""A smaller one would spend most of its time compiling."""
_MOST_PIECES = 1024


@dataclass(frozen=True)
class Piece(ClaimText):
    """A claim, to be tested at the points with these numbers."""

    numbers: range = range(0)


class Sampling:
    """The samples of one claim whose other work has ended in ``result``."""

    def __init__(self, result: Result, points: int) -> None:
        self.result, self._wanted, self._drawn, self._tested = result, points, 0, 0
        self.ended = result.verdict not in (Verdict.PROVED, Verdict.UNDECIDED)

    def next_pieces(self) -> list[Claim]:
        """Enough to finish, if points go on being admissible at the same rate. Empty once it has ended."""
        if self.ended or self._tested >= self._wanted:
            return []
        count = draws_needed(self._wanted, self._tested, self._drawn) if self._drawn else self._wanted
        if not count:
            self._fall_short("few drawn points satisfy the assumptions")
            return []
        start, self._drawn = self._drawn, self._drawn + _whole_grains(count)
        size, claim = _whole_grains(max(LEAST_PIECE, count / _MOST_PIECES)), self.result.claim
        text = {field.name: getattr(claim.text, field.name) for field in fields(ClaimText)}
        ranges = (range(first, min(first + size, self._drawn)) for first in range(start, self._drawn, size))
        return [replace(claim, text=Piece(**text, numbers=numbers)) for numbers in ranges]

    def add(self, piece: Result) -> None:
        """Pieces come in order, so the witness does not depend on which machine was faster."""
        so_far = self.result = replace(self.result, seconds=self.result.seconds + piece.seconds)
        if piece.witness is not None and so_far.verdict is Verdict.PROVED:
            details = f"the claim is proved, yet it is {piece.verdict} at {point_text(piece.witness)}"
            raise InternalError(details, so_far.claim.place)
        if piece.witness is not None:
            self.result, self.ended = replace(piece, claim=so_far.claim, seconds=so_far.seconds), True
        elif piece.message:
            self._fall_short(piece.message)
        elif piece.evidence is None:
            # It has no variables.
            self.ended = True
        else:
            self._tested += piece.evidence.points
            earlier = so_far.evidence or Evidence()
            tighter = min(earlier, piece.evidence, key=lambda each: Decimal(each.smallest_margin or "inf"))
            evidence = replace(tighter, points=self._tested, examples=earlier.examples, device=piece.evidence.device)
            self.result = replace(so_far, evidence=evidence)

    def _fall_short(self, reason: str) -> None:
        notes = [self.result.message, f"only {self._tested:,} of {self._wanted:,} samples: {reason}"]
        self.result, self.ended = replace(self.result, message="; ".join(filter(None, notes))), True


def _whole_grains(count: float) -> int:
    return GRAIN * math.ceil(count / GRAIN)
