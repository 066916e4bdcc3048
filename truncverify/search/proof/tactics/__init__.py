"""Tactics: each looks at a goal and proposes moves, using sample points to leave out those that cannot work."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeAlias

from truncverify.algebra.signs import NONNEGATIVE, NULL, POSITIVE
from truncverify.search.proof.plans import Move, plan
from truncverify.search.proof.position import Position
from truncverify.search.proof.tactics import (
    citing,
    claims,
    coefficients,
    concavity,
    constants,
    contact,
    dominance,
    elimination,
    facts,
    gamma,
    inverting,
    monotonicity,
    periods,
    splitting,
    squares,
    subdivision,
    symmetry,
    targets,
    whole_numbers,
    zeros,
)
from truncverify.search.proof.tactics.elimination import quick_proof

Tactic: TypeAlias = Callable[[Position], Iterable[Move]]

__all__ = ["Tactic", "quick_proof", "tactics_for"]


def tactics_for(position: Position) -> list[tuple[float, Tactic]]:
    """The tactics that suit a goal, in order, each with the least cost of its moves."""
    tactics = _with_all_facts(position)
    if idle := facts.idle_lemmas(position):
        move = Move(0, plan("forget", terms=idle))
        return [(0, lambda _: [move]), *((cost + 3, tactic) for cost, tactic in tactics)]
    return tactics


def _with_all_facts(position: Position) -> list[tuple[float, Tactic]]:
    equations = NULL in position.context.facts.values()
    first: list[tuple[float, Tactic]] = []
    if position.goal.problem is None:
        first += [(0, whole_numbers.round_bounds), (0, facts.use_equations), (0, facts.invert_facts)]
        first = citing.placed(position, first)
    if position.cloud.points.count or not position.context.facts:
        return first + _guided(position)
    # With no sample point the facts are likely to be contradictory, and every other tactic is blind.
    blind = 0 if equations else 3
    return [*first, (0, facts.contradict), *((cost + blind, tactic) for cost, tactic in _guided(position))]


def _by_ends(tactic: Callable[..., Iterable[Move]]) -> list[tuple[float, Tactic]]:
    return [(0, partial(tactic, limits=False)), (0.5, partial(tactic, limits=True))]


def _guided(position: Position) -> list[tuple[float, Tactic]]:
    if position.goal.problem is not None:
        return [(0, claims.unfold)]
    if not position.term:
        return [(1, whole_numbers.single_out)]
    first: list[tuple[float, Tactic]] = [(0, splitting.remove_abs), (0, facts.bound_abs), (0, facts.project)]
    first.append((0, periods.one_period))
    first += [(0, constants.by_logarithms)] * (not position.variables)
    if any(each.kind in ("gamma", "polygamma") for each in position.term.all_atoms):
        first.append((0, gamma.by_recurrence))
    if position.signs == NULL:
        return [*first, (0, targets.by_factors), (1, monotonicity.constant_along), (2, targets.both_ways)]
    if position.signs not in (POSITIVE, NONNEGATIVE):
        return [
            *first,
            (0, targets.turn),
            (0, targets.by_factors),
            (1, splitting.on_facts),
            (1, whole_numbers.single_out),
        ]
    if not targets.is_reduced(position):
        return [*first, (0, targets.by_factors), *_by_ends(monotonicity.as_it_stands), *subdivision.efforts(position)]
    single = len(position.variables) == 1
    rest: list[tuple[float, Tactic]] = [
        (0, inverting.compare_arguments),
        (0, coefficients.expand),
        (0 if inverting.is_product_of_powers(position) else 1, inverting.logarithms),
        (0, facts.lift_order),
        (0, elimination.by_bounds),
        (0, inverting.square_roots),
        (0, gamma.by_stirling),
        *_by_ends(monotonicity.with_divisors),
        (0, zeros.at_zeros),
        (0.2 if single else 1.5, contact.at_ends),
        *[(0.2, dominance.near_ends)] * single,
        (0.1 if single else 0.6, concavity.between_ends),
        (0.5, zeros.at_bends),
        (0.8, squares.sum_of_squares),
        (1, symmetry.remove_parameter),
        (1, elimination.complete_square),
        (1, elimination.cancel_monomial),
        (1, whole_numbers.single_out),
        (1, splitting.on_facts),
        (1, elimination.between_bounds),
        (2, splitting.on_signs),
        (0 if single else 3, monotonicity.near_ends),
        (0, splitting.by_symmetry),
        *subdivision.efforts(position),
    ]
    return first + sorted(rest, key=lambda entry: entry[0])
