"""Readable proofs as HTML, within a size that keeps the page small however many there are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from truncverify.report.html.sheet import Sheet
from truncverify.result import ProofStep
from truncverify.result_text import counted

BYTES_FOR_ALL_PROOFS = 2_000_000
_BYTES_PER_LINE = 50
_DEEPEST = 40

_Position = tuple[int, ...]


def lines(steps: Sequence[ProofStep]) -> list[tuple[_Position, ProofStep]]:
    """Every line with its position in the tree, the outermost first."""
    found: list[tuple[_Position, ProofStep]] = [((index,), step) for index, step in enumerate(steps)]
    for position, step in found:
        found += [((*position, index), inner) for index, inner in enumerate(step.steps)]
    return found


def set_proofs(proofs: Sequence[tuple[Sheet, Sequence[ProofStep]]], room: int = BYTES_FOR_ALL_PROOFS) -> list[Markup]:
    """Short proofs go first and leave the room that they do not use to the long ones."""
    done: dict[int, Markup] = {}
    lengths = [sum(len(line.text) + _BYTES_PER_LINE for _, line in lines(steps)) for _, steps in proofs]
    for index in sorted(range(len(proofs)), key=lengths.__getitem__):
        done[index] = _set_proof(*proofs[index], room // (len(proofs) - len(done)))
        room -= len(done[index].encode(errors="replace"))
    return [done[index] for index in range(len(proofs))]


def _set_proof(sheet: Sheet, steps: Sequence[ProofStep], room: int) -> Markup:
    """Outer lines matter most: inner ones are the first to be set as plain code, and then to be left out."""
    shown: dict[_Position, Markup] = {}
    every_line = lines(steps)
    for position, line in every_line:
        plain = sheet.prose(line.text, typeset=False)
        if (size := len(plain) + _BYTES_PER_LINE) > room or len(position) > _DEEPEST:
            break
        shown[position], room = plain, room - size
    for position, line in every_line[: len(shown)]:
        typeset = sheet.prose(line.text, display=True)
        if (extra := len(typeset) - len(shown[position])) > room:
            break
        shown[position], room = typeset, room - extra
    return _as_list(steps, (), shown)


def _as_list(steps: Sequence[ProofStep], parent: _Position, shown: Mapping[_Position, Markup]) -> Markup:
    items = []
    for index, step in enumerate(steps):
        position = (*parent, index)
        if position not in shown:
            left_out = counted(len(lines(steps[index:])), "more line")
            items.append(Markup('<li class="quiet">{} left out</li>').format(left_out))
            break
        inner = _as_list(step.steps, position, shown) if step.steps else ""
        items.append(Markup("<li>{}{}</li>").format(shown[position], inner))
    return Markup("<ol>{}</ol>").format(Markup().join(items))
