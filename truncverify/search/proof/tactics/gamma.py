"""Removes the gamma family from a target, by its recurrence or by Stirling's series."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice, permutations

from truncverify.algebra import stirling
from truncverify.algebra.factoring import lowest_terms, single_atom
from truncverify.algebra.signs import ANY, NONNEGATIVE, NULL, POSITIVE
from truncverify.algebra.terms import Atom, Term
from truncverify.checker.context import Fact
from truncverify.search.proof.edges import edges, needs_limit
from truncverify.search.proof.plans import PROGRESS, Move, Plan, plan, subtracting
from truncverify.search.proof.position import Position, divide

_LONGEST_STRIDE, _IN_SEVERAL_VARIABLES = 12, 4
# Pairs of corrections, and a shift. The series is poor for a small argument unless it is shifted.
_ACCURACIES = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (1, 2), (2, 2), (3, 4))


def _members(term: Term) -> dict[Atom, tuple[int | None, Term]]:
    """The atoms of the family, each with its order and argument."""
    found: dict[Atom, tuple[int | None, Term]] = {}
    for each in term.atoms:
        if each.kind in ("gamma", "polygamma"):
            found[each] = None if each.kind == "gamma" else each.label + 1, each.args[0]
        elif each.kind == "log" and (inner := single_atom(each.args[0])) and inner.kind == "gamma":
            found[each] = 0, inner.args[0]
    return found


def by_recurrence(position: Position) -> Iterator[Move]:
    """Of two arguments that differ by a whole number, lower the larger."""
    for (each, (order, high)), (_, (other, low)) in permutations(_members(position.term).items(), 2):
        stride = (high - low).rational
        if order == other and stride is not None and stride.q == 1 and 0 < stride <= _LONGEST_STRIDE:
            zero = stirling.recurrence(order, high - 1)
            if (weight := divide(position.term, zero, each)[0]) and position.cloud.allows(low, POSITIVE):
                by = plan("recurrence", order=order, argument=high - 1)
                yield Move(0, subtracting(Fact(weight, ANY), Fact(zero, NULL), position.signs, by), forced=True)
                return


def by_stirling(position: Position) -> Iterator[Move]:
    """The two crudest bounds that seem to be close enough."""
    found = _members(position.term).items()
    members = [(each, order, u) for each, (order, u) in found if order is not None and each.free]
    if members and all(position.cloud.allows(u, POSITIVE) for *_, u in members) and not _is_tight(position):
        accuracies = _ACCURACIES if len(position.variables) == 1 else _ACCURACIES[:_IN_SEVERAL_VARIABLES]
        plans = filter(None, (_bounded(position, members, *accuracy) for accuracy in accuracies))
        yield from (Move(2 * PROGRESS + rank, steps) for rank, steps in enumerate(islice(plans, 2)))


def _is_tight(position: Position) -> bool:
    """No bound is close enough where the target is zero."""
    ends = ((name, end) for name in position.variables for end in edges(position, name))
    plain = ((name, end.value) for name, end in ends if not needs_limit(position, position.term, name, end))
    return any(value is not None and position.seems_zero_at(name, value) for name, value in plain)


def _bounded(position: Position, members: list[tuple[Atom, int, Term]], pairs: int, shift: int) -> Plan | None:
    term, signs, steps = position.term, position.signs, []
    for each, order, argument in members:
        for length in (2 * pairs, 2 * pairs + 1):
            gap = stirling.remainder(order, argument, length, shift)
            weight, rest = divide(term, gap, each)
            position.spend(20 + 3 * len(rest))
            if position.cloud.sign(weight) > 0:
                break
        else:
            return None
        is_strict = position.context.signs(weight) == POSITIVE
        term, signs = lowest_terms(rest), NONNEGATIVE if is_strict else signs
        by = plan("stirling", order=order, argument=argument, length=length, shift=shift)
        multiplier = Fact(weight, POSITIVE if is_strict else NONNEGATIVE)
        steps.append(partial(subtracting, multiplier, Fact(gap, POSITIVE), signs, by))
    whole: Plan | None = None
    for step in reversed(steps) if position.cloud.allows(term, NONNEGATIVE) else ():
        whole = step(whole)
    return whole
