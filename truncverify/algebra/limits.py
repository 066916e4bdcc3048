"""One-sided limits, by asymptotic series in X, a quantity that tends to infinity."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cmp_to_key, reduce
from math import factorial
from typing import NamedTuple

from truncverify.algebra import functions
from truncverify.algebra.calculus import derivative, nonnegative_power, substitute
from truncverify.algebra.factoring import vanishes, whole_power
from truncverify.algebra.signs import ANY, NONZERO, Signs
from truncverify.algebra.special import special
from truncverify.algebra.terms import ONE, ZERO, Atom, Exponent, Term, Unsupported, exponent, symbol, total

# No user can type these names. L is log(X).
_X, _L, _U = symbol("X'"), symbol("L'"), symbol("u'")
_LENGTHS = (2, 5, 9)


class SignNeeded(Unsupported):
    """The limit depends on the sign of this term, which is not known."""

    def __init__(self, term: Term) -> None:
        super().__init__("the limit depends on a sign that is not known")
        self.term = term


class _TooShort(Unsupported):
    """All the computed terms of a series cancelled."""


class _Scale(NamedTuple):
    """``exp(growth) * X**power * L**log_power``, where ``growth`` is a sum of unbounded monomials in X and L."""

    growth: Term = ZERO
    power: Exponent = 0
    log_power: Exponent = 0

    def times(self, other: _Scale) -> _Scale:
        growth = self.growth + other.growth if other.growth else self.growth
        return _Scale(growth, self.power + other.power, self.log_power + other.log_power)

    def to_the(self, power: Exponent) -> _Scale:
        return _Scale(self.growth * power, exponent(self.power * power), exponent(self.log_power * power))

    def logarithm(self) -> dict[_Scale, Term]:
        """Without the part ``log_power * log(L)``, which is smaller than every other."""
        by_power = (self.growth + _L * self.power).coefficients(_X.atoms[0]).items()
        return {_Scale(ZERO, p, k): c for p, rest in by_power for k, c in rest.coefficients(_L.atoms[0]).items()}


_CONSTANT = _Scale()


class _Series(NamedTuple):
    """A sum of coefficients times scales, the largest first, plus O(``error``)."""

    terms: tuple[tuple[_Scale, Term], ...]
    error: _Scale | None = None


class _Expansion:
    def __init__(self, name: str, end: Term | None, side: int, signs_of: Callable[[Term], Signs], length: int) -> None:
        self.signs_of, self.length, self.name = signs_of, length, name
        self.order = cmp_to_key(self.compare)
        start = [(_Scale(power=1), ONE * -side)] if end is None else [(_CONSTANT, end), (_Scale(power=-1), ONE * side)]
        self.known = {(symbol(name).atoms[0], exponent(1)): self.series(start)}

    def sign(self, term: Term) -> int:
        signs = self.signs_of(term)
        if len(signs) != 1 or 0 in signs:
            raise SignNeeded(term)
        return min(signs)

    def compare(self, first: _Scale, second: _Scale) -> int:
        if first.growth == second.growth:
            return (first[1:] > second[1:]) - (first[1:] < second[1:])
        parts = {scale[1:]: c for scale, c in first.times(second.to_the(-1)).logarithm().items() if not vanishes(c)}
        if not parts:
            raise Unsupported("two scales cannot be told apart")
        return self.sign(parts[max(parts)])

    def series(self, terms: Iterable[tuple[_Scale, Term]], errors: Iterable[_Scale | None] = ()) -> _Series:
        error = max((scale for scale in errors if scale is not None), key=self.order, default=None)
        sums: dict[_Scale, list[Term]] = {}
        for scale, coefficient in terms:
            sums.setdefault(scale, []).append(coefficient)
        kept: list[tuple[_Scale, Term]] = []
        for scale in sorted(sums, key=self.order, reverse=True):
            if error is not None and self.compare(scale, error) <= 0:
                break
            if not vanishes(coefficient := total(sums[scale])):
                if len(kept) == self.length:
                    return _Series(tuple(kept), scale)
                kept.append((scale, coefficient))
        return _Series(tuple(kept), error)

    def add(self, parts: list[_Series]) -> _Series:
        return self.series((term for part in parts for term in part.terms), (part.error for part in parts))

    def multiply(self, left: _Series, right: _Series) -> _Series:
        sizes = [part.terms[0][0] if part.terms else part.error for part in (right, left)]
        errors = [
            part.error.times(size) for part, size in zip((left, right), sizes, strict=True) if part.error and size
        ]
        return self.series(((s.times(t), a * b) for s, a in left.terms for t, b in right.terms), errors)

    def of(self, term: Term) -> _Series:
        parts = []
        for monomial, coefficient in term.ordered:
            fixed = Term({frozenset(pair for pair in monomial if self.name not in pair[0].free): coefficient})
            moving = (self.of_power(*pair) for pair in sorted(monomial) if self.name in pair[0].free)
            parts.append(reduce(self.multiply, moving, _Series(((_CONSTANT, fixed),))))
        return self.add(parts)

    def of_power(self, each: Atom, power: Exponent) -> _Series:
        if (each, power) not in self.known:
            if each.kind == "exp":
                result = self.exp(self.of(each.args[0] * power))
            elif each.kind in ("base", "abs"):
                result = self.power(self.of(each.args[0]), power, absolute=each.kind == "abs")
            elif power != 1:
                result = self.power(self.of_power(each, 1), power, absolute=False)
            else:
                result = self.function(each)
            self.known[each, power] = result
        return self.known[each, power]

    def taylor(self, function: Term, centre: Term, small: _Series) -> _Series:
        """A function of ``_U`` that is analytic at ``centre``, taken at ``centre + small``."""
        parts, power = [], _Series(((_CONSTANT, ONE),))
        for n in range(self.length + 1):
            coefficient = substitute(function, "u'", centre) * Fraction(1, factorial(n))
            parts.append(_Series(tuple((scale, c * coefficient) for scale, c in power.terms), power.error))
            function, power = derivative(function, "u'"), self.multiply(power, small)
        return self.add([*parts, _Series((), power.terms[0][0] if power.terms else power.error)])

    def leading(self, series: _Series) -> tuple[_Scale, Term, _Series]:
        """The series as ``scale * coefficient * (1 + small)``."""
        if not series.terms:
            raise _TooShort
        scale, coefficient = series.terms[0]
        if not self.signs_of(coefficient) <= NONZERO:
            raise SignNeeded(coefficient)
        inverse = _Series(((scale.to_the(-1), whole_power(coefficient, -1)),))
        return scale, coefficient, self.multiply(_Series(series.terms[1:], series.error), inverse)

    def split(self, series: _Series) -> tuple[dict[_Scale, Term], Term, _Series]:
        """The unbounded part, the constant, and the part that tends to 0."""
        if series.error is not None and self.compare(series.error, _CONSTANT) >= 0:
            raise _TooShort
        large = {scale: c for scale, c in series.terms if self.compare(scale, _CONSTANT) > 0}
        small = tuple((scale, c) for scale, c in series.terms if scale not in large and scale != _CONSTANT)
        return large, dict(series.terms).get(_CONSTANT, ZERO), _Series(small, series.error)

    def power(self, base: _Series, power: Exponent, *, absolute: bool) -> _Series:
        if isinstance(power, int) and 0 < power <= 64 and not absolute:
            return reduce(self.multiply, [base] * power)
        scale, coefficient, small = self.leading(base)
        size = functions.abs_power(coefficient, power) if absolute else nonnegative_power(coefficient, power)
        return self.multiply(_Series(((scale.to_the(power), size),)), self.taylor(_U.atoms[0].power(power), ONE, small))

    def exp(self, series: _Series) -> _Series:
        large, centre, small = self.split(series)
        if any(scale.growth for scale in large):
            raise Unsupported("a tower of exponentials")
        slope = large.get(_Scale(log_power=1), ZERO).rational or 0
        growth = total(c * _X.atoms[0].power(s.power) * _L.atoms[0].power(s.log_power) for s, c in large.items())
        size = _Series(((_Scale(growth - _L * slope, exponent(slope)), functions.exp(centre)),))
        return self.multiply(size, self.taylor(functions.exp(_U), ZERO, small))

    def function(self, each: Atom) -> _Series:
        if each.kind == "integral":
            raise Unsupported("the limit of an integral")
        (argument,) = each.args
        inner = self.of(argument)
        if each.kind == "log":
            scale, coefficient, small = self.leading(inner)
            if scale.log_power:
                raise Unsupported("an iterated logarithm")
            size = self.series([*scale.logarithm().items(), (_CONSTANT, functions.log(coefficient))])
            return self.add([size, self.taylor(functions.log(_U), ONE, small)])
        row = special(each)
        if inner.terms and self.compare(inner.terms[0][0], _CONSTANT) > 0:
            if row.tail is None:
                raise Unsupported(f"{each.kind} at infinity")
            # Sine and cosine are bounded on both sides, so they need no sign.
            sign = 1 if each.kind in ("sin", "cos") else self.sign(inner.terms[0][1])
            value, error = row.tail(argument, sign, self.length)
            return self.add([self.of(value), self.multiply(self.of(error), _Series((), _CONSTANT))])
        _, centre, small = self.split(inner)
        if row.analytic != ANY and self.sign(centre) not in row.analytic:
            raise Unsupported(f"{each.kind} left of 0")
        return self.taylor(row.apply(_U), centre, small)


def limit(term: Term, name: str, end: Term | None, side: int, signs_of: Callable[[Term], Signs]) -> tuple[Term, bool]:
    """The limit as a variable nears ``end`` from above (side 1) or below (-1); None is the infinity that lies there.

    The term must be defined on the way. Returns the value and False, or True and a non-zero term that has the sign
    of an infinite limit. ``signs_of`` tells what is known of the other variables.
    """
    for length in _LENGTHS:
        expansion = _Expansion(name, end, side, signs_of, length)
        try:
            series = expansion.of(term)
            if series.terms and expansion.compare(series.terms[0][0], _CONSTANT) > 0:
                return expansion.leading(series)[1], True
            return expansion.split(series)[1], False
        except _TooShort:
            continue
    raise Unsupported("the limit was not found")
