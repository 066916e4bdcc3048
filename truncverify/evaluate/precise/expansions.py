"""Expansions in a variable t, with remainders that are rigorous on all of [T, oo).

An expansion is a sum of terms ``coefficient * scale`` and a remainder of at most ``radius * scale``. A scale is a
product of ``exp(c * t**q)``, ``t**c`` and ``log(t)**c``. Coefficients and each c are exact expressions, whose signs an
evaluator decides. Whatever cannot be certified from T onwards raises Unknown; a larger T or more terms may then help.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key
from math import factorial
from typing import TypeAlias

from flint import acb, arb, fmpq

from truncverify.evaluate.precise.outcomes import Unknown, undefined_is_unknown
from truncverify.evaluate.precise.regions import Region, Surroundings
from truncverify.expression.derivative import derivative
from truncverify.expression.graph import ONE, ZERO, Expr, number, substitute, variable

Rank: TypeAlias = Fraction | int
Scale: TypeAlias = tuple[tuple[Rank, Expr], ...]
"""The scale's logarithm, fastest part first: rank q > 0 stands for t**q, 0 for log(t), and -1 for log(log(t))."""
Term: TypeAlias = tuple[Scale, Expr]
Remainder: TypeAlias = tuple[Scale, arb]

POWER, LOGARITHM = 0, -1
UNIT: Scale = ()
ARGUMENT = variable("the argument")
"""The variable of the function given to ``compose``."""


def power_of_t(exponent: Rank) -> Scale:
    return ((POWER, number(exponent)),) if exponent else UNIT


@dataclass(frozen=True)
class Expansion:
    terms: tuple[Term, ...] = ()
    """Largest first. None is zero, and none has a smaller scale than the remainder."""
    remainder: Remainder | None = None

    @property
    def is_zero(self) -> bool:
        return not self.terms and self.remainder is None

    @property
    def scales(self) -> list[Scale]:
        return [scale for scale, _ in self.terms] + ([self.remainder[0]] if self.remainder else [])


class Expansions:
    """The arithmetic of expansions with at most ``length`` terms, for t from ``start`` >= 2 onwards."""

    def __init__(self, surroundings: Surroundings, start: arb, length: int) -> None:
        self.surroundings, self.evaluator = surroundings, surroundings.evaluator
        self.start, self.length = start, length
        self._products: dict[tuple[Scale, Scale], Scale] = {}
        self._orders: dict[tuple[Scale, Scale], int] = {}
        self._by_size = cmp_to_key(self.compare)

    def times(self, first: Scale, second: Scale) -> Scale:
        if (first, second) not in self._products:
            parts = dict(first)
            for rank, c in second:
                parts[rank] = parts[rank] + c if rank in parts else c
            ranks = sorted(parts, reverse=True)
            self._products[first, second] = tuple((r, parts[r]) for r in ranks if self.evaluator.sign(parts[r]))
        return self._products[first, second]

    def over(self, first: Scale, second: Scale) -> Scale:
        return UNIT if first == second else self.times(first, tuple((rank, -c) for rank, c in second))

    def compare(self, first: Scale, second: Scale) -> int:
        """1 if the first scale outgrows the second, -1 if the second outgrows it, and 0 if they are equal."""
        if (first, second) not in self._orders:
            ratio = self.over(first, second)
            self._orders[first, second] = self.evaluator.sign(ratio[0][1]) if ratio else 0
        return self._orders[first, second]

    def decay(self, scale: Scale) -> tuple[arb, arb]:
        """A falling scale's value at T, and the rate k > 0 at which it is certain to fall there.

        Write the scale as exp(g). Each part of t*g'(t) shrinks relative to the first, so t*g'(t) <= -k*w(t)/w(T)
        from T onwards, where w is the first part's own t*g'(t).
        """
        logarithm, rate, log_start = arb(0), arb(0), self.start.log()
        for index, (rank, exact) in enumerate(scale):
            if rank > 0:
                q = fmpq(rank.numerator, rank.denominator)
                size = self.start ** arb(q)
                slope = size * q
            else:
                size, slope = (log_start, arb(1)) if rank == POWER else (log_start.log(), 1 / log_start)
            c = self.evaluator.ball(exact)
            logarithm += c * size
            rate -= (c.max(arb(0)) if index else c) * slope
        value = logarithm.exp()
        if not (rate > 0 and value.is_finite()):
            raise Unknown("a scale has not begun to fall")
        return value, rate

    def _greatest(self, scale: Scale) -> arb:
        return self.decay(scale)[0].upper() if scale else arb(1)

    def make(self, terms: Iterable[Term], remainders: Iterable[Remainder] = ()) -> Expansion:
        """The sum of some terms and remainders."""
        merged: list[Term] = []
        for scale, c in sorted(terms, key=lambda term: self._by_size(term[0]), reverse=True):
            self.surroundings.spend(8)
            if merged and not self.compare(merged[-1][0], scale):
                c = merged.pop()[1] + c
            merged.append((scale, c))
        small = list(remainders)
        top = max((scale for scale, _ in small), key=self._by_size, default=None)
        kept: list[Term] = []
        for scale, c in merged:
            fits = len(kept) < self.length and (top is None or self.compare(scale, top) >= 0)
            try:
                if not self.evaluator.sign(c):
                    continue
            except Unknown:
                fits = False
            if fits:
                kept.append((scale, c))
            else:
                small.append((scale, abs(self.evaluator.ball(c))))
                top = scale if top is None or self.compare(scale, top) > 0 else top
        if top is None:
            return Expansion(tuple(kept))
        radius = sum((r * self._greatest(self.over(scale, top)) for scale, r in small), arb(0))
        return Expansion(tuple(kept), (top, radius.abs_upper()))

    def term(self, coefficient: Expr, scale: Scale = UNIT) -> Expansion:
        return self.make([(scale, coefficient)])

    def add(self, *parts: Expansion) -> Expansion:
        return self.make((term for f in parts for term in f.terms), (f.remainder for f in parts if f.remainder))

    def neg(self, f: Expansion) -> Expansion:
        return Expansion(tuple((scale, -c) for scale, c in f.terms), f.remainder)

    def sub(self, f: Expansion, g: Expansion) -> Expansion:
        return self.add(f, self.neg(g))

    def mul(self, f: Expansion, g: Expansion) -> Expansion:
        terms = [
            (self.times(m, n), b if a is ONE else a if b is ONE else a * b) for m, a in f.terms for n, b in g.terms
        ]
        remainders = []
        for first, second in ((f, g), (g, f)):
            if first.remainder:
                m, radius = first.remainder
                remainders += [(self.times(m, n), radius * abs(self.evaluator.ball(c))) for n, c in second.terms]
        if f.remainder and g.remainder:
            remainders.append((self.times(f.remainder[0], g.remainder[0]), f.remainder[1] * g.remainder[1]))
        return self.make(terms, remainders)

    def is_bounded(self, f: Expansion) -> bool:
        return all(self.compare(scale, UNIT) <= 0 for scale in f.scales)

    def range(self, f: Expansion) -> arb:
        """A ball that holds every value of a bounded expansion."""
        total = arb(0)
        for scale, c in f.terms:
            total += self.evaluator.ball(c) * (arb(0).union(self._greatest(scale)) if scale else 1)
        if f.remainder:
            total += arb(0, 1) * f.remainder[1] * self._greatest(f.remainder[0])
        return total

    def split(self, f: Expansion) -> tuple[Expr, Expansion]:
        """The constant term, and the rest."""
        constant = next((c for scale, c in f.terms if not scale), ZERO)
        return constant, Expansion(tuple(term for term in f.terms if term[0]), f.remainder)

    def factor(self, f: Expansion) -> tuple[Scale, Expr, Expansion]:
        """``scale``, ``c`` and ``rest`` with f = c*scale*(1 + rest), where 1 + rest keeps above a positive number."""
        if not f.terms:
            raise Unknown("an expansion has no leading term")
        scale, c = f.terms[0]
        rest = self.mul(Expansion(f.terms[1:], f.remainder), self.term(1 / c, self.over(UNIT, scale)))
        if not self.range(rest) > -1:
            raise Unknown("the leading term does not dominate yet")
        return scale, c, rest

    def sign(self, f: Expansion) -> int:
        """The sign that f has throughout."""
        return 0 if f.is_zero else self.evaluator.sign(self.factor(f)[1])

    def compose(self, function: Expr, centre: Expr, rest: Expansion) -> Expansion:
        """``function`` at ``centre + rest``, by Taylor's theorem with Lagrange's remainder."""
        with undefined_is_unknown():
            if rest.is_zero:
                return self.term(substitute(function, {ARGUMENT.value: centre}))
            derivatives = [function]
            for _ in range(self.length):
                derivatives.append(derivative(derivatives[-1], ARGUMENT.value))
            between = self.evaluator.ball(centre) + self.range(rest).union(arb(0))
            region = Region(self.surroundings, {ARGUMENT.value: acb(between)}, analytic=True)
            region.value(function)
            result = Expansion((), (UNIT, region.value(derivatives.pop()).abs_upper() / factorial(self.length)))
            for order in reversed(range(self.length)):
                coefficient = substitute(derivatives[order], {ARGUMENT.value: centre}) / factorial(order)
                result = self.add(self.mul(result, rest), self.term(coefficient))
            return result

    def tail(self, f: Expansion, power: int) -> arb | None:
        """The integral of ``f * t**power`` against dt/t from T to oo, or None if it certainly diverges."""
        f = self.mul(f, self.term(ONE, power_of_t(power)))
        critical = ((LOGARITHM, number(-1)),)
        if any(self.compare(scale, critical) >= 0 for scale in f.scales):
            self.factor(f)
            return None
        total = sum((self.evaluator.ball(c) * self._scale_integral(scale) for scale, c in f.terms), arb(0))
        return total + arb(0, 1) * f.remainder[1] * self._scale_integral(f.remainder[0]) if f.remainder else total

    def _scale_integral(self, scale: Scale) -> arb:
        rank, c = scale[0]
        if rank == LOGARITHM:
            exponent = self.evaluator.ball(c + 1)
            return self.start.log() ** exponent / -exponent
        # Here w(t) >= w(T), so the scale stays below value*(t/T)**-rate, with equality for a pure power.
        value, rate = self.decay(scale)
        return value / rate if rank == POWER and len(scale) == 1 else arb(0).union(value / rate)
