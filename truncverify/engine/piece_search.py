"""What a worker does with one piece of a claim's samples."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from truncverify.engine.options import Options
from truncverify.engine.pieces import Piece
from truncverify.reading.claim import Claim
from truncverify.result import Result, Verdict
from truncverify.search.refutation.judge import Finding, point_text
from truncverify.search.refutation.refuter import Refuter


class _PieceRefuter(Refuter):
    def sample_numbers(self, numbers: range, progress: Callable[[], None]) -> Finding | None:
        def stage() -> None:
            self._tested = True
            self._survey.sample_numbers(numbers, progress)
            self._confirm_tightest()

        return self._run(stage)


def search_piece(piece: Piece, options: Options, progress: Callable[[Result], None]) -> Result:
    """Each report of progress renews the time limit."""
    blank = Result(Claim(piece), Verdict.UNDECIDED)
    if not piece.problem.variables:
        return blank
    refuter = _PieceRefuter(piece.problem, options.seed, options.device)
    if (finding := refuter.sample_numbers(piece.numbers, partial(progress, blank))) is None:
        return Result(blank.claim, blank.verdict, evidence=refuter.evidence())
    found, witness = finding.examination, point_text(finding.settled.point)
    verdict = Verdict.REFUTED if found.status == "fails" else Verdict.UNDEFINED
    return Result(blank.claim, verdict, witness=witness, comparison=found.comparison, undefined=found.undefined)
