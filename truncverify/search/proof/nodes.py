"""The graph that the search grows: goals, the moves tried on each, and how far each seems from a proof."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import inf, log1p, log2

from truncverify.checker.goal import Goal
from truncverify.checker.proof import Step
from truncverify.search.proof.as_written import PartCovering
from truncverify.search.proof.plans import Move, Plan
from truncverify.search.proof.position import REMOVABLE, Position
from truncverify.search.proof.tactics import Tactic

_PER_STEP, _PER_FURTHER_GOAL = 0.05, 0.12
_IMPATIENCE = 0.35
"""How much harder a move looks each time that the work spent on it grows by a factor of e."""
_FIRST_WORK, _BY_BOXES = 300, 20.0


def difficulty(goal: Goal) -> float:
    """A first guess, from the size of the target."""
    factors = [base for base, _ in goal.context.split(goal.target.term)[1]]
    if not factors:
        return 4.0
    atoms = {each for base in factors for each in base.all_atoms if each.free}
    tangled = sum(each.kind != "variable" for each in atoms)
    degrees = sum(max(base.coefficients(each)) for base in factors for each in base.atoms if each.kind in REMOVABLE)
    return 0.8 * (len(atoms) - tangled) + 0.3 * tangled + 0.4 * float(degrees) + 0.8 * log2(1 + sum(map(len, factors)))


@dataclass(eq=False)
class Draft:
    """A plan that has been carried out as far as it goes."""

    plan: Plan
    goal: Goal
    parts: list[Draft | Node]

    @property
    def goals(self) -> list[Node]:
        return [node for part in self.parts for node in (part.goals if isinstance(part, Draft) else [part])]

    @property
    def proof(self) -> Step | None:
        parts = [part.proof for part in self.parts]
        steps = tuple(part for part in parts if part is not None)
        return Step(self.plan.rule, self.plan.arguments, steps) if len(steps) == len(parts) else None


@dataclass(eq=False)
class Option:
    move: Move
    draft: Draft | None = None
    open_goals: list[Node] = field(default_factory=list)
    invalid: bool = False
    work: int = 0

    def distance(self, node: Node) -> float:
        if self.invalid:
            return inf
        if self.draft is None:
            # A move in hand is tried before another tactic of the same cost is consulted.
            return node.guess + self.move.cost - 0.5
        distances = [inf if goal.active else goal.distance for goal in self.open_goals if goal.proof is None]
        if not distances:
            return 0.0
        hardest = max(distances)
        rest = _PER_FURTHER_GOAL * (sum(distances) - hardest) if hardest < inf else 0.0
        return hardest + rest + _PER_STEP + self.move.cost


@dataclass(eq=False)
class Node:
    position: Position
    guess: float
    distance: float
    proof: Step | None = None
    false: bool = False
    """The goal fails at a sample point."""
    active: bool = False
    tactics: list[tuple[float, Tactic]] | None = None
    """Those not yet consulted; None before the goal is first looked at."""
    options: list[Option] = field(default_factory=list)
    coverings: list[PartCovering] | None = field(default_factory=list)
    """Of the parts of a claim that boxes may yet settle as they were written; None before they are looked for."""
    work_on_boxes: int = 0

    def is_turn_of_boxes(self, chosen: Option | None) -> bool:
        if not self.coverings:
            return self.coverings is None
        head_start, ratio = self.coverings[0].handicap
        is_exhausted, work_on_algebra = chosen is None and not self.tactics, sum(each.work for each in self.options)
        return is_exhausted or work_on_algebra > head_start + ratio * self.work_on_boxes

    def choose(self) -> Option | None:
        """Update ``distance`` and give the option to work on, or None to consult the next tactic."""
        self.distance = self.guess + self.tactics[0][0] if self.tactics else inf
        lowest, chosen = self.distance, None
        for option in self.options:
            distance = option.distance(self)
            self.distance = min(self.distance, distance)
            if (score := distance + _IMPATIENCE * log1p(option.work / _FIRST_WORK)) < lowest:
                lowest, chosen = score, option
        self.distance = self.distance if self.coverings == [] else min(self.distance, _BY_BOXES)
        return chosen
