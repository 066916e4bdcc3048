"""The places where claims tend to break: edges of domains, poles, kinks, jumps, and the zeros of factors."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, reduce
from itertools import islice

from truncverify.expression.definitions import domain
from truncverify.expression.graph import (
    BINDERS,
    COMPARISONS,
    PI,
    ZERO,
    Expr,
    apply,
    conjuncts,
    substitute,
    walk,
)
from truncverify.search.refutation.margins import without_derivatives
from truncverify.search.refutation.region import Region, node_count
from truncverify.search.refutation.solving import solve

_MOST_ZEROS = 40
_LARGEST_ROOT = 60
_PRODUCTS = ("mul", "neg", "abs", "sqrt", "pow", "div")
_CENTRED = ("abs", "normal_pdf", "cosh", "tanh", "atan", "sigmoid", "exp", "erf", "normal_cdf")


def _nodes(root: Expr) -> Iterator[Expr]:
    """Each node, with a derivative's body taken at its point and an integrand at its limits."""
    for expr in walk(root, descend=lambda e: e.op not in BINDERS):
        if expr.op in BINDERS:
            body, bound, *places = expr.args
            for place in places:
                if place.op != "infinity":
                    yield from _nodes(place)
                    yield from _nodes(substitute(body, {bound.value: place}))
        yield expr


def _factors(expr: Expr) -> list[Expr]:
    """The parts whose zeros are those of the whole, and some more."""
    return [part for part in walk(expr, descend=lambda e: e.op in _PRODUCTS) if part.op not in _PRODUCTS]


def _gap(left: Expr, right: Expr) -> Expr:
    return left if right is ZERO else right if left is ZERO else left - right


class Landmarks:
    def __init__(self, region: Region) -> None:
        self._region = region
        self._nodes = list(dict.fromkeys(_nodes(region.problem.statement)))

    @cached_property
    def _domains(self) -> list[Expr]:
        parts = dict.fromkeys(part for expr in self._nodes for part in conjuncts(domain(expr)))
        return [part for part in parts if part.free and not self._region.signs.shows(part)]

    @cached_property
    def _switches(self) -> list[Expr]:
        """Expressions at whose zeros the statement changes its formula."""
        conditions = [expr.args[0] for expr in self._nodes if expr.op == "if"]
        pairs = [expr for expr in walk(*conditions) if expr.op in COMPARISONS]
        pairs += [expr for expr in self._nodes if expr.op in ("min", "max")]
        return [*(_gap(*pair.args) for pair in pairs), *(expr.args[0] for expr in self._nodes if expr.op == "abs")]

    @cached_property
    def hazards(self) -> list[Expr]:
        """Conditions whose failure marks an undefined point, a jump, a kink or the middle of a spike."""
        centres = self._vanishing(self._centres)
        unsolved = [centre for centre in centres if not any(self._solve(centre, name) for name in centre.free)]
        places = [apply("ne", zero, 0) for zero in (*self._vanishing(self._switches), *unsolved)]
        compound = [centre for centre in centres if centre.args]
        if len(compound) > 1:
            places.insert(0, reduce(operator.add, [centre**2 for centre in compound]) > 0)
        return list(dict.fromkeys([*self._domains, *places]))

    @cached_property
    def _centres(self) -> list[Expr]:
        """Expressions at whose zeros a power or a bell-shaped function has its peak, or a step its middle."""
        return [expr.args[0] for expr in self._nodes if expr.op == "pow" or expr.op in _CENTRED]

    def _vanishing(self, wholes: list[Expr]) -> list[Expr]:
        """The factors that may be zero."""
        factors = dict.fromkeys(factor for whole in wholes for factor in _factors(whole))
        possible = (factor for factor in factors if factor.free and 0 in self._region.signs.of(factor))
        return [without_derivatives(factor) for factor in islice(possible, _MOST_ZEROS)]

    def _solve(self, zero: Expr, name: str) -> list[Expr]:
        solution = solve(apply("eq", zero, 0), name, self._region.signs)
        return (
            [bound.value for bound in solution.bounds if node_count(bound.value) <= _LARGEST_ROOT] if solution else []
        )

    @cached_property
    def roots(self) -> dict[str, list[Expr]]:
        """For each variable, its values at these places, in terms of the other variables."""
        edges = [_gap(*expr.args) for expr in walk(*self._domains) if expr.op in COMPARISONS]
        sides = [_gap(*expr.args) for expr in self._nodes if expr.op in COMPARISONS]
        zeros = self._vanishing([*edges, *self._switches, *self._centres, *sides])
        return {
            name: list(dict.fromkeys(root for zero in zeros if name in zero.free for root in self._solve(zero, name)))
            for name in self._region.names
        }

    @cached_property
    def constants(self) -> list[Expr]:
        """The claim's own numbers, and the turning points of sin and cos if it uses them."""
        numbers = [expr for expr in self._nodes if expr.op == "number" and abs(expr.value) not in (0, 1, 2)]
        periodic = any(expr.op in ("sin", "cos", "tan", "pi") for expr in self._nodes)
        return [*([PI / 2, PI] if periodic else []), *(expr for expr in numbers if expr.value != Fraction(1, 2))]
