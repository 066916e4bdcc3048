"""Hypothesis strategies for the points at which a claim applies."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from hypothesis.strategies import SearchStrategy

from truncverify.checker.witness import examine
from truncverify.errors import InputError
from truncverify.expression.graph import TRUE
from truncverify.reading.claim import Claim, ClaimText, Problem
from truncverify.search.refutation.conics import rational_neighbours
from truncverify.search.refutation.examples import candidates
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.refuter import Refuter
from truncverify.search.refutation.region import Region
from truncverify.search.refutation.settling import Settled, Settler
from truncverify.search.refutation.sweep import Sampler

__all__ = ["points"]


def points(
    claim: str | Claim | ClaimText, *assumptions: str, integers: str | Iterable[str] = ()
) -> SearchStrategy[dict[str, Fraction]]:
    """Points that satisfy a claim's assumptions exactly, each a dict from variable to Fraction.

    They are built, not filtered. They cover every scale, ends, corners, boundaries and diagonals, and shrink to simple
    numbers. Raises InputError if the claim cannot be read, or if no rational point satisfying it is found.
    """
    problem = _problem(claim, assumptions, (integers,) if isinstance(integers, str) else tuple(integers))
    region = Region(problem)
    settler = Settler(region)
    domain = Problem(TRUE, problem.assumptions, problem.variables, problem.integers)

    def first_admissible(proposed: Iterable[Settled | None]) -> dict[str, Fraction] | None:
        for settled in filter(None, proposed):
            options: Iterable[Settled | None] = [settled]
            if not settled.is_rational:
                fineness = min(10**9, *(value.denominator for value in settled.values.values()))
                options = map(settler.settle, rational_neighbours(region, settled.values, fineness))
            for option in options:
                if option and option.is_rational and examine(domain, option.point).status == "holds":
                    return {name: option.values[name] for name in problem.variables}
        return None

    known = Refuter(domain).admissible_point()
    last_resort = None if known is None else first_admissible([settler.settle(known)])
    if last_resort is None:
        found = "point" if known is None else "rational point"
        raise InputError(f"no {found} that satisfies the assumptions was found")
    proposals = candidates(Sampler(region, Landmarks(region)))
    return proposals.map(lambda proposed: first_admissible(proposed) or dict(last_resort))


def _problem(claim: str | Claim | ClaimText, assumptions: tuple[str, ...], integers: tuple[str, ...]) -> Problem:
    if isinstance(claim, Claim) and claim.error is not None:
        raise claim.error
    text = claim.text if isinstance(claim, Claim) else ClaimText(claim) if isinstance(claim, str) else claim
    if not isinstance(text, ClaimText) or not all(isinstance(part, str) for part in (*assumptions, *integers)):
        raise InputError("points takes a statement or a claim, then each assumption as a string of its own")
    return replace(text, assume=(*text.assume, *assumptions), integers=(*text.integers, *integers)).problem
