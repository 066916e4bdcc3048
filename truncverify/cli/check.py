"""``truncverify check``."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from truncverify.api.outputs import output_folder, save_certificates
from truncverify.cli.exits import Exit, complain, exit_for, lowest, refuse
from truncverify.cli.grammar import add_run_options, text
from truncverify.cli.statement import add_claim_options, given_claim
from truncverify.engine.options import Options
from truncverify.engine.run import Run
from truncverify.report import json_lines, terminal
from truncverify.result import Verdict

SUMMARY = "Check one statement."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("statement", type=text, metavar="STATEMENT", help="such as 'log(1 + x) <= x'")
    add_claim_options(parser)
    add_run_options(parser)


def execute(arguments: Namespace, options: Options) -> Exit:
    run = Run([given_claim(arguments.statement, arguments)], options)
    progress = terminal.Progress(1, sys.stderr, run.sampling)
    certificates = output_folder(arguments.certificates, "certificates")
    try:
        run.execute(on_waiting=progress.show)
    finally:
        progress.clear()
    failures = save_certificates((), run, certificates)
    run.raise_faults()
    [result] = run.results
    if result.verdict is Verdict.ERROR:
        complain(result.message)
    if arguments.json:
        print(json_lines.result_line(result))
    elif result.verdict is not Verdict.ERROR:
        tested = f", {result.evidence.points:,} samples" if options.samples and result.evidence else ""
        print(f"{result}\n  {terminal.timing_text([result], result.seconds)}{tested}")
        if result.verdict is Verdict.REFUTED:
            print(f"To look for a true statement nearby:\n  {terminal.repair_command(result.claim.text)}")
    return lowest([exit_for(result), *(refuse(error, arguments) for error in failures)])
