"""In a worker: from a question to the samples of a plot."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import product

from truncverify.engine.options import Options
from truncverify.engine.questions import Answer
from truncverify.errors import InputError, suggestion
from truncverify.evaluate.precise import Undefined, Unknown
from truncverify.expression.build import build
from truncverify.expression.graph import Expr, number
from truncverify.expression.printing import to_text
from truncverify.reading.claim import Claim, ClaimText
from truncverify.report.margins.framing import Frame, approximately
from truncverify.report.margins.measuring import Meter
from truncverify.report.margins.section import Axis, Section, SectionQuestion
from truncverify.result import Result, Verdict

_LEAST_ON_CURVE, _LEAST_ON_SIDE, _MOST_ON_SIDE = 12, 16, 60
# Cheap claims get no more nodes than this work each would pay for.
_LEAST_COST_ON_CURVE = 500


def answer(question: SectionQuestion, options: Options, progress: Callable[[Result], None]) -> Answer[Section]:
    return Answer(Claim(ClaimText(question.statement)), Verdict.UNDECIDED, answer=section(question))


def section(question: SectionQuestion) -> Section:
    """Raises InputError if there is nothing to draw, or if the question names what the claim does not have."""
    chosen = _chosen_axes(question)
    meter = Meter(question.problem)
    start = {name: _constant(text, name) for name, text in question.start.items()}
    frame = Frame(meter, start, [*chosen, *question.held])
    if held := {name: _constant(text, name) for name, text in question.held.items()}:
        if fractional := [name for name in held if name in frame.integers and approximately(held[name]) % 1]:
            raise InputError("must be a whole number", place=fractional[0])
        frame.point = dict(frame.moved(held))
    if not question.is_witness:
        frame.make_ordinary(held)
    affordable = int(question.work / meter.cost)
    names = chosen or _axes(frame, [name for name in frame.free if name not in held], affordable)
    if len(names) == 1:
        steps = max(_LEAST_ON_CURVE, min(affordable, question.work // _LEAST_COST_ON_CURVE))
    else:
        steps = max(_LEAST_ON_SIDE, min(math.isqrt(affordable), _MOST_ON_SIDE))
    through_witness = question.is_witness and all(start[name] is value for name, value in held.items())

    axes, exact = [], []
    for name in names:
        zoom = question.is_witness and affordable >= _LEAST_ON_CURVE
        ends = _ends(question, name) or frame.window(name, zoom=zoom, widen=len(names) > 1)
        nodes = {node: number(node) for node in _nodes(*ends, steps, name in frame.integers, name)}
        centre = approximately(frame.point[name])
        through_witness &= ends[0] <= centre <= ends[1]
        if through_witness:
            # The witness takes the nearest node's place, so that no failure is too narrow to be drawn.
            nearest = min(nodes, key=lambda node: abs(node - centre))
            nodes = {node: value for node, value in nodes.items() if node != nearest or node in ends}
            nodes = dict(sorted((nodes | {centre: frame.point[name]}).items()))
        axes.append(Axis(name, tuple(nodes), name in frame.integers))
        exact.append(list(nodes.values()))
    places = [dict(zip(reversed(names), values, strict=True)) for values in product(*reversed(exact))]
    return Section(
        tuple(axes),
        tuple(meter.sample(frame.moved(place)) for place in places),
        {name: to_text(frame.point[name]) for name in frame.free if name not in names},
        tuple(frame.following),
        places.index({name: frame.point[name] for name in names}) if through_witness else None,
    )


def _chosen_axes(question: SectionQuestion) -> list[str]:
    variables = list(question.problem.variables)
    chosen = list(dict.fromkeys([*question.axes, *question.ranges]))
    for name in (*chosen, *question.held):
        if name not in variables:
            raise InputError(f"'{name}' is not a variable of this claim{suggestion(name, variables)}")
        if name in chosen and name in question.held:
            raise InputError(f"'{name}' cannot both vary and be held")
    if len(chosen) > 2:
        raise InputError(f"at most two variables can vary, not {len(chosen)}")
    return chosen


def _axes(frame: Frame, free: list[str], affordable: int) -> list[str]:
    if not free:
        raise InputError("no variable is left to vary")
    if len(free) == 2 and affordable >= _LEAST_ON_SIDE**2:
        # Latin letters sort first, and tend to be the arguments where Greek names are the parameters.
        return sorted(free, key=len)
    return [frame.most_telling(free, affordable // 3)]


def _constant(text: str, name: str) -> Expr:
    try:
        value = build(text, condition=False)
        if not value.free:
            approximately(value)
            return value
    except InputError as error:
        raise error.within(name) from None
    except (Undefined, Unknown, OverflowError):
        pass
    raise InputError(f"'{text[:50]}' is not a number that a plot can place", place=name)


def _ends(question: SectionQuestion, name: str) -> tuple[Fraction, Fraction] | None:
    if name not in question.ranges:
        return None
    low, high = (approximately(_constant(text, name)) for text in question.ranges[name])
    if low >= high:
        raise InputError("a range must be (low, high) with low < high", place=name)
    return low, high


def _nodes(low: Fraction, high: Fraction, steps: int, integer: bool, name: str) -> list[Fraction]:
    if not integer:
        return [low + (high - low) * index / steps for index in range(steps + 1)]
    first, last = math.ceil(low), math.floor(high)
    if first >= last:
        raise InputError("the range holds fewer than two whole numbers", place=name)
    return sorted({Fraction(first + (last - first) * index // steps) for index in range(steps + 1)})
