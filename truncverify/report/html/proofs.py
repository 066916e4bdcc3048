"""Readable proofs as HTML, within a size that keeps the page small however many there are."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from markupsafe import Markup

from truncverify.report.html.sheet import Sheet
from truncverify.result import ProofStep

BYTES_FOR_ALL_PROOFS = 2_800_000
_BYTES_PER_LINE = 50
_DEEPEST = 40


def lines(steps: Sequence[ProofStep]) -> Iterator[ProofStep]:
    """Every line, the outermost first."""
    while steps:
        yield from steps
        steps = [inner for step in steps for inner in step.steps]


def set_proofs(proofs: Sequence[tuple[Sheet, Sequence[ProofStep]]], room: int = BYTES_FOR_ALL_PROOFS) -> list[Markup]:
    """Short proofs go first and leave the room that they do not use to the long ones."""
    done: dict[int, Markup] = {}
    lengths = [sum(len(line.text) + _BYTES_PER_LINE for line in lines(steps)) for _, steps in proofs]
    for index in sorted(range(len(proofs)), key=lengths.__getitem__):
        done[index] = _set_proof(*proofs[index], room // (len(proofs) - len(done)))
        room -= len(done[index].encode(errors="replace"))
    return [done[index] for index in range(len(proofs))]


def _set_proof(sheet: Sheet, steps: Sequence[ProofStep], room: int) -> Markup:
    """Outer lines matter most: inner ones are the first to be set as plain code, and then to be left out."""
    shown: dict[int, Markup] = {}
    kept: list[ProofStep] = []
    for line in lines(steps):
        plain = sheet.prose(line.text, typeset=False)
        if (size := len(plain) + _BYTES_PER_LINE) > room:
            break
        shown[id(line)], room = plain, room - size
        kept.append(line)
    for line in kept:
        typeset = sheet.prose(line.text)
        if (extra := len(typeset) - len(shown[id(line)])) > room:
            break
        shown[id(line)], room = typeset, room - extra
    return _as_list(steps, lambda line: shown.get(id(line)), _DEEPEST)


def _as_list(steps: Sequence[ProofStep], html: Callable[[ProofStep], Markup | None], depth: int) -> Markup:
    items = []
    for index, step in enumerate(steps):
        line = html(step) if depth else None
        if line is None:
            count = sum(1 for _ in lines(steps[index:]))
            items.append(Markup('<li class="quiet">{:,} more line{} left out</li>').format(count, "s" * (count > 1)))
            break
        inner = _as_list(step.steps, html, depth - 1) if step.steps else ""
        items.append(Markup("<li>{}{}</li>").format(line, inner))
    return Markup("<ol>{}</ol>").format(Markup().join(items))
