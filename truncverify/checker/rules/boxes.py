"""Signs by subdivision."""

from __future__ import annotations

from typing import NamedTuple

from flint import arb, fmpq

from truncverify.algebra.interval import Interval
from truncverify.algebra.ranges import Ranges
from truncverify.algebra.signs import NONNEGATIVE, POSITIVE
from truncverify.algebra.taylor import MAX_ORDER, NotAnalytic, slope, taylor_form
from truncverify.algebra.terms import symbol
from truncverify.checker.goal import Goal, Rejected, require


class Box(NamedTuple):
    sides: dict[str, Interval]
    use_facts: bool = True
    """False on a face that stands for a whole box, since the face itself need not satisfy the facts."""

    @property
    def balls(self) -> dict[str, arb]:
        if not all(side.bounded for side in self.sides.values()):
            raise NotAnalytic
        return {
            name: side.low if side.low == side.high else side.low.union(side.high) for name, side in self.sides.items()
        }


def boxes(goal: Goal, steps: list[str]) -> list[Goal]:
    """A sign that holds on each box of a cover holds throughout. The steps walk a tree of boxes, left first.

    ``split x c`` cuts a box at x = c. ``face x`` moves to the face where a term that is monotone in x is least.
    ``range`` closes a box by intervals, which show the sign or that a fact fails. ``taylor n`` uses a Taylor form.
    """
    require(goal.target.signs in (POSITIVE, NONNEGATIVE), "the target must be a lower bound")
    waiting = [first_box(goal)]
    for step in steps:
        require(waiting, "there are steps left over")
        waiting += reversed(apply_step(goal, waiting.pop(), step))
    require(not waiting, "a box is left over")
    return []


def first_box(goal: Goal) -> Box:
    names = sorted(goal.target.term.free.union(*(term.free for term in goal.context.facts)))
    return Box({name: goal.context.ranges.of(symbol(name)) for name in names})


def apply_step(goal: Goal, box: Box, step: str) -> list[Box]:
    term, signs = goal.target
    relevant = Box({name: box.sides[name] for name in sorted(term.free)})
    try:
        match step.split():
            case ["split", name, where] if name in box.sides:
                side, cut = box.sides[name], arb(fmpq(where))
                require(cut.is_exact(), "a cut must be a binary fraction")
                halves = (
                    side.meet(side._replace(high=cut, high_open=False)),
                    side.meet(side._replace(low=cut, low_open=False)),
                )
                return [Box(box.sides | {name: half}, box.use_facts) for half in halves]
            case ["face", name] if name in term.free:
                side, rate = box.sides[name], slope(term, relevant.balls, name)
                require(rate >= 0 or rate <= 0, "the term may not be monotone on a box")
                return [Box(box.sides | {name: Interval.around(side.low if rate >= 0 else side.high)}, use_facts=False)]
            case ["range"]:
                ranges = Ranges({symbol(name): side for name, side in box.sides.items()})
                facts = goal.context.facts.items() if box.use_facts else ()
                closed = ranges.of(term).signs <= signs or any(not ranges.of(t).signs & s for t, s in facts)
            case ["taylor", order] if 2 <= int(order) <= MAX_ORDER:
                closed = Interval.around(taylor_form(term, relevant.balls, int(order))).signs <= signs
            case _:
                raise Rejected("a step on a box cannot be read")
    except NotAnalytic:
        raise Rejected("the term may not be analytic on a box") from None
    require(closed, "an enclosure on a box has the wrong sign")
    return []
