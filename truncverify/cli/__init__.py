"""The ``truncverify`` command. Each subcommand is a module with ``SUMMARY``, ``add_arguments`` and ``execute``."""

from __future__ import annotations

import argparse
import io
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields

from truncverify import __version__
from truncverify.cli import bound, check, loss, repair, replay, verify
from truncverify.cli.exits import EXIT_STATUS, Exit, complain, refuse
from truncverify.cli.grammar import Parser, marked
from truncverify.engine.options import Options
from truncverify.errors import InputError, InternalError

_COMMANDS = {"check": check, "verify": verify, "replay": replay, "bound": bound, "repair": repair, "loss": loss}


def main(words: Sequence[str] | None = None) -> int:
    # A stream that was closed at the start is None.
    sys.stdout, sys.stderr = (stream or io.StringIO() for stream in (sys.stdout, sys.stderr))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return _run_command(parse_arguments(sys.argv[1:] if words is None else words))
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except OSError as error:
        closed = isinstance(error, BrokenPipeError)
        if not closed:
            complain(error)
        # Python flushes again on its way out, and would complain.
        sys.stdout = sys.stderr = io.StringIO()
        return Exit.CLOSED_PIPE if closed else Exit.BAD_INPUT
    except Exception as error:
        from traceback import format_exc

        complain(error if isinstance(error, InternalError) else InternalError(format_exc()))
        return Exit.INTERNAL_ERROR


def parse_arguments(words: Sequence[str]) -> Namespace:
    parser = Parser(prog="truncverify", description="Check the inequalities in theory papers.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in _COMMANDS.items():
        summary, layout = command.SUMMARY, argparse.RawDescriptionHelpFormatter
        exits = getattr(command, "EXITS", EXIT_STATUS)
        command.add_arguments(
            commands.add_parser(name, help=summary, description=summary, epilog=exits, formatter_class=layout)
        )
    words = marked(words)
    if words and words[0] in commands.choices:
        # Subparsers alone would refuse a file that comes after an option.
        return commands.choices[words[0]].parse_intermixed_args(words[1:], Namespace(command=words[0]))
    return parser.parse_args(words)


def _run_command(arguments: Namespace) -> Exit:
    try:
        given = vars(arguments)
        options = Options(**{field.name: given[field.name] for field in fields(Options) if field.name in given})
        return Exit(_COMMANDS[arguments.command].execute(arguments, options))
    except InputError as error:
        return refuse(error, arguments)
