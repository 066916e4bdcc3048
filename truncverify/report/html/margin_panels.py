"""Lays out a section as curves or as a heat map. The template draws them."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Context, Decimal, localcontext
from itertools import groupby, pairwise
from typing import NamedTuple

from truncverify.report.html.scales import WIDE, Ruler, SignedLog, Ticks, heights, number_label
from truncverify.report.margins.section import Axis, Sample, Section, State

WIDTH, HEIGHT = 340, 224
LEFT, RIGHT, TOP, BOTTOM = 58, 322, 24, 188
_INSET = 6
_SHADES = 4
_FAINT = 0.16
_MOST_DOTS = 40
_NO_VALUE = {
    "excluded": ("band", "outside the assumptions"),
    "undefined": ("undefined", "undefined"),
    "unknown": ("unknown", "not computed"),
}


class Shape(NamedTuple):
    kind: str
    """A key of the template's table of styles."""
    path: str
    opacity: float = 1


@dataclass
class Panel:
    across: Ruler
    up: Ruler | None
    """The second variable, in a heat map."""
    y_ticks: Ticks
    title: str = ""
    shapes: list[Shape] = field(default_factory=list)
    rings: list[tuple[float, float]] = field(default_factory=list)
    key: list[tuple[Shape, str]] = field(default_factory=list)


def panels(section: Section, *, mirrored: bool) -> list[Panel]:
    """``mirrored`` says that the statement's left side is the one that should be the greater."""
    with localcontext(WIDE):
        if len(section.axes) == 2:
            return [_heat_map(section)]
        sides = [_sides(section, mirrored)] if any(sample.sides for sample in section.samples) else []
        return [*sides, _margin(section)]


def _ruler(axis: Axis, start: float, end: float) -> Ruler:
    return Ruler(axis.nodes, axis.integer, start, end)


def _edges(places: Sequence[float], start: float, end: float) -> list[float]:
    return [start, *(round((one + other) / 2, 1) for one, other in pairwise(places)), end]


def _box(left: float, right: float, top: float, bottom: float) -> str:
    return f"M{left:g} {top:g}H{right:g}V{bottom:g}H{left:g}z"


def _line(points: Sequence[tuple[float, float]]) -> str:
    return "M" + " ".join(f"{x:g} {y:g}" for x, y in points)


def _dots(points: Sequence[tuple[float, float]]) -> str:
    return "".join(f"M{x:g} {y:g}h0" for x, y in points)


def _curve_panel(
    section: Section, title: str, values: list[Decimal], must_show: list[Decimal]
) -> tuple[Panel, Callable[[Decimal], float]]:
    up = heights(values, must_show, BOTTOM - _INSET, TOP + _INSET)
    across = _ruler(section.axes[0], LEFT, RIGHT)
    panel = Panel(across, None, up.ticks(), title + " (log scale)" * isinstance(up, SignedLog))
    edges, index = _edges(across.places, LEFT, RIGHT), 0
    for (state, drawn), run in groupby((sample.state, sample.margin is not None) for sample in section.samples):
        start, index = index, index + len(list(run))
        # An open end of the range is not worth a band.
        if not drawn and not (state == "excluded" and index - start == 1 and index in (1, len(edges) - 1)):
            box = _box(edges[start], edges[index], TOP, BOTTOM)
            panel.shapes.append(Shape(_NO_VALUE[state][0], box) if state in _NO_VALUE else Shape(state, box, _FAINT))
    return panel, up


def _stretches(values: Sequence[Decimal | None], joined: bool) -> list[list[int]]:
    """The runs of samples that a line may join. It must not bridge a gap, or what looks like a pole."""
    runs: list[list[int]] = []
    padded = [None, None, *values, None]
    for index, (before, last, value, after) in enumerate(zip(*(padded[shift:] for shift in range(4)), strict=False)):
        if value is None:
            continue
        pole = before and last and after and last * value < 0 and last / before > 1 < value / after
        if last is None or pole or not joined:
            runs.append([])
        runs[-1].append(index)
    return runs


def _sides(section: Section, mirrored: bool) -> Panel:
    values = [value for sample in section.samples for value in sample.sides or ()]
    panel, up = _curve_panel(section, "sides", values, [])
    for kind, which in (("left", mirrored), ("right", not mirrored)):
        side = [sample.sides[which] if sample.sides else None for sample in section.samples]
        points = {i: (panel.across.places[i], up(value)) for i, value in enumerate(side) if value is not None}
        runs = [[points[index] for index in run] for run in _stretches(side, not section.axes[0].integer)]
        # A run of one point is drawn as a short dash.
        panel.shapes.append(Shape(kind, "".join(_line(run) + "m-2 0h4" * (len(run) == 1) for run in runs)))
        panel.key.append((Shape(kind, ""), kind))
        panel.rings += [points[section.witness]] if section.witness in points else []
    return panel


def _margin(section: Section) -> Panel:
    margins = [sample.margin for sample in section.samples]
    values = [Decimal(0), *(value for value in margins if value is not None)]
    panel, up = _curve_panel(section, "margin", values, [min(values)])
    zero, places = up(Decimal(0)), panel.across.places
    points = {index: (places[index], up(value)) for index, value in enumerate(margins) if value is not None}
    pieces: dict[State, list[list[tuple[float, float]]]] = {"holds": [], "fails": []}
    for run in _stretches(margins, not section.axes[0].integer):
        pieces[section.samples[run[0]].state].append([points[run[0]]])
        for last, index in pairwise(run):
            was, state = section.samples[last].state, section.samples[index].state
            if state != was:
                (x0, y0), (x1, y1) = points[last], points[index]
                crossing = round(x0 + (x1 - x0) * ((zero - y0) / (y1 - y0) if y1 != y0 else 0.5), 1), zero
                pieces[was][-1].append(crossing)
                pieces[state].append([crossing])
            pieces[state][-1].append(points[index])
    panel.shapes.append(Shape("zero", f"M{LEFT} {zero:g}H{RIGHT}"))
    for state, lines in pieces.items():
        areas = "".join(_line([(line[0][0], zero), *line, (line[-1][0], zero)]) for line in lines)
        # Few points are marked, so that a coarse curve is not taken for the function and a narrow failure is seen.
        own = [point for index, point in points.items() if section.samples[index].state == state]
        coarse = section.axes[0].integer or len(points) <= _MOST_DOTS or len(own) <= _MOST_DOTS // 10
        dots = _dots(own if coarse else [line[0] for line in lines if len(line) == 1])
        shapes = (
            Shape(state, areas, _FAINT),
            Shape(f"{state}-line", "".join(map(_line, lines))),
            Shape(f"{state}-dots", dots),
        )
        panel.shapes += [shape for shape in shapes if shape.path]
    if section.witness is not None:
        panel.rings.append(points.get(section.witness, (places[section.witness], zero)))
    return panel


def _heat_map(section: Section) -> Panel:
    across, up = _ruler(section.axes[0], LEFT + _INSET, RIGHT - _INSET), _ruler(section.axes[1], BOTTOM - 4, TOP + 4)
    xs, ys = _edges(across.places, LEFT, RIGHT), _edges(up.places, BOTTOM, TOP)
    sizes = sorted(abs(sample.margin) for sample in section.samples if sample.margin)
    one_digit = Context(prec=1, Emax=WIDE.Emax, Emin=WIDE.Emin)
    steps = sorted({one_digit.plus(sizes[len(sizes) * n // _SHADES]) for n in range(1, _SHADES) if sizes})
    cells: dict[tuple[int, str, float, str], str] = defaultdict(str)
    width = len(across.places)
    for row, (bottom, top) in enumerate(pairwise(ys)):
        column = 0
        for shade, run in groupby(_shade(sample, steps) for sample in section.samples[row * width :][:width]):
            start, column = column, column + len(list(run))
            cells[shade] += _box(xs[start], xs[column], top, bottom)
    panel = Panel(across, up, up.ticks)
    for (_, kind, opacity, words), path in sorted(cells.items()):
        panel.shapes.append(Shape(kind, path, opacity))
        panel.key.append((panel.shapes[-1], words))
    if section.witness is not None:
        panel.rings.append((across.places[section.witness % width], up.places[section.witness // width]))
    return panel


def _shade(sample: Sample, steps: Sequence[Decimal]) -> tuple[int, str, float, str]:
    """Its place in the key, its style and opacity, and its words there."""
    if sample.state in _NO_VALUE:
        return 2 * _SHADES, _NO_VALUE[sample.state][0], 1, _NO_VALUE[sample.state][1]
    if sample.margin is None:
        return _SHADES + 1, sample.state, 0.2, sample.state
    if not sample.margin:
        return 0, "tight" if sample.state == "holds" else "fails", 0.22, f"{sample.state}, with equality"
    level = bisect_right(steps, abs(sample.margin))
    low, high = (number_label(steps[index]) if 0 <= index < len(steps) else "" for index in (level - 1, level))
    size = f"{low} to {high}" if low and high else f"{low} or more" if low else f"less than {high}"
    return (
        (level + 1) * (-1 if sample.margin > 0 else 1),
        sample.state,
        (30 + 20 * level) / 100,
        f"{sample.state} by {size}",
    )
