"""Removes an atom from the target by subtracting a multiple of a fact or of a square."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from truncverify.algebra.calculus import derivative
from truncverify.algebra.factoring import lowest_terms, vanishes, whole_power
from truncverify.algebra.signs import NONNEGATIVE, NONZERO, POSITIVE, Signs, plus, times
from truncverify.algebra.terms import Atom, Term, Unsupported, constant
from truncverify.checker.context import Fact, core
from truncverify.checker.goal import Goal
from truncverify.search.proof.plans import Move, Next, Plan, cases, have, plan
from truncverify.search.proof.position import (
    Bound,
    Position,
    bounds,
    common_step,
    divide,
    inside_atoms,
    linear_parts,
    over,
)
from truncverify.search.proof.tactics.facts import implied_facts

_LARGEST_QUICK = 12


def quick_proof(goal: Goal) -> Plan | None:
    """The target as a number times a fact, plus something evident."""
    term, context = goal.target.term, goal.context
    for fact in map(Fact._make, reversed(context.facts.items())) if len(term) <= _LARGEST_QUICK else ():
        shared = [monomial for monomial, _ in fact.term.ordered if monomial and monomial in term.parts]
        if shared and fact.signs != NONZERO and len(fact.term) > 1:
            weight = constant(term.parts[shared[-1]] / fact.term.parts[shared[-1]])
            part = times(context.signs(weight), fact.signs)
            if part - {0} <= goal.target.signs:
                rest = context.signs(term - weight * fact.term)
                if rest and plus(part, rest) <= goal.target.signs:
                    return plan("subtract", weight=Fact(weight, context.signs(weight)), fact=fact, rest=rest)
    return None


def subtractions(position: Position, weight: Term, fact: Fact, rest: Term, then: Next = None) -> Iterator[Plan]:
    """The ways to share out strictness between ``weight*fact`` and the rest."""
    choices: list[tuple[Signs, Signs]] = [(NONNEGATIVE, position.signs)]
    if position.strict and fact.signs == POSITIVE:
        choices.insert(0, (POSITIVE, NONNEGATIVE))
    for weight_signs, rest_signs in choices:
        if rest_signs != POSITIVE or not vanishes(rest):
            yield plan("subtract", then, weight=Fact(weight, weight_signs), fact=fact, rest=rest_signs)


def _facts_about(position: Position, each: Atom) -> list[Fact]:
    step = common_step(each, position.term)
    facts = [fact for fact in position.inequalities if each in fact.term.atoms]
    limits = [bound for bound in bounds(position.context, each, step) if not bound.value.free]
    return facts + [Fact((each.power(step) - value) * side, signs) for value, side, signs in limits]


def _stands_alone(position: Position, each: Atom) -> bool:
    """Whether no other atom of the target is tied to this one, so that little is lost by treating it as free."""
    return not any(other is not each and other.free & each.free for other in position.atoms)


def _core(position: Position, term: Term) -> Term:
    return core(position.context.split(term)[1])


def _is_only_bound(position: Position, each: Atom, fact: Fact) -> bool:
    """Whether a variable can go all the way to this bound, so that putting it there loses nothing."""
    if each.kind != "variable" or not _stands_alone(position, each):
        return False
    about = [term for term in position.context.facts if each.label in term.free]
    found = [bound for bound in bounds(position.context, each) if bound.value.free]
    plain = all(not inside_atoms(term, each.label) and linear_parts(term, each) for term in about)
    side = position.context.signs(derivative(fact.term, each.label))
    same_side = [bound for bound in found if bound.side in side]
    return (
        plain
        and len(found) == sum(len(term.free) > 1 for term in about)
        and len(same_side) == (len(fact.term.free) > 1)
    )


def by_bounds(position: Position) -> Iterator[Move]:
    """Divide by a fact, as polynomials in one atom. It costs least where that rids the target of a variable."""
    term, cloud = position.term, position.cloud
    seen: set[Term] = set()
    implied = dict(implied_facts(position))
    for each in position.atoms:
        degree, alone = max(term.coefficients(each)), _stands_alone(position, each)
        for fact in [*_facts_about(position, each), *(fact for fact in implied if each in fact.term.atoms)]:
            if max(fact.term.coefficients(each)) > degree:
                continue
            try:
                weight, rest = divide(term, fact.term, each)
            except Unsupported:
                position.spend(1000)
                continue
            position.spend(10 + 2 * len(weight) + 2 * len(rest))
            if rest in seen or not cloud.allows(rest, NONNEGATIVE):
                continue
            seen.add(rest)
            gone = each.free - rest.free
            cost = 0 if gone and alone else 0.5 if gone or fact in implied else 1.5 + (len(rest) > len(term))
            cost += each.kind != "variable" and fact.term.free == each.free and not alone
            if cloud.allows(weight, NONNEGATIVE):
                exact = bool(gone) and each not in weight.atoms and _is_only_bound(position, each, fact)
                for steps in subtractions(position, weight, fact, rest):
                    yield Move(cost, implied[fact](steps) if fact in implied else steps, forced=exact)
                if exact:
                    return
            elif gone and each not in weight.atoms and (mixed := _core(position, weight)) not in seen:
                seen.add(mixed)
                if len(cloud.signs(mixed)) == 2:
                    yield Move(cost + 1, cases(mixed, NONNEGATIVE))


def cancel_monomial(position: Position) -> Iterator[Move]:
    """Subtract the constant multiple of a curved fact that cancels one monomial, as a Lagrange multiplier would."""
    term = position.term
    for fact in position.inequalities:
        if len(fact.term) > 2 and fact.term.free <= term.free:
            ratios = dict.fromkeys(
                term.parts[monomial] / c for monomial, c in fact.term.ordered if monomial in term.parts
            )
            for weight in (constant(ratio) for ratio in ratios if ratio > 0):
                rest = term - weight * fact.term
                position.spend(10 + len(rest))
                if position.cloud.allows(rest, NONNEGATIVE):
                    yield from (Move(1, steps) for steps in subtractions(position, weight, fact, rest))


def between_bounds(position: Position) -> Iterator[Move]:
    """Where no one bound will do: use their harmonic mean, or ask which is the tighter."""
    cloud = position.cloud
    for each in (each for each in position.atoms if _stands_alone(position, each)):
        found = [bound for bound in bounds(position.context, each) if not each.free <= bound.value.free]
        for first, second in combinations(found, 2):
            if first.side == second.side and len(cloud.signs(first.value - second.value)) == 2:
                if cloud.sign(first.value) == cloud.sign(second.value) == 1:
                    yield from _by_harmonic_mean(position, each, first, second)
                if first.value.free and second.value.free:
                    yield Move(3, cases(first.value - second.value, NONNEGATIVE))


def _by_harmonic_mean(position: Position, each: Atom, first: Bound, second: Bound) -> Iterator[Move]:
    share = over(second.value, first.value + second.value)
    mean = Fact((each.term - lowest_terms(2 * share * first.value)) * first.side, plus(first.signs, second.signs))
    weight, rest = divide(position.term, mean.term, each)
    position.spend(40 + 2 * len(rest))
    if position.cloud.allows(rest, NONNEGATIVE) and position.cloud.allows(weight, NONNEGATIVE):
        to_first = Fact((each.term - first.value) * first.side, first.signs)
        by = plan("subtract", weight=Fact(share, POSITIVE), fact=to_first, rest=second.signs)
        yield from (Move(1, have(*mean, by=by, then=then)) for then in subtractions(position, weight, mean, rest))


def complete_square(position: Position) -> Iterator[Move]:
    term, cloud = position.term, position.cloud
    for each in position.atoms:
        step = common_step(each, term)
        parts = term.coefficients(each)
        if max(parts) != 2 * step or step not in parts or not cloud.allows(parts[2 * step], NONNEGATIVE):
            continue
        lead = parts[2 * step]
        root = each.power(step) + parts[step] * whole_power(2 * lead, -1)
        rest = term - lead * root * root
        position.spend(10 + 3 * len(rest))
        if cloud.allows(rest, NONNEGATIVE):
            step_plan = plan(
                "subtract", weight=Fact(lead, NONNEGATIVE), fact=Fact(root * root, NONNEGATIVE), rest=position.signs
            )
            may_vanish = position.context.signs(lead) == NONNEGATIVE
            yield Move(1, cases(lead, POSITIVE, then=step_plan) if may_vanish else step_plan)
