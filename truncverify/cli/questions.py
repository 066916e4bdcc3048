"""What ``bound``, ``repair`` and ``loss`` have in common."""

from __future__ import annotations

from argparse import ArgumentParser

from truncverify.cli.grammar import WHOLE, add_common_options, text
from truncverify.engine.options import Options


def add_question_options(parser: ArgumentParser, certificates: str) -> None:
    add_common_options(parser)
    add = parser.add_argument
    add("--certificates", type=text, metavar="DIR", help=f"write {certificates}")
    add("--seed", type=WHOLE, default=Options.seed, metavar="N", help="for everything random (default: %(default)s)")
    add("--device", type=text, default=Options.device, metavar="auto|cpu|gpu", help="for the counterexample search")
    add("--no-cache", dest="cache", action="store_false", help="neither read nor write the cache of proofs")
