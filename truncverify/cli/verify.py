"""``truncverify verify``."""

from __future__ import annotations

import sys
import time
from argparse import ArgumentParser, Namespace

from truncverify.api.outputs import Given, output_folder, save_certificates, save_report
from truncverify.api.selection import claim_paths, select
from truncverify.cli.display import Display
from truncverify.cli.exits import EXPERIMENT_EXITS, Exit, complain, exit_for, exit_for_run, refuse
from truncverify.cli.grammar import add_repeatable, add_run_options, text
from truncverify.engine.options import Options
from truncverify.engine.run import Run
from truncverify.errors import InputError
from truncverify.report import json_lines, terminal
from truncverify.result import Result, Verdict

SUMMARY = "Check claim files, or with no file the two papers and their experiments."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=text, metavar="FILE", help="a claim file, or a folder of them")
    add_repeatable(parser, "--only", metavar="GLOB", summary="keep the claims and experiments whose id matches")
    parser.add_argument("--report", type=text, metavar="DIR", help="write DIR/index.html")
    parser.add_argument("--proof", action="store_true", help="print each proof")
    parser.add_argument("--full", action="store_true", help="run the papers' experiments at full size")
    add_run_options(parser)
    parser.set_defaults(cross_check=True)


def execute(arguments: Namespace, options: Options) -> Exit:
    from truncverify.reading.claim_file import read_claim_files

    start = time.perf_counter()
    refusals: list[InputError] = []
    files = read_claim_files(paths := claim_paths(arguments.files), refusals.append)
    for error in refusals:
        refuse(error, arguments)
    if refusals and not files:
        return Exit.BAD_INPUT
    claims, experiments = select(files, arguments.only, options, papers=not arguments.files)
    run = Run(claims, options, experiments=experiments)
    folder = output_folder(arguments.report, "report")
    certificates = output_folder(arguments.certificates, "certificates")

    def line(result: Result) -> str:
        if result.verdict is Verdict.ERROR:
            complain(result.message)
        return json_lines.result_line(result) if arguments.json else terminal.claim_text(result, proof=arguments.proof)

    experiment_line = json_lines.experiment_line if arguments.json else terminal.experiment_text
    finished = Display(run, line, experiment_line).follow()
    failures = save_certificates(files, run, certificates)
    exits = [*map(exit_for, run.results), *(Exit.BAD_INPUT for _ in refusals)]
    exits += [EXPERIMENT_EXITS[result.outcome] for result in run.experiment_results]
    exits += [refuse(error, arguments) for error in failures]

    prose = sys.stderr if arguments.json else sys.stdout
    problems = [str(problem) for problem in (*refusals, *failures, *run.faults)]
    if not finished:
        problems.append(f"interrupted with {len(run.tasks) - len(run.outcomes):,} left to check")
    seconds = time.perf_counter() - start
    print("\n" + terminal.summary_text(run.results, seconds, problems, run.experiment_results), file=prose)
    if folder is not None and (run.faults or not finished):
        complain("the run is incomplete, so no report was written")
    elif folder is not None:
        given = Given(paths if arguments.files else (), arguments.only)
        try:
            print(terminal.message_text(f"Report: {save_report(files, run, folder, given, refusals)}"), file=prose)
        except InputError as error:
            exits.append(refuse(error, arguments))
    return exit_for_run(run, exits, finished=finished)
