"""Exit statuses, and complaints on standard error."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable
from enum import IntEnum

from truncverify.engine.run import Run
from truncverify.errors import InputError
from truncverify.report import json_lines, terminal
from truncverify.result import Result, Verdict
from truncverify.solvers import findings

EXIT_STATUS = """exit status:
  0  all as expected
  1  a verdict or an experiment contradicts what was expected, or a certificate is rejected
  2  bad input
  3  something is undecided or inconclusive
The lowest non-zero one that applies is returned. An internal error gives 70."""


class Exit(IntEnum):
    AS_EXPECTED = 0
    CONTRADICTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_ERROR = 70
    INTERRUPTED = 130
    CLOSED_PIPE = 141


EXPERIMENT_EXITS = {
    findings.Outcome.CONSISTENT: Exit.AS_EXPECTED,
    findings.Outcome.CONTRADICTED: Exit.CONTRADICTED,
    findings.Outcome.INCONCLUSIVE: Exit.UNDECIDED,
}


def complain(message: object) -> None:
    print(f"truncverify: {terminal.message_text(message)}", file=sys.stderr)


def refuse(error: InputError, arguments: Namespace) -> Exit:
    complain(error)
    if arguments.json:
        print(json_lines.error_line(error))
    return Exit.BAD_INPUT


def exit_for(result: Result) -> Exit:
    if result.as_expected:
        return Exit.AS_EXPECTED
    return {Verdict.ERROR: Exit.BAD_INPUT, Verdict.UNDECIDED: Exit.UNDECIDED}.get(result.verdict, Exit.CONTRADICTED)


def exit_for_run(run: Run, exits: Iterable[Exit], *, finished: bool) -> Exit:
    return Exit.INTERNAL_ERROR if run.faults else lowest(exits) if finished else Exit.INTERRUPTED


def lowest(exits: Iterable[Exit]) -> Exit:
    return min(filter(None, exits), default=Exit.AS_EXPECTED)
