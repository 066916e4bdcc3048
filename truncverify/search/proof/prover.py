"""Best-first search over a graph of goals. Tactics propose moves, and the checker's own rules carry them out."""

from __future__ import annotations

import time
from collections.abc import Hashable
from contextlib import suppress
from math import inf, log1p

from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.effort import at_most
from truncverify.algebra.signs import Signs
from truncverify.algebra.terms import Term, Unsupported
from truncverify.checker.context import PRECISION
from truncverify.checker.goal import Goal, Rejected
from truncverify.checker.proof import Step
from truncverify.checker.rules import RULES
from truncverify.checker.rules.cover import other_parts
from truncverify.expression.graph import conjuncts
from truncverify.search.proof.as_written import coverings
from truncverify.search.proof.cloud import Cloud
from truncverify.search.proof.nodes import Draft, Node, Option, difficulty
from truncverify.search.proof.plans import Move, Next, Plan
from truncverify.search.proof.position import Position, cleared_size
from truncverify.search.proof.tactics import quick_proof, tactics_for

_LONGEST_PATH, _LARGEST_TARGET, _MOST_OPERATIONS = 120, 20_000, 1_000_000
_OVERDRAFT, _MOST_STUBBORN = 30_000, 12
_TRIVIAL_DISTANCE, _BOXES_AT_A_TIME = 4.0, 8
# Numbers and terms that outgrow floats or the stack end a line of search, like any step that is not valid.
_DEAD_ENDS = (Unsupported, Rejected, OverflowError, RecursionError)
# A false goal of one of these rules shows that the goal it came from is false.
_EQUIVALENT = ("cases", "whole", "substitute")


class _OutOfWork(Exception):
    pass


class Prover:
    """Work is counted in operations on monomials and not in seconds, so the outcome is the same on every machine.

    ``deadline``, a reading of ``time.monotonic``, is only a backstop.
    """

    def __init__(self, goal: Goal, deadline: float = inf) -> None:
        self.work, self.timed_out = 0, False
        self._most_work, self._deadline = 0, deadline
        self._nodes: dict[Hashable, Node] = {}
        self._clouds: dict[Hashable, Cloud] = {}
        with WorkingPrecision(PRECISION):
            self.root = self._node(goal, None)
            self.root.coverings = [] if goal.problem is None else None

    def search(self, work: int) -> Step | None:
        """Go on until this much work has been done in all. A later call takes up where this one stops."""
        # A piece of work that has begun may finish, since it cannot be resumed.
        self._most_work = work + _OVERDRAFT
        with WorkingPrecision(PRECISION), suppress(_OutOfWork):
            while self.root.proof is None and self.root.distance < inf and self.work < work:
                with at_most(_MOST_OPERATIONS):
                    self._advance(self.root, 0)
        return self.root.proof

    def spend(self, work: int) -> None:
        self.work += work
        self.timed_out = time.monotonic() > self._deadline
        if self.work > self._most_work or self.timed_out:
            raise _OutOfWork

    def stubborn_points(self) -> list[dict[str, float]]:
        """Where goals failed or came closest to it, for the counterexample search to look at."""
        return [point for node in self._nodes.values() for point in node.position.stubborn_points][:_MOST_STUBBORN]

    def _node(self, goal: Goal, near: Node | None) -> Node:
        context = goal.context
        names = goal.target.term.free.union(*(term.free for term in context.facts))
        facts = frozenset(context.facts.items()), goal.integers
        limits = frozenset((t, float(i.low), float(i.high), i[2:]) for t, i in context.bounds.items() if len(t) == 1)
        key = facts, limits, goal.target, goal.problem

        def cloud() -> Cloud:
            if (facts, names) not in self._clouds:
                made = Cloud(context, names, goal.integers, near.position.cloud if near else None)
                self._clouds[facts, names] = made
                self.spend((1 + made.rounds) * (30 + 10 * len(names) + sum(10 + len(term) for term in context.facts)))
            return self._clouds[facts, names]

        if key not in self._nodes:
            self._nodes[key] = Node(Position(goal, cloud, self.spend), guess := difficulty(goal), guess)
        return self._nodes[key]

    def _start(self, node: Node) -> None:
        """Close the goal at once if that is easy, and drop it if it is false."""
        position, node.tactics = node.position, []
        self.spend(20 + 3 * len(position.term))
        with suppress(*_DEAD_ENDS):
            if (quick := quick_proof(position.goal)) is not None:
                node.proof = self._draft(position.goal, quick, node).proof
            if node.proof is None:
                node.false = position.is_false()
                node.tactics = [] if node.false else tactics_for(position)
        node.choose()

    def _draft(self, goal: Goal, plan: Plan, near: Node) -> Draft:
        # Boxes were checked as they were found.
        goals = [] if plan.rule == "boxes" else RULES[plan.rule](goal, **plan.arguments)
        parts: list[Draft | Node] = []
        for index, part in enumerate(goals, -len(goals)):
            if (size := cleared_size(part.target.term)) > _LARGEST_TARGET:
                raise Unsupported("the goal is too large")
            width = max(len(part.target.term.atoms), 8)
            new_facts = len(part.context.facts) if part.context is not goal.context else 0
            self.spend(8 + (6 * len(part.target.term) + size) * width // 16 + 15 * new_facts)
            if not part.evident:
                inner: Next = plan.inner.get(index)
                inner = inner(part) if callable(inner) else inner
                parts.append(self._node(part, near) if inner is None else self._draft(part, inner, near))
                if plan.rule == "unfold" and isinstance(node := parts[-1], Node):
                    node.position.lemmas = _lemmas(part, goals)
                    near = node if part.problem is None else near
        return Draft(plan, goal, parts)

    def _advance(self, node: Node, depth: int) -> None:
        """Go down the most promising line, do one piece of work at its end, and update the distances on the way up."""
        if node.tactics is None:
            self._start(node)
            return
        node.active = True
        before, option = self.work, node.choose()
        try:
            if depth > _LONGEST_PATH:
                node.tactics, node.options = [], []
            elif node.is_turn_of_boxes(option):
                option = None
                self._cover(node)
            elif option is not None:
                self._pursue(node, option, depth)
            elif node.tactics:
                self._consult(node)
            node.choose()
        finally:
            node.active = False
            if option is not None:
                option.work += self.work - before

    def _cover(self, node: Node) -> None:
        """Add a few boxes to one part of a claim. Once they cover it, the search goes on without that part."""
        goal, before = node.position.goal, self.work
        assert goal.problem is not None
        try:
            if node.coverings is None:
                node.coverings = coverings(goal.problem, self.spend)
                return
            covering, *others = node.coverings
            is_whole = covering.extend(len(covering.steps) + _BOXES_AT_A_TIME)
            node.position.stubborn_points += covering.stubborn_points
            node.coverings = others + [covering] * (not is_whole and not covering.stuck)
        except _DEAD_ENDS:
            node.coverings, is_whole = [], False
        finally:
            node.work_on_boxes += self.work - before
        if is_whole:
            part = conjuncts(goal.problem.statement).index(covering.condition)
            steps = Plan("cover", {"part": part, "steps": covering.steps})
            rest = [self._node(each, None) for each in other_parts(goal, goal.problem, part)]
            for each in rest:
                each.coverings = others
            option = Option(Move(0, steps, equivalent=True), Draft(steps, goal, [*rest]), rest)
            node.tactics, node.options, node.coverings = [], [option], []

    def _consult(self, node: Node) -> None:
        assert node.tactics
        with suppress(*_DEAD_ENDS):
            for move in node.tactics.pop(0)[1](node.position):
                if all(move.plan != option.move.plan for option in node.options):
                    node.options.append(Option(move))
                if move.forced:
                    node.tactics.clear()

    def _pursue(self, node: Node, option: Option, depth: int) -> None:
        self.spend(1)
        if option.draft is None:
            try:
                option.draft = self._draft(node.position.goal, option.move.plan, node)
            except _DEAD_ENDS:
                option.invalid = True
                return
            option.open_goals = option.draft.goals
        elif waiting := [goal for goal in option.open_goals if goal.proof is None]:
            self._advance(max(waiting, key=_hardest if node.position.goal.problem is None else _easiest), depth + 1)
        if all(goal.proof is not None for goal in option.open_goals):
            node.proof = option.draft.proof
        move = option.move
        equivalent = move.equivalent or (move.plan.rule in _EQUIVALENT and not any(move.plan.inner.values()))
        if equivalent and any(goal.false for goal in option.open_goals):
            node.false, node.tactics, node.options = True, [], [option]


def _lemmas(part: Goal, goals: list[Goal]) -> set[Term]:
    """The facts that the earlier goals of a claim have added. What sets two branches apart is not among them."""
    known = part.context.facts.items() if part.problem is None else _shared_facts(*goals[-2:])
    return {term for term, _ in known if term not in goals[0].context.facts}


def _shared_facts(first: Goal, second: Goal) -> set[tuple[Term, Signs]]:
    return first.context.facts.items() & second.context.facts.items()


def _hardest(node: Node) -> tuple[bool, bool, float]:
    """A false goal sinks a move, so each is looked at first. Then come the trivial ones, then the likeliest to fail."""
    return node.tactics is None, node.distance < _TRIVIAL_DISTANCE, node.distance


def _easiest(node: Node) -> float:
    """A claim's own goals all get their turn, so that an unfinished proof still has something to show."""
    return -node.distance - log1p(sum(option.work for option in node.options))
