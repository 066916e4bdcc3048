"""``truncverify bound``."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from truncverify.cli.exits import Exit
from truncverify.cli.grammar import REAL, add_common_options, text
from truncverify.cli.statement import add_claim_options, claim_text
from truncverify.engine.options import TOLERANCE, Options
from truncverify.report import json_lines

SUMMARY = "Bracket the supremum or the infimum of an expression."


def add_arguments(parser: ArgumentParser) -> None:
    extreme = parser.add_mutually_exclusive_group(required=True)
    extreme.add_argument("--sup", type=text, metavar="EXPRESSION", help="such as '(x - log(1 + x))/x**2'")
    extreme.add_argument("--inf", type=text, metavar="EXPRESSION", help="likewise, for the infimum")
    parser.add_argument("--tolerance", type=REAL, default=TOLERANCE, metavar="WIDTH", help="default: %(default)s")
    add_claim_options(parser)
    add_common_options(parser)


def execute(arguments: Namespace, options: Options) -> Exit:
    from truncverify.engine.questions import find_bracket

    text = claim_text(arguments.sup if arguments.inf is None else arguments.inf, arguments)
    bracket = find_bracket("sup" if arguments.inf is None else "inf", text, arguments.tolerance, options)
    print(json_lines.bracket_line(bracket) if arguments.json else bracket)
    exits = {"bracketed": Exit.AS_EXPECTED, "unbounded": Exit.AS_EXPECTED, "unfinished": Exit.UNDECIDED}
    return exits.get(bracket.status, Exit.CONTRADICTED)
