"""A margin plot with the words that it needs, for the page, a notebook or a file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from truncverify.expression.graph import COMPARISONS
from truncverify.expression.printing import number_text
from truncverify.expression.syntax import parse
from truncverify.report.html import margin_panels
from truncverify.report.html.margin_panels import Panel
from truncverify.report.html.scales import number_label
from truncverify.report.margins.section import Section, State
from truncverify.result import Result, Verdict
from truncverify.result_text import counted

_MEANINGS = {
    "<": "the right side minus the left",
    "<=": "the right side minus the left",
    ">": "the left side minus the right",
    ">=": "the left side minus the right",
    "==": "minus the distance between the sides",
    "!=": "the distance between the sides",
}
_STATES: dict[State, str] = {"holds": "holds", "fails": "fails", "undefined": "is undefined"}
_BANDS = {
    "band": "Grey is outside the assumptions.",
    "undefined": "Amber is where the statement is undefined.",
    "unknown": "Violet could not be computed to certain digits.",
}


class Figure(NamedTuple):
    section: Section
    panels: list[Panel]
    origins: list[str]
    """For each axis: what its label takes from the variable, or nothing."""
    caption: str
    """With mathematics between backticks."""


def figure(result: Result, section: Section) -> Figure:
    tree = parse(result.claim.text.statement)
    single = tree.kind == "compare" and len(tree.operators) == 1
    relation = tree.operators[0] if single and result.claim.text.problem.statement.op in COMPARISONS else ""
    if not relation:
        # A condition with a name, or under ``not``, has no left and right that a reader could find.
        section = replace(section, samples=tuple(each._replace(sides=None) for each in section.samples))
    panels = margin_panels.panels(section, mirrored=relation.startswith(">"))
    rulers = [ruler for ruler in (panels[0].across, panels[0].up) if ruler]
    origins = [f" {'−' if r.origin > 0 else '+'} {number_text(abs(r.origin))}" if r.origin else "" for r in rulers]
    return Figure(section, panels, origins, " ".join(_sentences(result, section, relation, panels[-1])))


def _sentences(result: Result, section: Section, relation: str, panel: Panel) -> Iterator[str]:
    margins = [sample.margin for sample in section.samples if sample.margin is not None]
    if margins:
        yield f"The margin is {_MEANINGS.get(relation, 'that of the comparison that decides the statement')}."
    if section.held:
        yield f"Held at {', '.join(f'`{name} == {value}`' for name, value in section.held.items())}."
    if section.following:
        yield f"The assumptions determine {', '.join(f'`{name}`' for name in section.following)}."
    if section.witness is not None:
        yield f"The ring is the {'counterexample' if result.verdict is Verdict.REFUTED else 'point found'}."
    if panel.up is None:
        yield from (words for kind, words in _BANDS.items() if any(shape.kind == kind for shape in panel.shapes))
    states = [sample.state for sample in section.samples if sample.state not in ("excluded", "unknown")]
    if not states:
        yield "The statement was settled at no plotted point that satisfies the assumptions."
        return
    counts = {words: states.count(state) for state, words in _STATES.items() if state in states}
    found = " and ".join(f"{words} at {count:,}" for words, count in counts.items())
    least = f"; the least margin is {number_label(min(margins), 3)}" if margins else ""
    found = f"{found} of the" if len(counts) > 1 else f"{next(iter(counts))} at {'all' if states[1:] else 'the'}"
    yield f"The statement {found} {counted(len(states), 'point')} plotted{least}."
