"""The places where claims tend to break: edges of domains, poles, kinks, jumps, and the zeros of factors."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import islice

from truncverify.expression.definitions import domain
from truncverify.expression.graph import (
    BINDERS,
    COMPARISONS,
    FALSE,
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
        """Conditions whose failure marks an undefined point, a jump or a kink."""
        switches = [apply("ne", switch, 0) for switch in self._switches]
        unsettled = [part for part in switches if part.free and not self._region.signs.shows(part)]
        return [part for part in dict.fromkeys([*self._domains, *unsettled]) if part is not FALSE]

    @cached_property
    def _zeros(self) -> list[Expr]:
        edges = [_gap(*expr.args) for expr in walk(*self._domains) if expr.op in COMPARISONS]
        centres = [expr.args[0] for expr in self._nodes if expr.op == "pow" or expr.op in _CENTRED]
        sides = [_gap(*expr.args) for expr in self._nodes if expr.op in COMPARISONS]
        factors = dict.fromkeys(
            factor for whole in (*edges, *self._switches, *centres, *sides) for factor in _factors(whole)
        )
        possible = (factor for factor in factors if factor.free and 0 in self._region.signs.of(factor))
        return [without_derivatives(factor) for factor in islice(possible, _MOST_ZEROS)]

    @cached_property
    def roots(self) -> dict[str, list[Expr]]:
        """For each variable, its values at these places, in terms of the other variables."""
        roots: dict[str, dict[Expr, None]] = {name: {} for name in self._region.names}
        for zero in self._zeros:
            for name in sorted(zero.free):
                if solution := solve(apply("eq", zero, 0), name, self._region.signs):
                    values = (bound.value for bound in solution.bounds)
                    roots[name] |= dict.fromkeys(value for value in values if node_count(value) <= _LARGEST_ROOT)
        return {name: list(values) for name, values in roots.items()}

    @cached_property
    def constants(self) -> list[Expr]:
        """The claim's own numbers, and the turning points of sin and cos if it uses them."""
        numbers = [expr for expr in self._nodes if expr.op == "number" and abs(expr.value) not in (0, 1, 2)]
        periodic = any(expr.op in ("sin", "cos", "tan", "pi") for expr in self._nodes)
        return [*([PI / 2, PI] if periodic else []), *(expr for expr in numbers if expr.value != Fraction(1, 2))]
