"""``truncverify replay``."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from truncverify.api.values import as_path
from truncverify.cli.display import Display
from truncverify.cli.exits import Exit, exit_for_run, refuse
from truncverify.cli.grammar import add_common_options, text
from truncverify.engine.options import Options
from truncverify.errors import InputError
from truncverify.report import json_lines
from truncverify.result import Result

SUMMARY = "Check certificates, with no search."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=text, metavar="CERTIFICATE", help="a JSON file, or a folder of them")
    parser.add_argument("--proof", action="store_true", help="print each proof")
    add_common_options(parser)
    parser.set_defaults(device="cpu")


def execute(arguments: Namespace, options: Options) -> Exit:
    from truncverify.engine.replays import as_replay, certificate_files, read_certificate, replay_run

    certificates, exits = [], []
    for word in arguments.files:
        for path in certificate_files(as_path(word, "certificate")):
            try:
                certificates.append((str(path), read_certificate(path)))
            except InputError as error:
                exits.append(refuse(error, arguments))

    def line(result: Result) -> str:
        replay = as_replay(result)
        return (json_lines.replay_line if arguments.json else type(replay).text)(replay, proof=arguments.proof)

    run = replay_run(certificates, options)
    finished = Display(run, line).follow()
    replays = [as_replay(result) for result in run.results]
    exits += [Exit.CONTRADICTED if each.verdict == "rejected" else Exit.UNDECIDED for each in replays if not each]
    if (given := len(certificates) + exits.count(Exit.BAD_INPUT)) > 1:
        print(
            f"\n{sum(map(bool, replays)):,} of {given:,} accepted.", file=sys.stderr if arguments.json else sys.stdout
        )
    return exit_for_run(run, exits, finished=finished)
