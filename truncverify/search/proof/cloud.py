"""Sample points of a context. A goal that is false at one of them is not worth trying to prove."""

from __future__ import annotations

import numpy as np

from truncverify.algebra.calculus import derivative
from truncverify.algebra.signs import NONZERO, NULL, Signs
from truncverify.algebra.terms import Term, symbol
from truncverify.checker.context import Context
from truncverify.checker.goal import is_whole
from truncverify.search.proof.numerics import Array, Points

_SIZE, _ENOUGH = 256, 80
_MIXING_ROUNDS, _MOST_ROUNDS, _NEWTON_STEPS = 3, 16, 10


class Cloud:
    """Inherits the points of an earlier cloud, and walks them at random until enough satisfy the facts."""

    def __init__(
        self, context: Context, names: frozenset[str], integers: frozenset[str], earlier: Cloud | None
    ) -> None:
        self.context, self.names, self.integers = context, sorted(names), integers
        self.rounds = 0
        self.blamed = list(reversed(context.facts))
        """If there are no points: the facts that fail where the fewest do."""
        self._random = np.random.default_rng([term.digest for term in context.facts] + [len(names)])
        if earlier is None or not earlier.points.count:
            points, settled = Points({name: self._draw(name) for name in self.names}, _SIZE), False
        else:
            points = earlier.points
            settled = earlier.integers == integers and all(term in context.facts for term in earlier.context.facts)
            for name in self.names:
                if name not in points.coordinates:
                    points, settled = points.moved(name, self._draw(name)[: points.count]), False
        self.points: Points = self._walk(points, settled)

    def signs(self, term: Term) -> Signs:
        """The signs that the term certainly takes somewhere, 0 aside."""
        if not self.points.count:
            return frozenset()
        certain = self.points.values(term).certain
        return frozenset(sign for sign in (-1, 1) if (certain == sign).any())

    def allows(self, term: Term, signs: Signs) -> bool:
        return self.signs(term) <= signs

    def sign(self, term: Term) -> int:
        """The one sign that the term was seen to take, or 0."""
        return sum(self.signs(term))

    def _fails(self, points: Points, term: Term) -> Array:
        signs = self.context.facts[term]
        if is_whole(term, self.integers):
            found = np.nan_to_num(np.sign(np.rint(points.floats(term))))
            return ~np.isin(found, list(signs))
        values = points.values(term)
        found = np.where(np.isnan(values.size), np.nan, values.certain)
        result: Array = ~(np.abs(found) > 0) if signs == NONZERO else found != sum(signs)
        return result

    def _failures(self, points: Points) -> Array:
        return sum((self._fails(points, term) for term in self.context.facts), np.zeros(points.count, dtype=int))

    def _walk(self, points: Points, settled: bool) -> Points:
        points = self._solved(points)
        failures = self._failures(points)
        if settled and (failures == 0).sum() >= _ENOUGH:
            return points.select(np.flatnonzero(failures == 0)) if failures.any() else points
        good_rounds, refused = 0, None
        while self.names and good_rounds < _MIXING_ROUNDS and self.rounds < _MOST_ROUNDS:
            self.rounds += 1
            if refused is None:
                quartile = np.sort(failures)[len(failures) // 4] if failures.min() else 0
                chosen = np.resize(np.flatnonzero(failures <= quartile), _SIZE)
                points, failures = points.select(chosen), failures[chosen]
            proposed = self._propose(points) if refused is None else self._to_boundary(points, refused)
            proposed = self._solved(proposed)
            new_failures = self._failures(proposed)
            better = new_failures <= failures
            refused = proposed if refused is None and not failures.any() and not better.all() else None
            merged = {n: np.where(better, proposed.coordinates[n], points.coordinates[n]) for n in self.names}
            points, failures = Points(merged, _SIZE), np.minimum(failures, new_failures)
            good_rounds += refused is None and not failures.min()
        if failures.min():
            counts = {term: self._fails(points, term)[failures == failures.min()].sum() for term in self.blamed}
            self.blamed = [term for term in self.blamed if counts[term]]
        return points.select(np.flatnonzero(failures == 0))

    def _draw(self, name: str) -> Array:
        """Values within the variable's interval, on every scale and close to its ends."""
        low, high = map(float, self.context.ranges.of(symbol(name))[:2])
        random = self._random
        size = np.exp(random.normal(size=_SIZE) * random.choice([1.0, 1.0, 2.0, 5.0], _SIZE))
        flip = random.random(_SIZE) < 0.5
        values: Array
        if np.isfinite(low) and np.isfinite(high):
            values = low + (high - low) * size / (1 + size)
        elif np.isfinite(low) or np.isfinite(high):
            end, side = (low, 1) if np.isfinite(low) else (high, -1)
            values = end + side * size * np.where(flip | (abs(end) > 1e9), max(abs(end), 1), 1)
        else:
            values = np.where(flip, size, -size)
        return np.asarray(np.rint(values) if name in self.integers else values)

    def _solved(self, points: Points) -> Points:
        """The points moved onto each equation by Newton's method, in a variable that no other equation has taken."""
        free = [name for name in self.names if name not in self.integers]
        for term in (term for term, signs in self.context.facts.items() if signs == NULL):
            if choices := [(name in derivative(term, name).free, name) for name in free if name in term.free]:
                free.remove(name := min(choices)[1])
                slope, is_linear = derivative(term, name), not min(choices)[0]
                self.rounds += not is_linear
                for _ in range(1 if is_linear else _NEWTON_STEPS):
                    with np.errstate(all="ignore"):
                        moved = points.coordinates[name] - points.floats(term) / points.floats(slope)
                    points = points.moved(name, np.where(np.isfinite(moved), moved, 1.0))
        return points

    def _to_boundary(self, inside: Points, outside: Points) -> Points:
        """Points just short of where a secant says that the first fact fails, since that is where goals fail."""
        share = np.ones(_SIZE)
        with np.errstate(all="ignore"):
            for term in self.context.facts:
                crossing = 1 / (1 - outside.floats(term) / inside.floats(term))
                share = np.where((crossing > 0) & (crossing < share), crossing, share)
        share *= self._random.choice([0.0, 0.9, 0.999], _SIZE) ** (share < 1)
        rows = {
            name: row + share * (outside.coordinates[name] - row)
            for name, row in inside.coordinates.items()
            if name in self.names
        }
        return Points({name: np.rint(row) if name in self.integers else row for name, row in rows.items()}, _SIZE)

    def _propose(self, points: Points) -> Points:
        random = self._random
        old = np.array([points.coordinates[name] for name in self.names])
        step = random.choice([-1.0, 1.0], old.shape) * np.exp(2 * random.normal(size=old.shape) - 1)
        neighbour = old[random.integers(len(old), size=old.shape), np.arange(_SIZE)]
        fresh = np.array([self._draw(name) for name in self.names])
        scaled = old * np.exp(random.normal(size=old.shape) * random.choice([0.3, 4.0], old.shape))
        new = np.choose(random.integers(5, size=old.shape), [fresh, fresh, neighbour + step, old + step, scaled])
        changed = random.random(old.shape) < random.choice([1.0, 2.5], _SIZE) / len(old)
        rows = zip(self.names, np.where(changed, new, old), strict=True)
        return Points({name: np.rint(row) if name in self.integers else row for name, row in rows}, _SIZE)
