"""A goal as the reader sees it, with the steps that only rescale it folded away."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from truncverify.algebra.factoring import Factored, factor, whole_power
from truncverify.algebra.signs import NEGATIVE, NONZERO, POSITIVE, Signs, times
from truncverify.algebra.terms import ONE, Exponent, Term, exponent
from truncverify.checker.context import Context, Fact, power_signs
from truncverify.checker.goal import ABSURD
from truncverify.checker.proof import Checked
from truncverify.explanation.writing import MAX_PARTS, Penman

_UNIT = Factored(fmpq(1), ())
_LONGEST_RESCALED = 12


@dataclass(frozen=True)
class Task:
    """A checked goal, shown as ``scale`` times its term. The scale is a constant other than zero."""

    node: Checked
    scale: Term = ONE

    @property
    def context(self) -> Context:
        return self.node.goal.context

    @property
    def fact(self) -> Fact:
        term, signs = self.node.goal.target
        return Fact(term * self.scale, times(signs, Context().signs(self.scale)))

    @property
    def rule(self) -> str | None:
        return self.node.step.rule if self.node.step else None

    @property
    def arguments(self) -> Mapping[str, Any]:
        return self.node.step.arguments if self.node.step else {}

    @property
    def is_absurd(self) -> bool:
        """Whether it is the whole claim, or says that there is no point."""
        return self.node.goal.target == ABSURD

    def part(self, index: int) -> Task:
        """One of the rule's goals, on the same scale."""
        return replace(self, node=self.node.parts[index])


def size(node: Checked) -> int:
    return (node.step is not None) + sum(map(size, node.parts))


def folded(task: Task) -> tuple[Factored, Task]:
    """A factor of known sign, and the first real step's task. The given task's term is their product."""
    node, ratio = task.node, _UNIT
    while (step := node.step) is not None:
        if step.rule == "forget":
            node = node.parts[-1]
        elif step.rule == "have" and (further := _rescaling(node)) is not None:
            node, ratio = node.parts[-2], _merged(ratio, further, 1)
        else:
            break
    varying = Factored(fmpq(1), tuple(pair for pair in ratio.factors if pair[0].free))
    scale = _merged(ratio, varying, -1).expand() * task.scale
    if not varying.factors:
        return varying, Task(node, scale)
    best = _neatest_scale(node, scale)
    return _merged(_merged(varying, factor(scale), 1), factor(best), -1), Task(node, best)


def factor_signs(factored: Factored, context: Context) -> Signs:
    signs = POSITIVE if factored.scale > 0 else NEGATIVE
    for base, power in factored.factors:
        signs = times(signs, power_signs(context.signs(base), power))
    return signs


def inverse(factored: Factored) -> Factored:
    return _merged(_UNIT, factored, -1)


def _merged(first: Factored, second: Factored, way: int) -> Factored:
    powers: dict[Term, Exponent] = dict(first.factors)
    for base, power in second.factors:
        powers[base] = exponent(powers.get(base, 0) + way * power)
    return Factored(first.scale * second.scale**way, tuple(pair for pair in powers.items() if pair[1]))


def _rescaling(node: Checked) -> Factored | None:
    """For a lemma that is the goal up to a factor of known sign: that factor."""
    goal, lemma = node.goal, node.parts[-2].goal.target
    if node.parts[-1].step is not None or not (goal.target.term and lemma.term):
        return None
    ratio = _merged(factor(goal.target.term), factor(lemma.term), -1)
    signs = factor_signs(ratio, goal.context)
    own = dict(factor(goal.target.term).factors)
    finite = all(
        power > 0 or own.get(base, 0) < 0 or 0 not in goal.context.signs(base) for base, power in ratio.factors
    )
    return ratio if finite and len(signs & NONZERO) == 1 and times(signs, lemma.signs) <= goal.target.signs else None


def _neatest_scale(node: Checked, inherited: Term) -> Term:
    """A positive constant that makes the goal's term short, such as one that cancels ``sqrt(2*pi)``."""
    term = node.goal.target.term
    if len(term) > MAX_PARTS:
        return ONE
    options = {ONE: None, inherited * (1 if Context().signs(inherited) == POSITIVE else -1): None}
    for monomial, coefficient in term.ordered if len(term) <= _LONGEST_RESCALED else ():
        roots = frozenset((each, power) for each, power in monomial if not each.free and not isinstance(power, int))
        if roots:
            options[whole_power(Term({roots: abs(coefficient)}), -1)] = None
    penman = Penman(node.goal.context)
    return min(options, key=lambda scale: len(penman.term(term * scale))) if len(options) > 1 else ONE
