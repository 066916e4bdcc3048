"""``Result.plot``."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from pathlib import Path

from truncverify.engine.options import Options
from truncverify.errors import InputError
from truncverify.files import write_whole
from truncverify.report.html.environment import environment
from truncverify.report.html.margin_figure import Figure, figure
from truncverify.report.html.sheet import Sheet
from truncverify.report.margins.asking import find_section, question_of
from truncverify.report.margins.section import Section
from truncverify.report.notebook.cards import card
from truncverify.result import Result
from truncverify.result_text import headline, premises, printable

_WORK, _SECONDS = 200_000, 30
_HEADING_WIDTH, _CAPTION_WIDTH, _MOST_LINES = 90, 100, 6


class Plot:
    """A claim's margin. A notebook shows it, and ``save`` writes it as SVG."""

    def __init__(self, result: Result, drawn: Figure) -> None:
        self._result, self._figure = result, drawn

    @property
    def section(self) -> Section:
        """The numbers behind the picture."""
        return self._figure.section

    @property
    def svg(self) -> str:
        text = self._result.claim.text
        heading = printable("; ".join([headline(self._result), *premises(text)]))
        file = environment(set()).get_template("margin.svg")
        return file.render(
            sheet=Sheet(set(), text),
            figure=self._figure,
            heading=textwrap.wrap(heading, _HEADING_WIDTH, max_lines=_MOST_LINES),
            caption=textwrap.wrap(str(self), _CAPTION_WIDTH, max_lines=_MOST_LINES),
        )

    def save(self, path: str | os.PathLike[str]) -> Path:
        target = Path(path)
        if target.suffix.lower() != ".svg":
            raise InputError("a plot is saved as SVG, so the name must end in .svg", place=str(target))
        try:
            write_whole(target, self.svg)
        except OSError as error:
            raise InputError(f"cannot write the plot here: {error.strerror}", place=str(target)) from None
        return target

    def __str__(self) -> str:
        return self._figure.caption.replace("`", "").replace(" == ", " = ")

    def __repr__(self) -> str:
        names = " and ".join(axis.name for axis in self.section.axes)
        return f"<Plot of the margin against {names}; .save('margin.svg') writes it>"

    def _repr_html_(self) -> str:
        return card("plot", f"{headline(self._result)}\n{self}", [self._result], figure=self._figure)

    def _repr_svg_(self) -> str:
        return self.svg


def plot(result: Result, axes: Sequence[object], settings: Mapping[str, object]) -> Plot:
    if wrong := [axis for axis in axes if not isinstance(axis, str)]:
        raise InputError(f"expected a variable's name, not {wrong[0]!r}; for a range, write plot(x=(0, 1))")
    ranges, held = {}, {}
    for name, value in settings.items():
        if isinstance(value, tuple | list) and len(value) == 2:
            ranges[name] = _as_text(value[0], name), _as_text(value[1], name)
        else:
            held[name] = _as_text(value, name)
    question = replace(question_of(result, _WORK), axes=tuple(map(str, axes)), ranges=ranges, held=held)
    return Plot(result, figure(result, find_section(question, Options(timeout=_SECONDS))))


def _as_text(value: object, name: str) -> str:
    """A number is read as it prints, so 0.1 is 1/10 here as it is in a claim."""
    if isinstance(value, bool) or not isinstance(value, str | Real | Decimal):
        raise InputError(f"expected a value such as 0.5 or 'pi/2', or a range (low, high), not {value!r}", place=name)
    return str(value)
