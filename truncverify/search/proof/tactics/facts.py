"""Tactics that work on the facts rather than on the target."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations

from truncverify.algebra import functions
from truncverify.algebra.calculus import substitute
from truncverify.algebra.factoring import factor, single_atom
from truncverify.algebra.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, opposite, plus
from truncverify.algebra.terms import ONE, ZERO, Singular, Term
from truncverify.checker.context import Context, Fact
from truncverify.checker.goal import all_conditions
from truncverify.search.proof.plans import Move, Next, Plan, cases, have, have_all, increasing, plan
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

_MOST_NEW_FACTS, _MOST_BLAMED, _LONGEST_KEPT = 6, 5, 5


def use_equations(position: Position) -> Iterator[Move]:
    """Solve an equation for a variable or, failing that, subtract a multiple of it from the target."""
    context = position.context
    equations = [term for term, signs in context.facts.items() if signs == NULL]
    for term in equations:
        if len(factors := factor(term).factors) > 1:
            base = factors[0][0]
            yield Move(0, cases(base, NULL if 0 in context.signs(base) else POSITIVE), forced=True)
            return
    solutions = [
        (len(parts[0].free) + 3 * (0 in context.signs(parts[0])), len(term), each, term, *parts)
        for term in equations
        for each in term.atoms
        if each.kind == "variable" and not inside_atoms(term, each.label) and (parts := linear_parts(term, each))
    ]
    if solutions:
        *_, each, _, slope, rest = min(solutions, key=lambda solution: solution[:3])
        step = plan("substitute", variable=each.label, value=over(-rest, slope))
        try:
            for term in (position.term, *context.facts):
                substitute(term, each.label, over(-rest, slope))
        except Singular:
            yield from contradict(position)
            return
        yield Move(0, cases(slope, NONZERO, then=step) if 0 in context.signs(slope) else step, forced=True)
        return
    for term in equations:
        for each in term.atoms:
            weight, _ = divide(position.term, term, each) if each.free else (None, None)
            if weight:
                yield Move(1, plan("subtract", weight=Fact(weight, ANY), fact=Fact(term, NULL), rest=position.signs))
        yield from _solve_nonlinear(context, term)
    if equations and position.term:
        yield Move(2, plan("forget", terms=equations))


def _solve_nonlinear(context: Context, equation: Term) -> Iterator[Move]:
    """From ``exp(x) == c`` or ``sqrt(x) == c``, an equation that is linear in x."""
    for each in equation.atoms:
        step = common_step(each, equation)
        if each.free and (parts := linear_parts(equation, each, step)) and 0 not in context.signs(parts[0]):
            value = over(-parts[1], parts[0])
            drop = plan("forget", terms=[equation])
            if each.kind in ("exp", "log") and (step == 1 or each.kind == "exp"):
                undo = "log" if each.kind == "exp" else "exp"
                yield Move(1, increasing(undo, each.power(step), value, NULL, inverse=False, then=drop))
            elif each.kind == "variable" and step.numerator == 1 < step.denominator and not value.free:
                linear = each.term - value**step.denominator
                weight = Fact(divide(linear, equation, each)[0], ANY)
                by = plan("subtract", weight=weight, fact=Fact(equation, NULL), rest=NULL)
                yield Move(0, have(linear, NULL, by=by, then=drop), forced=True)


def invert_facts(position: Position) -> Iterator[Move]:
    """From a constant bound on a logarithm or an exponential, one on its argument."""
    context = position.context
    for term, signs in position.inequalities:
        each, *others = [each for each in term.atoms if each.free] or term.atoms
        if _is_log_of_ratio(term) and term.free <= position.term.free:
            gained = context.resolve(functions.exp(term)) - 1
            if not context.shows(Fact(gained, signs)) and not any(each.kind == "abs" for each in gained.atoms):
                yield Move(0, increasing("exp", term, ZERO, signs, inverse=False), forced=True, equivalent=True)
                return
        if others or each.kind not in ("log", "exp") or not each.free & position.term.free:
            continue
        step = common_step(each, term)
        if (parts := linear_parts(term, each, step)) and (side := context.signs(parts[0])) in (POSITIVE, NEGATIVE):
            left, right = (each.power(step), over(-parts[1], parts[0]))[:: sum(side)]
            if each.kind == "log" or context.signs(left * right) == POSITIVE:
                undo = "exp" if each.kind == "log" else "log"
                gained = context.resolve(functions.UNARY[undo](left) - functions.UNARY[undo](right))
                if not context.shows(Fact(gained, signs)):
                    yield Move(0, increasing(undo, left, right, signs, inverse=False), forced=True, equivalent=True)
                    return


def _is_log_of_ratio(term: Term) -> bool:
    return (
        len(term) == 2
        and all(each.kind == "log" for each in term.atoms)
        and all(len(monomial) == 1 and min(monomial)[1] == 1 and abs(c) == 1 for monomial, c in term.ordered)
    )


def contradict(position: Position) -> Iterator[Move]:
    """Refute one fact from the others, the latest first."""
    for rank, term in enumerate(position.cloud.blamed[:_MOST_BLAMED]):
        yield Move(
            min(rank, 2) + 2 * (NULL in position.context.facts.values()),
            have(term, ANY - position.context.facts[term], by=plan("forget", terms=[term])),
        )


def project(position: Position) -> Iterator[Move]:
    """Drop the facts about variables that the target does not have, keeping what they imply about the others."""
    context, wanted = position.context, position.term.free
    if not position.cloud.points.count:
        return
    linked = set(wanted)
    for _ in context.facts:
        linked.update(*(term.free for term in context.facts if term.free & linked))
    idle = [term for term in context.facts if not term.free & linked]
    for name in sorted(linked - wanted, key=lambda name: (sum(name in term.free for term in context.facts), name)):
        about = [term for term in context.facts if name in term.free]
        if name not in position.goal.integers and (
            steps := _without(position, name, about, plan("forget", terms=about + idle))
        ):
            yield Move(0, steps, forced=True, equivalent=True)
            return
    if idle:
        yield Move(0, plan("forget", terms=idle), forced=True, equivalent=True)


def idle_lemmas(position: Position) -> list[Term]:
    """What an earlier link of a chain has shown is seldom any help, and slows every step."""
    needed = {base for fact in all_conditions(position.term, smooth=False) for base, _ in factor(fact.term).factors}
    return [
        term
        for term, signs in position.context.facts.items()
        if term in position.lemmas and signs != NONZERO and len(term) > 1 and not {term, -term} & needed
        if _is_curved(term) or len(term) > _LONGEST_KEPT
    ]


def _is_curved(term: Term) -> bool:
    return any(each.free and each.kind != "variable" for each in term.atoms)


def _without(position: Position, name: str, about: list[Term], drop: Plan) -> Plan | None:
    """Fourier and Motzkin's elimination, if the variable occurs through one atom only and linearly in it."""
    context = position.context
    terms = [term for term in about if len(term.free) > 1 and context.facts[term] != NONZERO]
    carriers = {each for term in terms for each in term.atoms if name in each.free}
    if not carriers:
        return drop
    if len(carriers) > 1 or len((each := carriers.pop()).free) > 1:
        return None
    step = common_step(each, *terms)
    for term in terms:
        if (parts := linear_parts(term, each, step)) is None:
            return None
        slope, rest = parts
        if len(context.signs(slope)) > 1:
            # A positive atom's coefficient must make up for a rest that has the wrong sign.
            side = 1 if 1 in context.facts[term] else -1
            if context.signs(each.term) != POSITIVE or context.signs(rest * side) != NEGATIVE:
                return None
            weight, fact = Fact(each.power(-step), POSITIVE), Fact(term * side, context.signs(term * side))
            return have(slope * side, POSITIVE, by=plan("subtract", weight=weight, fact=fact, rest=POSITIVE))
    found = bounds(context, each, step)
    implied = [_chain(each.power(step), low, high) for low in found for high in found if low.side > 0 > high.side]
    needed: list[tuple[Fact, Next]] = [
        (fact, by) for fact, by in implied if fact.term.free and not Context().shows(fact)
    ]
    return None if len(needed) > _MOST_NEW_FACTS else have_all(needed, then=drop)


def _chain(middle: Term, low: Bound, high: Bound) -> tuple[Fact, Plan]:
    by = plan("subtract", weight=Fact(ONE, POSITIVE), fact=Fact(middle - low.value, low.signs), rest=high.signs)
    return Fact(high.value - low.value, plus(low.signs, high.signs)), by


def implied_facts(position: Position) -> Iterator[tuple[Fact, Callable[[Next], Plan]]]:
    """Facts about the target's atoms that an increasing function gives, each with the step that adds it."""
    context = position.context
    for first, second in combinations(position.atoms, 2):
        if first.kind == second.kind and first.kind in ("exp", "normal_cdf", "atan"):
            for flip in (1, -1):
                yield from _applied(context, first.kind, first.args[0], second.args[0] * flip)
    for each in dict.fromkeys(each for term in context.facts for each in term.atoms if each.kind == "exp"):
        for value, side, _ in bounds(context, each) if single_atom(each.args[0]) in position.atoms else ():
            usable = value.free and not value.free & each.free and position.cloud.sign(value) > 0
            if usable and set(functions.log(value).atoms) & set(position.atoms):
                yield from _applied(context, "log", *(each.term, value)[::side])


def _applied(context: Context, kind: str, left: Term, right: Term) -> Iterator[tuple[Fact, Callable[[Next], Plan]]]:
    signs = context.signs(left - right)
    if 1 not in signs:
        left, right, signs = right, left, opposite(signs)
    fact = Fact(functions.UNARY[kind](left) - functions.UNARY[kind](right), signs)
    if signs in (POSITIVE, NONNEGATIVE) and not context.shows(fact):
        yield fact, lambda then: increasing(kind, left, right, signs, inverse=False, then=then)


def lift_order(position: Position) -> Iterator[Move]:
    """Where each variable is inside one atom only, the order of the atoms is all that counts."""
    if sum(len(each.free) for each in position.atoms) == len(position.variables):
        steps: Next = None
        for _, add in implied_facts(position):
            steps = add(steps)
        if isinstance(steps, Plan):
            yield Move(0, steps, forced=True)


def bound_abs(position: Position) -> Iterator[Move]:
    """From ``abs(p) <= u`` to ``-u <= p <= u`` and ``p**2 <= u**2``."""
    context = position.context
    for fact in position.inequalities:
        for each in fact.term.atoms:
            if each.kind == "abs" and each not in position.term.all_atoms and (parts := linear_parts(fact.term, each)):
                (slope, rest), (inner,) = parts, each.args
                if context.signs(slope) == NEGATIVE:
                    sides = [rest + slope * inner, rest - slope * inner]
                    squared = Fact(sides[0] * sides[1], fact.signs)
                    plain = not any(other.kind == "abs" for other in rest.all_atoms)
                    by = plan("subtract", weight=Fact(rest - slope * each.term, fact.signs), fact=fact, rest=NULL)
                    drop = plan("forget", terms=[term for term in (fact.term, -fact.term) if term in context.facts])
                    if plain:
                        each_side = plan(
                            "subtract",
                            cases(inner, NONNEGATIVE),
                            weight=Fact(ONE, POSITIVE),
                            fact=fact,
                            rest=NONNEGATIVE,
                        )
                        yield Move(
                            0, have_all([(Fact(side, fact.signs), each_side) for side in sides], then=drop), forced=True
                        )
                        return
                    yield Move(0, have(*squared, by=by, then=drop))
                    return
