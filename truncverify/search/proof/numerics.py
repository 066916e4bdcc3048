"""Terms at many points in floating point, as logarithms and with error estimates, to tell which signs they take."""

from __future__ import annotations

from functools import lru_cache
from math import log
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from truncverify.algebra.terms import Atom, Term

Array: TypeAlias = NDArray[Any]

_ROUNDING = 1e-15
_LOG_OF_ZERO = -1e5
_WAVES = {"sin": np.sin, "cos": np.cos, "atan": np.arctan}
_RULES = [np.polynomial.legendre.leggauss(count) for count in (10, 20)]


class Values(NamedTuple):
    """``sign * exp(size)``, to within ``error`` times itself. Logarithms keep ``exp(x**2)`` in range."""

    sign: Array
    size: Array
    error: Array

    @staticmethod
    def of(value: Array, absolute_error: Array | float) -> Values:
        # A zero that is not exact, such as log(1), is as large as its error. Its relative error is then finite.
        value = np.where(value == 0, absolute_error, value)
        size = np.maximum(np.log(np.abs(value)), _LOG_OF_ZERO)
        error = np.where(absolute_error == 0, 0.0, absolute_error / np.abs(value)) + _ROUNDING
        return Values(np.where(value < 0, -1.0, 1.0), size, error)

    @property
    def value(self) -> Array:
        result: Array = self.sign * np.exp(self.size)
        return result

    @property
    def certain(self) -> Array:
        """The sign where rounding cannot have changed it, and 0 elsewhere."""
        return np.where((self.error < 0.05) & (self.size > _LOG_OF_ZERO / 2), self.sign, 0.0)


@lru_cache(maxsize=1 << 12)
def _matrices(term: Term) -> tuple[Array, Array, Array, Array]:
    """Each monomial's powers, which of them are odd, and the sign and logarithm of its coefficient."""
    column = {each: index for index, each in enumerate(term.atoms)}
    powers = np.zeros((len(term), len(column)))
    for row, (monomial, _) in enumerate(term.ordered):
        for each, power in monomial:
            powers[row, column[each]] = power
    negative = np.array([[float(c < 0)] for _, c in term.ordered])
    sizes = np.array([[log(abs(int(c.p))) - log(int(c.q))] for _, c in term.ordered])
    return powers, (powers % 2 == 1).astype(float), negative, sizes


class Points:
    def __init__(self, coordinates: dict[str, Array], count: int) -> None:
        self.coordinates, self.count = coordinates, count
        self._atoms: dict[Atom, Values] = {}
        self._terms: dict[Term, Values] = {}

    def select(self, chosen: Array) -> Points:
        return Points({name: values[chosen] for name, values in self.coordinates.items()}, len(chosen))

    def moved(self, name: str, values: Array) -> Points:
        return Points(self.coordinates | {name: values}, self.count)

    def values(self, term: Term) -> Values:
        if term not in self._terms:
            with np.errstate(all="ignore"):
                self._terms[term] = self._sum(term)
        return self._terms[term]

    def floats(self, term: Term) -> Array:
        with np.errstate(all="ignore"):
            return self.values(term).value

    def _sum(self, term: Term) -> Values:
        if not term:
            return Values.of(np.zeros(self.count), 0.0)
        powers, odd, negative, sizes = _matrices(term)
        atoms = np.array([self._atom(each) for each in term.atoms]).reshape(len(term.atoms), 3, self.count)
        logs = powers @ atoms[:, 1] + sizes
        errors = np.abs(powers) @ (atoms[:, 2] + _ROUNDING * np.abs(atoms[:, 1])) + _ROUNDING * (1 + np.abs(sizes))
        if (powers < 0).any():
            # The inverse of a number that is lost in rounding may be of any size.
            errors = np.where((powers < 0) @ (atoms[:, 2] > 0.5), np.inf, errors)
        flips = (odd @ (0.5 - 0.5 * atoms[:, 0]) + negative).astype(np.int8) & 1
        top = logs.max(axis=0)
        parts = np.exp(np.maximum(logs - top, -200.0))
        total = (parts * (1 - 2 * flips)).sum(axis=0)
        spread = (parts * errors).sum(axis=0)
        total = np.where(total == 0, spread, total)
        error = spread / np.abs(total)
        return Values(np.where(total < 0, -1.0, 1.0), np.maximum(np.log(np.abs(total)), _LOG_OF_ZERO) + top, error)

    def _atom(self, each: Atom) -> Values:
        if each not in self._atoms:
            self._atoms[each] = self._function(each)
        return self._atoms[each]

    def _function(self, each: Atom) -> Values:
        ones = np.ones(self.count)
        if each.kind in ("variable", "pi"):
            return Values.of(self.coordinates[each.label] if each.free else np.pi * ones, 0.0)
        if each.kind == "integral":
            return self._integral(each)
        inner = self.values(each.args[0])
        if each.kind in ("base", "abs"):
            return inner if each.kind == "base" else inner._replace(sign=ones)
        if each.kind == "log":
            return Values.of(inner.size, np.where(inner.error < 0.05, inner.error, np.inf))
        x = inner.value
        spread = np.abs(x) * inner.error
        if each.kind == "exp":
            return Values(ones, x, np.expm1(np.minimum(spread, 300)))
        if each.kind in _WAVES:
            return Values.of(_WAVES[each.kind](x), spread)
        from scipy import special

        match each.kind:
            case "normal_cdf":
                return Values(ones, special.log_ndtr(x), spread * np.where(x < 3, 1 + np.abs(x), 0.01))
            case "gamma":
                return Values(special.gammasgn(x), special.gammaln(x), (spread + 1e-14) * (2 + np.abs(inner.size)))
        value = special.polygamma(each.label, x)
        return Values.of(value, (np.abs(value) + (each.label == 0)) * (1e-14 + 10 * inner.error))

    def _integral(self, each: Atom) -> Values:
        low, high = (self.floats(end) for end in each.args[1:])
        estimates = []
        for nodes, weights in _RULES:
            inside = self.select(np.tile(np.arange(self.count), len(nodes)))
            inside = inside.moved(each.label, (low + np.outer(nodes + 1, high - low) / 2).ravel())
            body = inside.values(each.args[0])
            value, error = (
                weights @ v.reshape(len(nodes), self.count) * (high - low) / 2
                for v in (body.value, np.exp(body.size) * body.error)
            )
            estimates.append(value)
        # On a long interval both rules can miss the same peak.
        return Values.of(
            value, np.where(np.abs(high - low) < 4, np.abs(error) + 100 * np.abs(estimates[0] - value), np.inf)
        )
