"""``truncverify repair``."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from truncverify.cli.exits import Exit
from truncverify.cli.grammar import add_common_options, text
from truncverify.cli.statement import add_claim_options, claim_text
from truncverify.engine.options import Options
from truncverify.report import json_lines
from truncverify.result import Verdict

SUMMARY = "Find proved statements near a refuted one."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("statement", type=text, metavar="STATEMENT", help="such as 'x*(1 - x) <= 1/5'")
    add_claim_options(parser)
    add_common_options(parser)


def execute(arguments: Namespace, options: Options) -> Exit:
    from truncverify.engine.questions import find_repairs

    repairs = find_repairs(claim_text(arguments.statement, arguments), options)
    print(json_lines.repairs_line(repairs) if arguments.json else repairs)
    return Exit.AS_EXPECTED if repairs.suggestions or repairs.result.verdict is Verdict.PROVED else Exit.UNDECIDED
