"""A result in words, for ``print`` and the terminal."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from truncverify.reading.claim import ClaimText
    from truncverify.result import Evidence, ProofStep, Result

_INDENT = "  "
_COMMENT = re.compile(r"#[^\n]*")
_DERIVATIVE = re.compile(r"\bdiff\((\w+)\((\w+)\), \2\)")


def printable(text: str) -> str:
    """One line, with control characters spelled out so that users' text cannot drive the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def one_line(text: str) -> str:
    """Readable text in the claim language, without its comments and line breaks. Its meaning is the same."""
    return " ".join("".join(c if c.isprintable() else " " for c in _COMMENT.sub("", text)).split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def point_text(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def status(result: Result) -> str:
    """The verdict. Only a claim that was tested somewhere may be called tested."""
    tested = result.evidence is not None and (result.evidence.points or result.evidence.examples)
    return "tested, not proved" if result.verdict == "undecided" and tested else str(result.verdict)


def headline(result: Result) -> str:
    words = status(result)
    if words != result.verdict:
        words = f"{result.verdict} ({words})"
    return printable(f"{words}: {result.claim.text.statement}")


def brief(result: Result) -> str:
    """The verdict and its most telling fact, on one line."""
    if result.witness:
        return printable(", in ".join([f"{result.verdict} at {point_text(result.witness)}", *_link(result)]))
    reason = result.message.partition("\n")[0]
    return printable(f"{status(result)}; {reason}" if reason else status(result))


def details(result: Result, *, proof: bool = True) -> list[str]:
    """The indented lines beneath a headline."""
    lines = [*_facts(result), *(proof_lines(result.proof) if proof else ())]
    return [_INDENT + printable(line) for line in lines]


def _facts(result: Result) -> Iterator[str]:
    if reading := result.claim.reading:
        yield from (line for line in premises(result.claim.text) if not line.startswith("define"))
        yield from (f"read from {' '.join(reading.latex.split())}", *reading.conventions)
    elif result.verdict != "error":
        yield from (line for line in premises(result.claim.text) if not line.startswith(("define", "let")))
    if result.witness:
        yield f"{'counterexample:' if result.verdict == 'refuted' else 'at'} {point_text(result.witness)}"
    if failed := result.comparison:
        yield from (f"the chain breaks at {link}" for link in _link(result))
        yield f"{failed.left} {failed.relation} {failed.right} fails{' there' * bool(result.witness)}:"
        yield f"{_INDENT}left side  = {failed.left_value}"
        yield f"{_INDENT}right side = {failed.right_value}"
    if result.undefined:
        yield result.undefined
    if result.evidence and result.verdict == "undecided":
        yield from _evidence(result.evidence)
    if result.message:
        yield from result.message.split("\n")


def _link(result: Result) -> Iterator[str]:
    from truncverify.chains import ChainLink

    if isinstance(result.comparison, ChainLink):
        yield f"link {result.comparison.link} of {result.comparison.links}"


def _evidence(evidence: Evidence) -> Iterator[str]:
    tried = [f"{counted(evidence.points, 'point')} on the {evidence.device.upper()}"] if evidence.points else []
    tried += [counted(evidence.examples, "Hypothesis example")] if evidence.examples else []
    if tried:
        yield f"no counterexample among {' and '.join(tried)}"
    if evidence.smallest_margin is not None:
        where = f" at {point_text(evidence.tightest_point)}" if evidence.tightest_point else ""
        yield f"smallest margin {evidence.smallest_margin}{where}"


def premises(claim: ClaimText) -> Iterator[str]:
    """All that a claim's meaning depends on besides its statement."""
    if claim.assume:
        yield f"assuming {', '.join(claim.assume)}"
    if claim.integers:
        yield f"for whole {', '.join(claim.integers)}"
    for table, entries in (("define", claim.define), ("let", claim.let)):
        yield from (f"{table} {head} = {text}" for head, text in entries.items())


def proof_lines(steps: Iterable[ProofStep], indent: str = "") -> Iterator[str]:
    for step in steps:
        text = _DERIVATIVE.sub(r"\1'(\2)", step.text)
        yield f"{indent}- {text.replace('`', '').replace(' == ', ' = ')}"
        yield from proof_lines(step.steps, indent + _INDENT)
