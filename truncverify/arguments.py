"""The command line's grammar."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Sequence
from typing import NoReturn

from truncverify import __version__
from truncverify.engine.options import TOLERANCE, Options
from truncverify.result_text import printable

_OPTION = re.compile(r"--|-[A-Za-z]|--?[A-Za-z][\w-]*|(-a|--[a-z][a-z-]+)=(?!=).*", re.DOTALL)
# Put before a word such as "-a**2 <= 0", so that argparse takes it for a value. No real argument can hold this.
_VALUE_MARK = "\0"
_EXIT_STATUS = """exit status:
  0  all as expected
  1  a verdict or an experiment contradicts what was expected, or a certificate is rejected
  2  bad input
  3  something is undecided or inconclusive
The lowest non-zero one that applies is returned. An internal error gives 70."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message.replace(_VALUE_MARK, "")))


def _text(word: str) -> str:
    return word.removeprefix(_VALUE_MARK)


def _number(kind: Callable[[str], float], description: str) -> Callable[[str], float]:
    def convert(word: str) -> float:
        try:
            return kind(_text(word))
        except ValueError:
            raise argparse.ArgumentTypeError(f"'{word}' is not {description}") from None

    return convert


_REAL, _WHOLE = _number(float, "a number"), _number(int, "a whole number")


def _entry(word: str) -> tuple[str, str]:
    name, equals, text = _text(word).partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{word}' has no '='; write it as in 'y = x/2'")
    return name.strip(), text.strip()


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="truncverify", description="Check the inequalities in theory papers.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        layout = argparse.RawDescriptionHelpFormatter
        return commands.add_parser(name, help=summary, description=summary, epilog=_EXIT_STATUS, formatter_class=layout)

    check = command("check", "Check one statement.")
    check.add_argument("statement", type=_text, metavar="STATEMENT", help="such as 'log(1 + x) <= x'")
    _add_claim_options(check)
    _add_run_options(check)

    verify = command("verify", "Check claim files, or with no file the two papers and their experiments.")
    verify.add_argument("files", nargs="*", type=_text, metavar="FILE", help="a claim file, or a folder of them")
    _add_repeatable(verify, "--only", metavar="GLOB", summary="keep the claims and experiments whose id matches")
    verify.add_argument("--report", type=_text, metavar="DIR", help="write DIR/index.html")
    verify.add_argument("--proof", action="store_true", help="print each proof")
    verify.add_argument("--full", action="store_true", help="run the papers' experiments at full size")
    _add_run_options(verify)
    verify.set_defaults(cross_check=True)

    replay = command("replay", "Check certificates, with no search.")
    replay.add_argument("files", nargs="+", type=_text, metavar="CERTIFICATE", help="a JSON file, or a folder of them")
    replay.add_argument("--proof", action="store_true", help="print each proof")
    _add_common_options(replay)
    replay.set_defaults(device="cpu")

    bound = command("bound", "Bracket the supremum or the infimum of an expression.")
    extreme = bound.add_mutually_exclusive_group(required=True)
    extreme.add_argument("--sup", type=_text, metavar="EXPRESSION", help="such as '(x - log(1 + x))/x**2'")
    extreme.add_argument("--inf", type=_text, metavar="EXPRESSION", help="likewise, for the infimum")
    bound.add_argument("--tolerance", type=_REAL, default=TOLERANCE, metavar="WIDTH", help="default: %(default)s")
    _add_claim_options(bound)
    _add_common_options(bound)

    repair = command("repair", "Find proved statements near a refuted one.")
    repair.add_argument("statement", type=_text, metavar="STATEMENT", help="such as 'x*(1 - x) <= 1/5'")
    _add_claim_options(repair)
    _add_common_options(repair)

    marked = [_VALUE_MARK + word if word.startswith("-") and not _OPTION.fullmatch(word) else word for word in words]
    if marked and marked[0] in commands.choices:
        # Subparsers alone would refuse a file that comes after an option.
        return commands.choices[marked[0]].parse_intermixed_args(marked[1:], argparse.Namespace(command=marked[0]))
    return parser.parse_args(marked)


def _add_repeatable(
    parser: argparse.ArgumentParser, *flags: str, metavar: str, summary: str, kind: Callable[[str], object] = _text
) -> None:
    parser.add_argument(*flags, action="append", default=[], type=kind, metavar=metavar, help=f"{summary}; repeatable")


def _add_claim_options(parser: argparse.ArgumentParser) -> None:
    _add_repeatable(parser, "-a", "--assume", metavar="ASSUMPTION", summary="a condition on the variables")
    _add_repeatable(parser, "--integer", metavar="NAME", summary="a variable that takes whole values only")
    _add_repeatable(parser, "--let", metavar="NAME=TEXT", summary="such as 'y = x/2' or 'f(t) = t**2'", kind=_entry)


def _add_common_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help="print one JSON object per line and nothing else")
    add("--timeout", type=_REAL, default=Options.timeout, metavar="SECONDS", help="per claim (default: %(default)s)")
    add("--memory", type=_REAL, default=Options.memory, metavar="GB", help="per worker (default: %(default)s)")
    add("--jobs", type=_WHOLE, metavar="N", help="worker processes (default: the usable cores)")


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    _add_common_options(parser)
    add = parser.add_argument
    add("--certificates", type=_text, metavar="DIR", help="write DIR/<id>.json for each proved or vacuous claim")
    add(
        "--seed",
        type=_WHOLE,
        default=Options.seed,
        metavar="N",
        help="for searches and experiments (default: %(default)s)",
    )
    add("--samples", type=_REAL, metavar="N", help="points to test per claim, up to 1e11, beyond the time limit")
    add("--device", type=_text, default=Options.device, metavar="auto|cpu|gpu", help="auto takes a usable GPU")
    add("--no-cache", dest="cache", action="store_false", help="neither read nor write the cache of proofs")
