"""Codac has contractors and no prover, so this is the textbook loop over them: contract, test the middle, bisect."""

import math
import time
from collections import deque
from typing import NamedTuple

import codac
from serving import ARITHMETIC, built, serve

FUNCTIONS = ("exp", "log", "sqrt", "abs", "min", "max", "sin", "cos", "tan", "asin", "acos", "atan")
FUNCTIONS += ("sinh", "cosh", "tanh")


def around(value):
    near = float(value)
    low = near if near <= value else math.nextafter(near, -math.inf)
    return codac.ScalarExpr(codac.Interval(low, near if near >= value else math.nextafter(near, math.inf)))


TABLE = ARITHMETIC | {name: getattr(codac, name) for name in FUNCTIONS}
TABLE["pow"] = lambda base, exponent: codac.sqr(base) if exponent == 2 else codac.pow(base, around(exponent))
TABLE["pi"] = lambda: codac.ScalarExpr(codac.Interval(math.pi, math.nextafter(math.pi, 4)))


class Constraint(NamedTuple):
    """0 stands in this relation to the margin."""

    relation: str
    margin: codac.AnalyticFunction
    contractor: codac.CtcInverse
    is_bound: bool

    @classmethod
    def of(cls, relation, program, names):
        point = codac.VectorVar(len(names))
        term = built(program, {"number": around, "variable": lambda name: point[names.index(name)]}, TABLE)
        margin = codac.AnalyticFunction([point], term)
        allowed = codac.Interval(-math.inf if relation == "ne" else 0, 0 if relation == "eq" else math.inf)
        is_bound = sorted(op for op, *_ in program) == ["number", "sub", "variable"]
        return cls(relation, margin, codac.CtcInverse(margin, allowed), is_bound)

    def excludes(self, box):
        """A contractor works on closed sets, and so keeps the points where a strict comparison is a tie."""
        return self.relation == "lt" and self.margin.eval(box).ub() <= 0

    def holds(self, point):
        value = self.margin.eval(point)
        low, high = value.lb(), value.ub()
        signs = {"lt": low > 0, "le": low >= 0, "eq": low == high == 0, "ne": low > 0 or high < 0}
        return not value.is_empty() and signs[self.relation]


def middle(low, high):
    if math.isfinite(high - low):
        return low / 2 + high / 2
    return 0.0 if low < 0 < high else 4 * low + 1 if low >= 0 else 4 * high - 1


def widest(box, sides, margin):
    """By width times slope where that is finite, or else on a scale that is logarithmic far out."""
    axes = [axis for axis, (low, high) in enumerate(sides) if low < middle(low, high) < high]
    if len(axes) > 1:
        slopes = margin.diff(box)
        effects = {axis: slopes(0, axis).mag() * (sides[axis][1] - sides[axis][0]) for axis in axes}
        if all(map(math.isfinite, effects.values())) and any(effects.values()):
            return max(axes, key=effects.get)
    return max(axes, key=lambda axis: _span(*sides[axis]), default=None)


def _span(low, high):
    if math.isfinite(high - low):
        return math.asinh(high) - math.asinh(low)
    return 4 / (1 + math.asinh(abs(middle(low, high))))


def contracted(box, constraints):
    for constraint in constraints:
        box = box if box.is_empty() else constraint.contractor.contract(box)
    return box


def decide(cases, names, integers, seconds):
    deadline, names, queue, verdict = time.process_time() + seconds, names or ["unused"], deque(), "proved"
    for case in cases:
        constraints = [Constraint.of(*comparison, names) for comparison in case]
        queue.append((contracted(codac.IntervalVector(len(names)), constraints), constraints))
    while queue:
        if time.process_time() > deadline:
            return "undecided"
        box, constraints = queue.popleft()
        box = contracted(box, [each for each in constraints if not each.is_bound])
        if box.is_empty() or any(each.excludes(box) for each in constraints[-1:]):
            continue
        sides = [(box[axis].lb(), box[axis].ub()) for axis in range(len(names))]
        centre = [middle(*side) for side in sides]
        if all(map(math.isfinite, centre)):
            point = [float(round(x)) if name in integers else x for name, x in zip(names, centre, strict=True)]
            if all(each.holds(codac.IntervalVector(point)) for each in reversed(constraints)):
                return "refuted"
        if (axis := widest(box, sides, constraints[-1].margin)) is None:
            verdict = "undecided"
            continue
        for ends in ((sides[axis][0], centre[axis]), (centre[axis], sides[axis][1])):
            half = codac.IntervalVector(box)
            half[axis] = codac.Interval(*ends)
            queue.append((half, constraints))
    return verdict


if __name__ == "__main__":
    serve(decide)
