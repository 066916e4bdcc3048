"""Chooses bounds for the atoms so that every coefficient of the target has the right sign."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, permutations
from math import prod

from truncverify.algebra.terms import Atom, Term
from truncverify.checker.rules.algebraic import Span, expanded_signs
from truncverify.search.proof.plans import Move, plan
from truncverify.search.proof.position import Bound, Position, bounds, common_step

_MOST_ORDERS, _MOST_COEFFICIENTS, _LONGEST_BOUND = 6, 6000, 4


def expand(position: Position) -> Iterator[Move]:
    term, context = position.term, position.context
    found: dict[Atom, list[Bound]] = {}
    waiting = list(position.atoms)
    for each in waiting:
        usable = bounds(context, each, common_step(each, term))
        found[each] = [bound for bound in usable if _is_simple(bound.value)]
        met = (other for bound in found[each] for other in bound.value.atoms if other.free and other.kind != "base")
        waiting += [other for other in met if other not in waiting]
    linked = [each for each in found if any(bound.value.free for bound in found[each])]
    # Where an atom can reach a bound only one coefficient is left, which is best seen before the others are expanded.
    plain = sorted(found, key=lambda each: not any(0 in bound.signs for bound in found[each]))
    rest = [each for each in plain if each not in linked]
    orders = [[], *islice(permutations(linked), _MOST_ORDERS), linked[::-1]]
    tried = []
    for order in orders:
        spans = _spans(position, [*order, *rest] if order else plain, found, symbolic=bool(order))
        size = prod(len(term.coefficients(span.power.atoms[0])) + 1 for span in spans if None not in span)
        if spans and spans not in tried and size <= _MOST_COEFFICIENTS:
            tried.append(spans)
            position.spend(10 + len(term) * (2 + len(spans)) + size // 4)
            if expanded_signs(context, term, spans) <= position.signs:
                yield Move(0, plan("expand", spans=spans), forced=True)
                return


def _is_simple(value: Term) -> bool:
    return len(value) <= _LONGEST_BOUND and all(len(each.free) < 2 or each.kind != "base" for each in value.atoms)


def _spans(position: Position, order: list[Atom], found: dict[Atom, list[Bound]], *, symbolic: bool) -> list[Span]:
    """Each atom takes its tightest bounds among those that mention only later atoms."""
    spans: list[Span] = []
    present = set(position.atoms)
    for index, each in enumerate(order):
        done = set(order[: index + 1])
        usable = [b for b in found[each] if done.isdisjoint(b.value.atoms) and (symbolic or not b.value.free)]
        low, high = (next((bound for bound in usable if bound.side == side), None) for side in (1, -1))
        if each in present and (low or high):
            spans.append(Span(each.power(common_step(each, position.term)), low and low.value, high and high.value))
            present.update(*(bound.value.atoms for bound in (low, high) if bound))
    return spans
