"""A claim given on the command line."""

from __future__ import annotations

import argparse
from argparse import Namespace

from truncverify.cli.grammar import add_repeatable, text
from truncverify.errors import InputError
from truncverify.reading.claim import ClaimText


def add_claim_options(parser: argparse.ArgumentParser) -> None:
    add_repeatable(parser, "-a", "--assume", metavar="ASSUMPTION", summary="a condition on the variables")
    add_repeatable(parser, "--integer", metavar="NAME", summary="a variable that takes whole values only")
    add_repeatable(parser, "--let", metavar="NAME=TEXT", summary="such as 'y = x/2' or 'f(t) = t**2'", kind=_entry)


def _entry(word: str) -> tuple[str, str]:
    name, equals, value = text(word).partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{word}' has no '='; write it as in 'y = x/2'")
    return name.strip(), value.strip()


def claim_text(statement: str, arguments: Namespace) -> ClaimText:
    let = dict(arguments.let)
    if len(let) < len(arguments.let):
        raise InputError("a name is given twice", place="let")
    return ClaimText(statement, tuple(arguments.assume), let, integers=tuple(arguments.integer))
