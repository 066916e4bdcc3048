"""Near a singular or infinite end, one part of a sum may outweigh the others. Each is then compared with it alone."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from truncverify.algebra.calculus import replace_atom, substitute
from truncverify.algebra.signs import NONNEGATIVE, POSITIVE
from truncverify.algebra.terms import ONE, Atom, Exponent, Monomial, Term, constant, symbol, total
from truncverify.checker.context import Fact
from truncverify.search.proof.edges import Edge, edges, needs_limit
from truncverify.search.proof.numerics import Array, Points
from truncverify.search.proof.plans import PROGRESS, Move, Next, Plan, cases, plan
from truncverify.search.proof.position import Position
from truncverify.search.proof.tactics.subdivision import small_cover

_MOST_PARTS = 24
_OCTAVES, _PER_OCTAVE, _LAST_CUT = 60, 4, 30
_MARGIN, _MOST_SHARED = 1.03, 0.96
_SMALLEST_SHARE = 1 / 256


def near_ends(position: Position) -> Iterator[Move]:
    (name,) = position.variables
    steps: Next = None
    for end in edges(position, name):
        is_fixed = end.value is None or not end.value.free
        if is_fixed and needs_limit(position, position.term, name, end) and (found := _outweighed(position, name, end)):
            gap, near = found
            rest = steps or partial(small_cover, position.spend)
            steps = cases(gap, NONNEGATIVE, near, otherwise=rest)
    if isinstance(steps, Plan):
        yield Move(PROGRESS, steps)


def _approach(position: Position, name: str, end: Edge) -> Array:
    """Places ever closer to the end. Every few of them is a short binary fraction if the end is."""
    values, octaves = position.context.ranges.of(symbol(name)), np.arange(_OCTAVES * _PER_OCTAVE) / _PER_OCTAVE
    if end.value is None:
        other = float(values.high if end.side > 0 else values.low) * -end.side
        return np.asarray(-end.side * 2 ** (octaves / 2 + np.ceil(np.log2(max(other + 1, 1)))))
    reach = np.floor(np.log2(min(float(values.high - values.low) / 2.5, 1)))
    return np.asarray(Points({}, 1).floats(end.value) + end.side * 2 ** (reach - octaves))


def _parts(term: Term, far: Points) -> list[Term]:
    """The sum's parts, each a polynomial times other atoms. A ``normal_cdf`` that nears 1 counts by what it lacks."""
    tails: dict[str, Atom] = {}
    for each in term.atoms:
        if each.kind == "normal_cdf" and each.free and far.floats(each.args[0])[-1] > 0:
            tails[label := f"q{len(tails)}'"] = each
            term = replace_atom(term, each, lambda power, label=label: (1 - symbol(label)) ** int(power))  # type: ignore[misc]
    groups: dict[Monomial, list[Term]] = {}
    for part in term.monomials():
        key = frozenset(pair for pair in part.ordered[0][0] if pair[0].free and not _is_plain(*pair, tails))
        groups.setdefault(key, []).append(part)
    parts = list(map(total, groups.values()))
    for label, each in tails.items():
        parts = [substitute(part, label, 1 - each.term) for part in parts]
    return parts


def _is_plain(each: Atom, power: Exponent, tails: dict[str, Atom]) -> bool:
    return each.kind == "variable" and each.label not in tails and isinstance(power, int)


def _outweighed(position: Position, name: str, end: Edge) -> tuple[Term, Plan] | None:
    places = _approach(position, name, end)
    points = Points({name: places}, len(places))
    parts = _parts(position.term, points)
    if not 2 < len(parts) <= _MOST_PARTS:
        return None
    position.spend(40 * len(parts))
    values = [points.values(part) for part in parts]
    sizes = np.array([np.where(each.certain != 0, each.size, -np.inf) for each in values])
    signs = np.array([each.certain for each in values])
    last = np.flatnonzero(signs.any(axis=0))[-1:]
    lead = int(sizes[:, last].argmax()) if len(last) else 0
    with np.errstate(all="ignore"):
        against = np.where((signs < 0) & (signs[lead] != 0), np.exp(sizes - sizes[lead]), 0)
    # The most that each part takes from the leading one, from each place on.
    needed = _MARGIN * np.maximum.accumulate(against[:, ::-1], axis=1)[:, ::-1]
    for index in range(0, _LAST_CUT * _PER_OCTAVE, _PER_OCTAVE):
        shares = np.ceil(needed[:, index] / _SMALLEST_SHARE) * _SMALLEST_SHARE
        if shares.sum() <= _MOST_SHARED and signs[lead, index] > 0 and (signs[lead, index:] >= 0).all():
            cut = Fraction(round(places[index])) if end.value is None else Fraction(places[index])
            return (constant(cut) - symbol(name)) * end.side, _shared_out(position, parts, lead, shares)
    return None


def _shared_out(position: Position, parts: list[Term], lead: int, shares: Array) -> Plan:
    steps: Next = None
    for index, (part, share) in enumerate(zip(parts, shares, strict=True)):
        if index != lead:
            fact = Fact(part + parts[lead] * Fraction(share), NONNEGATIVE)
            steps = plan("subtract", steps, weight=Fact(ONE, POSITIVE), fact=fact, rest=position.signs)
    assert isinstance(steps, Plan)
    return steps
