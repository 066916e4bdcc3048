"""Which claims of a report get a margin plot, within a time and a size that hold however many there are."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace

from truncverify.engine.options import Options
from truncverify.errors import InputError, InternalError
from truncverify.expression.graph import conjuncts
from truncverify.report.html.margin_figure import Figure, figure
from truncverify.report.html.standing import Entry
from truncverify.report.margins.asking import find_section, question_of, starting_point
from truncverify.result import Result, Verdict

MOST_FIGURES = 120
SECONDS_FOR_ONE, SECONDS_FOR_ALL = 3, 20
_WORK = 50_000


def figures(entries: Sequence[Entry], options: Options) -> dict[Entry, Figure | str]:
    """Each figure, or why it is missing. Counterexamples go first."""
    wanted = [(entry, entry.result) for entry in entries if entry.result is not None and _deserves_one(entry.result)]
    wanted.sort(key=lambda pair: not pair[0].fails)
    options, deadline = replace(options, timeout=SECONDS_FOR_ONE), time.monotonic() + SECONDS_FOR_ALL
    found: dict[Entry, Figure | str] = {}
    for count, (entry, result) in enumerate(wanted):
        try:
            if count >= MOST_FIGURES or time.monotonic() > deadline:
                raise InputError("the report has reached its limit on plots; `Result.plot()` draws any one")
            found[entry] = figure(result, find_section(question_of(result, _WORK), options))
        except InputError as error:
            found[entry] = str(error)
        except InternalError:
            found[entry] = "drawing it failed, through a fault in truncverify that does not touch the verdict"
    return found


def _deserves_one(result: Result) -> bool:
    if result.verdict in (Verdict.ERROR, Verdict.VACUOUS) or not starting_point(result):
        return False
    if result.witness:
        return True
    # An identity's margin is zero throughout.
    return not result.claim.supports and any(part.op != "eq" for part in conjuncts(result.claim.text.problem.statement))
