"""The parser, and the options that several commands take."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Sequence
from typing import NoReturn

from truncverify.engine.options import Options
from truncverify.result_text import printable

_OPTION = re.compile(r"--|-[A-Za-z]|--?[A-Za-z][\w-]*|(-a|--[a-z][a-z-]+)=(?!=).*", re.DOTALL)
# Put before a word such as "-a**2 <= 0", so that argparse takes it for a value. No real argument can hold this.
_VALUE_MARK = "\0"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message.replace(_VALUE_MARK, "")))


def marked(words: Sequence[str]) -> list[str]:
    return [_VALUE_MARK * _is_value(before, word) + word for before, word in zip(["", *words], words, strict=False)]


def _is_value(before: str, word: str) -> bool:
    """In '--sup -x', what looks like an option is an expression."""
    if before in ("--sup", "--inf"):
        return word.startswith("-") and not word.startswith("--")
    return word.startswith("-") and not _OPTION.fullmatch(word)


def text(word: str) -> str:
    return word.removeprefix(_VALUE_MARK)


def _number(kind: Callable[[str], float], description: str) -> Callable[[str], float]:
    def convert(word: str) -> float:
        try:
            return kind(text(word))
        except ValueError:
            raise argparse.ArgumentTypeError(f"'{word}' is not {description}") from None

    return convert


REAL, WHOLE = _number(float, "a number"), _number(int, "a whole number")


def add_repeatable(
    parser: argparse.ArgumentParser, *flags: str, metavar: str, summary: str, kind: Callable[[str], object] = text
) -> None:
    parser.add_argument(*flags, action="append", default=[], type=kind, metavar=metavar, help=f"{summary}; repeatable")


def add_common_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help="print one JSON object per line and nothing else")
    add("--timeout", type=REAL, default=Options.timeout, metavar="SECONDS", help="per claim (default: %(default)s)")
    add("--memory", type=REAL, default=Options.memory, metavar="GB", help="per worker (default: %(default)s)")
    add("--jobs", type=WHOLE, metavar="N", help="worker processes (default: the usable cores)")


def add_run_options(parser: argparse.ArgumentParser) -> None:
    add_common_options(parser)
    add = parser.add_argument
    add("--certificates", type=text, metavar="DIR", help="write DIR/<id>.json for each proved or vacuous claim")
    add(
        "--seed",
        type=WHOLE,
        default=Options.seed,
        metavar="N",
        help="for searches and experiments (default: %(default)s)",
    )
    add("--samples", type=REAL, metavar="N", help="points to test per claim, up to 1e11, beyond the time limit")
    add("--device", type=text, default=Options.device, metavar="auto|cpu|gpu", help="auto takes a usable GPU")
    add("--scheduler", type=text, metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    add("--no-cache", dest="cache", action="store_false", help="neither read nor write the cache of proofs")
