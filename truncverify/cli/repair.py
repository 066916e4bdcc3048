"""``truncverify repair``."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import get_args

from truncverify.api.outputs import output_folder
from truncverify.cli.exits import Exit
from truncverify.cli.grammar import text
from truncverify.cli.questions import add_question_options
from truncverify.cli.statement import add_claim_options, claim_text
from truncverify.engine.options import Options
from truncverify.report import json_lines
from truncverify.result import Verdict

SUMMARY = "Find proved statements near a refuted one."
EXITS = """exit status:
  0  there is a suggestion, or the statement is proved as given
  2  bad input
  3  nothing was proved"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("statement", type=text, metavar="STATEMENT", help="such as 'x*(1 - x) <= 1/5'")
    add_claim_options(parser)
    add_question_options(parser, "DIR/<kind>.json for each suggestion")


def execute(arguments: Namespace, options: Options) -> Exit:
    from truncverify.api.questions import keep_certificates
    from truncverify.engine.questions import find_repairs
    from truncverify.repairs import Kind

    folder = output_folder(arguments.certificates, "certificates")
    repairs = find_repairs(claim_text(arguments.statement, arguments), options)
    print(json_lines.repairs_line(repairs) if arguments.json else repairs)
    keep_certificates(dict.fromkeys(get_args(Kind)) | {each.kind: each.result.certificate for each in repairs}, folder)
    return Exit.AS_EXPECTED if repairs.suggestions or repairs.result.verdict is Verdict.PROVED else Exit.UNDECIDED
