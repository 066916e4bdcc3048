"""A claim given on the command line."""

from __future__ import annotations

import argparse
import sys
from argparse import Namespace

from truncverify.cli.grammar import add_repeatable, text
from truncverify.errors import InputError
from truncverify.reading.claim import Claim, ClaimText
from truncverify.reading.latex import from_latex
from truncverify.result_text import premises, printable


def add_claim_options(parser: argparse.ArgumentParser) -> None:
    add_repeatable(parser, "-a", "--assume", metavar="ASSUMPTION", summary="a condition on the variables")
    add_repeatable(parser, "--integer", metavar="NAME", summary="a variable that takes whole values only")
    add_repeatable(parser, "--let", metavar="NAME=TEXT", summary="such as 'y = x/2' or 'f(t) = t**2'", kind=_entry)
    parser.add_argument("--latex", action="store_true", help="the formula is LaTeX; the options may be either")


def _entry(word: str) -> tuple[str, str]:
    name, equals, value = text(word).partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{word}' has no '='; write it as in 'y = x/2'")
    return name.strip(), value.strip()


def given_claim(statement: str, arguments: Namespace) -> Claim:
    let = dict(arguments.let)
    if len(let) < len(arguments.let):
        raise InputError("a name is given twice", place="let")
    claim = Claim(ClaimText(statement, tuple(arguments.assume), let, integers=tuple(arguments.integer)))
    return from_latex(claim) if arguments.latex else claim


def claim_text(statement: str, arguments: Namespace) -> ClaimText:
    """For a command whose answer does not show the claim, so what was read from LaTeX is shown here."""
    claim = given_claim(statement, arguments)
    if claim.error:
        raise claim.error
    if claim.reading:
        lines = [f"read as {claim.text.statement}", *premises(claim.text), *claim.reading.conventions]
        print("\n  ".join(map(printable, lines)), file=sys.stderr if arguments.json else sys.stdout)
    return claim.text
