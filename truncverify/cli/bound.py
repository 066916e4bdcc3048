"""``truncverify bound``."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from truncverify.api.outputs import output_folder
from truncverify.cli.exits import Exit
from truncverify.cli.grammar import REAL, text
from truncverify.cli.questions import add_question_options
from truncverify.cli.statement import add_claim_options, claim_text
from truncverify.engine.options import TOLERANCE, Options
from truncverify.report import json_lines

SUMMARY = "Bracket the supremum or the infimum of an expression."
EXITS = """exit status:
  0  bracketed, or proved to be unbounded
  1  undefined at a point, or no point satisfies the assumptions
  2  bad input
  3  unfinished: the bracket is right, but wide"""


def add_arguments(parser: ArgumentParser) -> None:
    extreme = parser.add_mutually_exclusive_group(required=True)
    extreme.add_argument("--sup", type=text, metavar="EXPRESSION", help="such as '(x - log(1 + x))/x**2'")
    extreme.add_argument("--inf", type=text, metavar="EXPRESSION", help="likewise, for the infimum")
    parser.add_argument("--tolerance", type=REAL, default=TOLERANCE, metavar="WIDTH", help="default: %(default)s")
    add_claim_options(parser)
    add_question_options(parser, "DIR/bound.json, the certificate of the outer side")


def execute(arguments: Namespace, options: Options) -> Exit:
    from truncverify.api.questions import keep_certificates
    from truncverify.engine.questions import find_bracket

    text = claim_text(arguments.sup if arguments.inf is None else arguments.inf, arguments)
    folder = output_folder(arguments.certificates, "certificates")
    bracket = find_bracket("sup" if arguments.inf is None else "inf", text, arguments.tolerance, options)
    print(json_lines.bracket_line(bracket) if arguments.json else bracket)
    keep_certificates({"bound": bracket.certificate}, folder)
    exits = {"bracketed": Exit.AS_EXPECTED, "unbounded": Exit.AS_EXPECTED, "unfinished": Exit.UNDECIDED}
    return exits.get(bracket.status, Exit.CONTRADICTED)
