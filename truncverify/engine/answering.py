"""What a worker does with a question, or with a plain claim that is asked beside some."""

from __future__ import annotations

from collections.abc import Callable

from truncverify.engine import bounding, repairing
from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.engine.questions import BoundQuestion, RepairQuestion
from truncverify.reading.claim import ClaimText
from truncverify.result import Result


def answer(text: ClaimText, options: Options, progress: Callable[[Result], None]) -> Result:
    if isinstance(text, BoundQuestion):
        return bounding.answer(text, options, progress)
    if isinstance(text, RepairQuestion):
        return repairing.answer(text.claim, options, progress)
    return decide(text, options, progress)
