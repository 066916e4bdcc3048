"""Subtracts a multiple of an instance of a cited lemma from the target."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from truncverify.algebra.factoring import denominators, lowest_terms, whole_power
from truncverify.algebra.signs import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, Signs
from truncverify.algebra.terms import ONE, Term, Unsupported, add_exponents, product, symbol
from truncverify.checker.context import Fact, core
from truncverify.checker.rules.instances import Value, at_values
from truncverify.search.proof.lemmas import Lemma
from truncverify.search.proof.matching import assignments, failures
from truncverify.search.proof.plans import PROGRESS, Move, Plan, cases, have, plan
from truncverify.search.proof.position import REMOVABLE, Position, cleared_size, divide, inside_atoms

_MOST_WEIGHTS, _MOST_MOVES = 6, 2


def by_lemmas(position: Position) -> Iterator[Move]:
    for hint in position.hints if position.cloud.points.count else ():
        for values in assignments(position, hint):
            with suppress(Unsupported):
                yield from _by_instance(position, hint.lemma, values)


def _by_instance(position: Position, lemma: Lemma, values: dict[str, Term]) -> Iterator[Move]:
    context = position.context
    failing = failures(position, lemma.facts, values)
    if failing.any(axis=0).all():
        return
    hypotheses = [Fact(context.resolve(at_values(term, values)), signs) for term, signs in lemma.facts]
    if any(context.shows(each.negated()) for each in hypotheses):
        return
    if failing.any():
        yield Move(0.5, cases(*hypotheses[int(failing.any(axis=1).argmax())]))
        return
    position.spend(10 + 2 * len(lemma.fact.term))
    used = Fact(context.resolve(at_values(lemma.fact.term, values)), lemma.fact.signs)
    if not used.term:
        return
    given = [Value(name, values[name]) for name in lemma.variables if values[name] != symbol(name)]
    by = plan("instance", label=lemma.label, facts=lemma.facts, integers=lemma.integers, fact=lemma.fact, values=given)
    # Where a hypothesis is strict and the goal is not, the boundary needs a proof of its own.
    edges = [each for each in hypotheses if _may_be_on_edge(position, each)]
    for move in _uses(position, used, by):
        steps = move.plan
        for edge in edges:
            steps = cases(*edge, then=steps)
        yield move._replace(plan=steps)


def _may_be_on_edge(position: Position, hypothesis: Fact) -> bool:
    term, signs = hypothesis
    is_plain = all(each.kind == "variable" for each in term.atoms)
    known = position.context.signs(term)
    return is_plain and 0 in known - signs and (known <= signs | NULL or term in position.context.facts)


def _uses(position: Position, used: Fact, by: Plan) -> Iterator[Move]:
    if used.signs == NONZERO or position.signs == NONZERO:
        if position.goal.given(used).evident:
            yield Move(0, have(*used, by=by))
        return
    cloud, found = position.cloud, []
    for weight in _weights(position, used.term):
        rest = position.term - weight * used.term
        position.spend(10 + len(rest))
        if (used.signs == NULL or cloud.allows(weight, NONNEGATIVE)) and cloud.allows(rest, position.signs):
            rest = lowest_terms(rest)
            position.spend(10 + 2 * len(rest))
            found.append((_bulk(rest), weight, rest))
    before = _bulk(position.term)
    for rank, (bulk, weight, rest) in enumerate(sorted(found, key=lambda each: each[0])[:_MOST_MOVES]):
        cost = (2 * PROGRESS if bulk < before else 0) + rank
        for weight_signs, rest_signs in _shares(position.signs, used.signs, rest):
            arguments = {"weight": Fact(weight, weight_signs), "fact": used, "rest": rest_signs}
            yield Move(cost, Plan("subtract", arguments, {-2: by}))
            cost += 0.5


def _shares(wanted: Signs, used: Signs, rest: Term) -> Iterator[tuple[Signs, Signs]]:
    """The signs of the weight and of the rest."""
    if used == POSITIVE == wanted:
        yield POSITIVE, NONNEGATIVE
    if rest or 0 in wanted:
        yield ANY if used == NULL else NONNEGATIVE, wanted


def _bulk(term: Term) -> tuple[int, int]:
    return sum(bool(each.free) for each in term.all_atoms), len(term)


def _weights(position: Position, used: Term) -> list[Term]:
    """Those that cancel the most monomials, and those that remove an atom."""
    term = position.term
    cleared = core(position.context.split(used)[1])
    found = []
    for form in (used, cleared) if denominators(used) and not denominators(term) else (used,):
        scale = ONE if form is used else lowest_terms(form * whole_power(used, -1))
        found += [weight * scale for weight in (*_cancelling(position, form), *_quotients(position, form))]
    return list(dict.fromkeys(found))


def _cancelling(position: Position, used: Term) -> list[Term]:
    term, parts = position.term, list(used.monomials())
    counts: dict[Term, int] = {}
    anchors = parts[-2:] if len(parts) > 3 else parts
    position.spend(len(term) * (1 + len(anchors)))
    for anchor in anchors:
        for weight in (_ratio(part, anchor) for part in term.monomials()):
            if len(weight) == 1 and weight not in counts:
                counts[weight] = sum(
                    all(term.parts.get(monomial) == c for monomial, c in (part * weight).parts.items())
                    for part in parts[-8:]
                )
    ranked = sorted(counts, key=lambda weight: (-counts[weight], len(weight.atoms)))
    return [weight for weight in ranked[:_MOST_WEIGHTS] if 2 * counts[weight] > counts[ranked[0]]]


def _ratio(top: Term, bottom: Term) -> Term:
    """Of two monomials. Denominators that they share cancel before anything is multiplied out."""
    ((above, scale),), ((below, other),) = top.parts.items(), bottom.parts.items()
    powers = dict(above)
    for each, power in below:
        powers[each] = add_exponents(powers.get(each, 0), -power)
    return product(each.power(power) for each, power in powers.items()) * (scale / other)


def _quotients(position: Position, used: Term) -> Iterator[Term]:
    term = position.term
    shared = [each for each in position.atoms if each in used.atoms and each.kind != "base"]
    loose = [each for each in shared if each.kind == "variable" and not inside_atoms(used, each.label)]
    for each in [each for each in shared if each.kind in REMOVABLE][-1:] + loose or shared:
        ours, theirs = term.coefficients(each), used.coefficients(each)
        if max(ours) >= max(theirs) > 0 and len(theirs[max(theirs)]) <= 4:
            with suppress(Unsupported):
                weight, rest = divide(term, used, each)
                position.spend(10 + len(weight) + len(rest))
                if cleared_size(rest) <= cleared_size(term) + cleared_size(used):
                    yield weight
