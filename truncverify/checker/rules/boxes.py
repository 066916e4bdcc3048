"""Signs by subdivision."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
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
        return {name: side.ball for name, side in self.sides.items()}

    def halves(self, name: str, where: fmpq) -> list[Box]:
        side, cut = self.sides[name], arb(where)
        require(cut.is_exact(), "a cut must be a binary fraction")
        parts = side._replace(high=cut, high_open=False), side._replace(low=cut, low_open=False)
        return [Box(self.sides | {name: side.meet(part)}, self.use_facts) for part in parts]

    def face(self, name: str, rate: arb) -> Box:
        """Where a function with this slope is least."""
        end = self.sides[name].low if rate >= 0 else self.sides[name].high
        require((rate >= 0 or rate <= 0) and end.is_finite(), "the term may not be monotone up to a face")
        return Box(self.sides | {name: Interval(end, end)}, use_facts=False)


def walk_tree(first: Box, steps: list[str], apply: Callable[[Box, str], list[Box]]) -> None:
    """Left first. ``apply`` is for the steps other than ``split``."""
    waiting = [first]
    for step in steps:
        require(waiting, "there are steps left over")
        box, words = waiting.pop(), step.split()
        is_split = len(words) == 3 and words[0] == "split" and words[1] in box.sides
        waiting += reversed(box.halves(words[1], fmpq(words[2])) if is_split else apply(box, step))
    require(not waiting, "a box is left over")


def boxes(goal: Goal, steps: list[str]) -> list[Goal]:
    """A sign that holds on each box of a cover holds throughout. The steps walk a tree of boxes.

    ``split x c`` cuts a box at x = c. ``face x`` moves to the face where a term that is monotone in x is least.
    ``range`` closes a box by intervals, which show the sign or that a fact fails. ``taylor n`` uses a Taylor form.
    """
    require(goal.target.signs in (POSITIVE, NONNEGATIVE), "the target must be a lower bound")
    walk_tree(first_box(goal), steps, partial(apply_step, goal))
    return []


def first_box(goal: Goal) -> Box:
    names = sorted(goal.target.term.free.union(*(term.free for term in goal.context.facts)))
    return Box({name: goal.context.ranges.of(symbol(name)) for name in names})


def apply_step(goal: Goal, box: Box, step: str) -> list[Box]:
    term, signs = goal.target
    relevant = Box({name: box.sides[name] for name in sorted(term.free)})
    try:
        match step.split():
            case ["face", name] if name in term.free:
                return [box.face(name, slope(term, relevant.balls, name))]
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
