"""What to multiply a term by, so that it takes as much as possible out of a target."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from truncverify.algebra.factoring import Factored, denominators, factor, lowest_terms, whole_power
from truncverify.algebra.terms import ONE, Term, Unsupported, add_exponents, product
from truncverify.checker.context import core
from truncverify.search.proof.position import REMOVABLE, Position, cleared_size, divide, inside_atoms

_MOST_WEIGHTS, _MOST_COMPARED, _LONGEST_LEAD = 3, 10, 4


def weights(position: Position, used: Term) -> Iterator[list[Term]]:
    """In groups, the cheapest to find first: those that cancel monomials, and then those that remove an atom."""
    term = position.term
    if (ratio := exact_ratio(term, used)) is not None:
        yield [ratio]
        return
    form, scale = used, ONE
    if denominators(used) and not denominators(term):
        form = core(position.context.split(used)[1])
        scale = lowest_terms(form * whole_power(used, -1))
    yield [weight * scale for weight in cancelling(position, term, form)]
    if not denominators(term):
        yield [weight * scale for weight in _quotients(position, form)]


def exact_ratio(term: Term, used: Term) -> Term | None:
    """If the longest factor of what is used is a factor of the target."""
    ours, theirs = factor(term), factor(used)
    powers = dict(ours.factors)
    above = [pair for pair in theirs.factors if pair[1] > 0]
    if not above or (longest := max(above, key=lambda pair: len(pair[0]))) not in ours.factors or len(longest[0]) < 2:
        return None
    for base, power in theirs.factors:
        powers[base] = add_exponents(powers.get(base, 0), -power)
    return Factored(ours.scale / theirs.scale, tuple(pair for pair in powers.items() if pair[1])).expand()


def cancelling(position: Position, term: Term, used: Term) -> list[Term]:
    """Monomials, the best first."""
    anchors = list(used.monomials())[:: -1 - (len(used) - 1) // _MOST_COMPARED]
    position.spend(len(term) * len(anchors) // 2)
    votes = Counter(_ratio(part, anchor) for part in term.monomials() for anchor in anchors)
    ranked = sorted((each for each in votes if len(each) == 1), key=lambda each: (-votes[each], len(each.atoms)))
    return [weight for weight in ranked[:_MOST_WEIGHTS] if 3 * votes[weight] > 2 * votes[ranked[0]]]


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
        if max(ours) >= max(theirs) > 0 and len(theirs[max(theirs)]) <= _LONGEST_LEAD:
            with suppress(Unsupported):
                weight, rest = divide(term, used, each)
                position.spend(10 + len(weight) + len(rest))
                if cleared_size(rest) <= cleared_size(term) + cleared_size(used):
                    yield weight
