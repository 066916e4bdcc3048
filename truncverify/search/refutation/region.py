"""The admissible points, as a range for each variable in terms of the variables before it."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice, product

from truncverify.expression.definitions import domain
from truncverify.expression.graph import BINDERS, TRUE, ZERO, Expr, conjuncts, variable, walk
from truncverify.reading.claim import Problem
from truncverify.search.refutation.margins import without_derivatives, without_not
from truncverify.search.refutation.signs import Signs
from truncverify.search.refutation.solving import EQUAL, HIGH, LOW, Bound, Solution, solve

_MOST_IMPLIED = 12
_LARGEST_IMPLIED = 24
_UNSOLVED_COST = 1000


@dataclass(frozen=True, eq=False)
class Range:
    name: str
    integer: bool
    bounds: tuple[Bound, ...]


def node_count(*roots: Expr) -> int:
    return sum(1 for _ in walk(*roots))


def _is_worth_solving(implied: Expr) -> bool:
    return implied.op != "ne" and node_count(implied) <= _LARGEST_IMPLIED and not Signs(()).shows(implied)


class Region:
    """Ranges by elimination: the variable that is easiest to solve for goes last, and leaves to the others the
    conditions under which its range is not empty.

    The ranges may hold too much, since an assumption that cannot be solved for any variable is only tested.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        parts = [part for whole in problem.assumptions for part in conjuncts(without_not(without_derivatives(whole)))]
        declared = [part for part in parts if part.op == "is_integer" and part.args[0].op == "variable"]
        self._integers = problem.integers.union(*(part.free for part in declared))
        self.conditions = [part for part in parts if part not in declared]
        self.signs = Signs(self.conditions)
        self.unsolved = [part for part in self.conditions if part.op == "ne" or not part.free]
        self._solutions: dict[tuple[Expr, str], Solution | None] = {}
        pending = dict.fromkeys([*self.conditions, *self._domains()])
        names = list(reversed(problem.variables))
        self.ranges: list[Range] = []
        while names:
            name = min(names, key=lambda name: self._cost(name, [part for part in pending if name in part.free]))
            names.remove(name)
            self.ranges.insert(0, self._eliminate(name, pending))
        self.names = [each.name for each in self.ranges]

    def _domains(self) -> list[Expr]:
        """What an assumption needs in order to be defined."""
        nodes = walk(*self.conditions, descend=lambda e: e.op not in (*BINDERS, "if", "or"))
        parts = (part for expr in nodes for part in conjuncts(domain(expr)))
        return [part for part in parts if _is_worth_solving(part)]

    def _solve(self, condition: Expr, name: str) -> Solution | None:
        if (condition, name) not in self._solutions:
            self._solutions[condition, name] = solve(condition, name, self.signs)
        return self._solutions[condition, name]

    def _cost(self, name: str, conditions: list[Expr]) -> float:
        cost = 3.0 * (name in self._integers)
        for condition in conditions:
            solution = self._solve(condition, name)
            weight = 10 if condition.op == "eq" else 1 if condition in self.conditions else 0.01
            if solution is None:
                cost += weight * _UNSOLVED_COST
            elif len(condition.free) > 1:
                direct = any(arg.op == "variable" and arg.value == name for arg in condition.args)
                guards = sum(bound.guard is not TRUE for bound in solution.bounds)
                cost += weight * (2 * guards + (not direct) + 20 * (condition.op == "eq" and name in self._integers))
        return cost

    def _eliminate(self, name: str, pending: dict[Expr, None]) -> Range:
        bounds: list[Bound] = []
        implied: list[Expr] = []
        for condition in [part for part in pending if name in part.free]:
            del pending[condition]
            if (solution := self._solve(condition, name)) is not None:
                bounds += solution.bounds
                implied += solution.needs
            elif condition in self.conditions:
                self.unsolved.append(condition)
        signs = self.signs.of(variable(name))
        for side in (LOW, HIGH):
            if side not in signs and not any(bound.side in (side, EQUAL) and bound.guard is TRUE for bound in bounds):
                bounds.append(Bound(side, ZERO, 0 not in signs, TRUE))
        lows, highs = (
            [bound for bound in bounds if bound.side in (side, EQUAL) and name not in bound.guard.free]
            for side in (LOW, HIGH)
        )
        pairs = (
            low.value < high.value if low.strict or high.strict else low.value <= high.value
            for low, high in product(lows, highs)
            if low is not high and (low.guard is TRUE or high.guard is TRUE)
        )
        useful = (part for part in (*implied, *pairs) if _is_worth_solving(part))
        pending |= dict.fromkeys(islice(useful, _MOST_IMPLIED))
        return Range(name, name in self._integers, tuple(dict.fromkeys(bounds)))
