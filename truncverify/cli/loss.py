"""``truncverify loss``."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from truncverify.api.outputs import output_folder
from truncverify.cli.exits import EXPERIMENT_EXITS, Exit, lowest
from truncverify.cli.grammar import text
from truncverify.cli.questions import add_question_options
from truncverify.engine.options import Options
from truncverify.report import json_lines, terminal
from truncverify.result import Verdict

SUMMARY = "Check a new truncation function against the theory, and find its sharp constants."
EXITS = """exit status:
  0  every condition is proved, every constant is settled, and the experiment is consistent
  1  a condition fails, or the experiment is contradicted
  2  bad input
  3  something is undecided"""


def add_arguments(parser: ArgumentParser) -> None:
    summary = "in x and alpha, such as 'alpha*(1 - exp(-x/alpha))'; or log, catoni or cubic"
    parser.add_argument("expression", type=text, metavar="EXPRESSION", help=summary)
    parser.add_argument("--residual", action="store_true", help="it is a loss of the residual, ell(u) = phi(u**2/2)")
    parser.add_argument("--variable", type=text, metavar="NAME", help="its argument; any other name is the level")
    parser.add_argument("--report", type=text, metavar="DIR", help="write DIR/index.html")
    add_question_options(parser, "DIR/<id>.json for each proved claim and each constant")


def execute(arguments: Namespace, options: Options) -> Exit:
    from truncverify.api.questions import save_assessment
    from truncverify.engine.losses.assessing import assess
    from truncverify.engine.losses.reading import readings

    candidates = readings(arguments.expression, arguments.variable, arguments.residual)
    report = output_folder(arguments.report, "report")
    certificates = output_folder(arguments.certificates, "certificates")
    assessment = assess(candidates, options)
    print(json_lines.assessment_line(assessment) if arguments.json else f"{assessment}\n\n{assessment.seconds:.2f} s")
    if page := save_assessment(assessment, options, report, certificates):
        print(terminal.message_text(f"Report: {page}"), file=sys.stderr if arguments.json else sys.stdout)
    exits = [
        {Verdict.PROVED: Exit.AS_EXPECTED, Verdict.REFUTED: Exit.CONTRADICTED}.get(assessment.verdict, Exit.UNDECIDED)
    ]
    exits += [Exit.UNDECIDED for each in assessment.constants.values() if each.status not in ("bracketed", "unbounded")]
    exits += [EXPERIMENT_EXITS[assessment.experiment.outcome]] if assessment.experiment else []
    return lowest(exits)
