"""Expressions along a one-sided approach to a point or to infinity, as expansions in t >= T."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

from flint import arb

from truncverify.evaluate.precise.expansions import (
    ARGUMENT,
    LOGARITHM,
    POWER,
    UNIT,
    Expansion,
    Expansions,
    Rank,
    Scale,
    power_of_t,
)
from truncverify.evaluate.precise.facts import derivative_formula, domain, unfolded
from truncverify.evaluate.precise.outcomes import Undefined, Unknown, undefined_is_unknown
from truncverify.expression.graph import COMPARISONS, ONE, PI, ZERO, Expr, apply, number, rebuild

_PRIMITIVES = ("sin", "cos", "atan", "normal_cdf", "gamma", "polygamma")
_LARGEST_MULTIPLIED_POWER = 64


def towards(algebra: Expansions, end: Expr, side: int) -> Expansion:
    """``end + side/t``, or ``t`` or ``-t`` for an infinite end."""
    if end.op == "infinity":
        return algebra.term(number(end.value), power_of_t(1))
    return algebra.make([(UNIT, end), (power_of_t(-1), number(side))])


class Approach:
    """Expands expressions while each of ``moving`` follows its expansion.

    An expansion certifies that the expression is defined and analytic for every t >= T, and ``Undefined`` that it is
    undefined for every such t. With ``strict``, the same holds in a neighbourhood of that path.
    """

    def __init__(self, algebra: Expansions, moving: Mapping[str, Expansion], strict: bool = False) -> None:
        self._algebra, self._evaluator, self._moving, self._strict = algebra, algebra.evaluator, moving, strict
        self._done: dict[Expr, Expansion] = {}
        self.oscillates = False
        """Whether a sine or a cosine of an unbounded argument was met."""

    def expand(self, expr: Expr) -> Expansion:
        if expr not in self._done:
            fixed = expr.free.isdisjoint(self._moving)
            self._done[expr] = self._algebra.term(expr) if fixed else self._expand(expr)
        return self._done[expr]

    def _expand(self, expr: Expr) -> Expansion:
        algebra, op, args = self._algebra, expr.op, expr.args
        if op == "variable":
            return self._moving[expr.value]
        if op == "if":
            return self.expand(args[1] if self._holds(args[0]) else args[2])
        if op == "diff":
            at = Approach(algebra, self._moving, strict=True).expand(args[2])
            Approach(algebra, {**self._moving, args[1].value: at}, strict=True).expand(args[0])
            with undefined_is_unknown():
                return self.expand(derivative_formula(expr))
        if op == "integral":
            with undefined_is_unknown():
                return self._integral(expr)
        values = [self.expand(arg) for arg in args if arg.op != "infinity"]
        if op in ("add", "sub", "mul", "neg"):
            result: Expansion = getattr(algebra, op)(*values)
            return result
        if not self._holds(domain(expr)):
            raise Undefined(expr)
        if op == "div":
            return algebra.mul(values[0], self._power(values[1], number(-1)))
        if op == "pow":
            return self._general_power(*values)
        if op in ("exp", "log"):
            return self._exp(values[0]) if op == "exp" else self._log(values[0])
        if op not in _PRIMITIVES:
            return self.expand(unfolded(expr))
        if algebra.is_bounded(values[-1]):
            return algebra.compose(rebuild(expr, (*args[:-1], ARGUMENT)), *algebra.split(values[-1]))
        return self._far_out(op, values[-1])

    def _holds(self, condition: Expr) -> bool:
        if condition.free.isdisjoint(self._moving):
            return self._evaluator.holds(condition)
        op, args = condition.op, condition.args
        if op == "and":
            return self._holds(args[0]) and self._holds(args[1])
        if op == "or":
            return self._holds(args[0]) or self._holds(args[1])
        if op == "not":
            return not self._holds(args[0])
        values = [self.expand(arg) for arg in args]
        if op == "defined":
            return True
        side = self._algebra.sign(self._algebra.sub(*values) if op in COMPARISONS else self._off_integer(values[0]))
        if self._strict and not side:
            raise Unknown("the path runs along the edge of a branch")
        return bool(COMPARISONS.get(op, COMPARISONS["eq"])(side, 0))

    def _off_integer(self, f: Expansion) -> Expansion:
        """An expansion that is zero exactly where f is an integer."""
        algebra = self._algebra
        if algebra.is_bounded(f):
            if not algebra.range(f).contains_integer():
                return algebra.term(ONE)
            centre, rest = algebra.split(f)
            if abs(algebra.range(rest)) < 1 and self._evaluator.holds(apply("is_integer", centre)):
                return rest
        raise Unknown("a value may pass through an integer")

    def _general_power(self, base: Expansion, exponent: Expansion) -> Expansion:
        constant, rest = self._algebra.split(exponent)
        if rest.is_zero:
            return self._power(base, constant)
        if base.is_zero and self._algebra.sign(exponent) > 0:
            return base
        return self._exp(self._algebra.mul(exponent, self._log(base)))

    def _power(self, f: Expansion, exponent: Expr) -> Expansion:
        """A power that is known to be defined."""
        algebra = self._algebra
        if not self._evaluator.sign(exponent):
            return algebra.term(ONE)
        if f.is_zero or exponent is ONE:
            return f
        if exponent.op == "number" and exponent.value in range(2, _LARGEST_MULTIPLIED_POWER + 1):
            half = self._power(f, number(exponent.value // 2))
            return algebra.mul(algebra.mul(half, half), f) if exponent.value % 2 else algebra.mul(half, half)
        scale, c, rest = algebra.factor(f)
        leading = algebra.term(c**exponent, tuple((rank, part * exponent) for rank, part in scale))
        return algebra.mul(leading, algebra.compose(ARGUMENT**exponent, ONE, rest))

    def _log(self, f: Expansion) -> Expansion:
        algebra = self._algebra
        scale, c, rest = algebra.factor(f)
        if self._evaluator.sign(c) < 0 or any(rank == LOGARITHM for rank, _ in scale):
            raise Unknown("this logarithm has no expansion")
        terms = [(power_of_t(rank) if rank else ((LOGARITHM, ONE),), part) for rank, part in scale]
        leading = algebra.make([*terms, (UNIT, apply("log", c))])
        return algebra.add(leading, algebra.compose(apply("log", ARGUMENT), ONE, rest))

    def _exp(self, f: Expansion) -> Expansion:
        algebra = self._algebra
        scale, others = UNIT, []
        for part, c in f.terms:
            if (rank := _rank_in_exponent(part)) is None:
                others.append((part, c))
            else:
                scale = algebra.times(scale, ((rank, c),))
        rest = Expansion(tuple(others), f.remainder)
        if algebra.is_bounded(rest):
            return algebra.mul(algebra.term(ONE, scale), algebra.compose(apply("exp", ARGUMENT), *algebra.split(rest)))
        if f.remainder and not others and (rank := _rank_in_exponent(f.remainder[0])) is not None:
            radius = float(f.remainder[1])
            if radius < 1:
                # Twice the radius and a little more, to be above it whatever the rounding.
                return Expansion((), (algebra.times(scale, ((rank, number(2 * radius + 2**-60)),)), arb(1)))
        if algebra.sign(algebra.add(f, algebra.term(ONE, power_of_t(2)))) < 0:
            return Expansion((), (((2, number(-1)),), arb(1)))
        raise Unknown("this exponential has no expansion")

    def _far_out(self, op: str, f: Expansion) -> Expansion:
        """A primitive of an argument that may be unbounded."""
        algebra = self._algebra
        if op in ("sin", "cos"):
            self.oscillates = True
            return Expansion((), (UNIT, arb(1)))
        side, inverse = algebra.sign(f), self._power(f, number(-1))
        if op == "atan":
            angle = algebra.compose(apply("atan", ARGUMENT), *algebra.split(inverse))
            return algebra.sub(algebra.term(side * PI / 2), angle)
        if op != "normal_cdf":
            raise Unknown(f"{op} has no expansion at infinity")
        # The series of Mills' ratio is off by less than its next term, for every argument.
        step, count = algebra.neg(algebra.mul(inverse, inverse)), algebra.length
        series = Expansion((), (UNIT, arb(prod(range(1, 2 * count, 2)))))
        for order in reversed(range(count)):
            series = algebra.add(algebra.mul(series, step), algebra.term(number(prod(range(1, 2 * order, 2)))))
        density = self._exp(algebra.mul(algebra.mul(f, f), algebra.term(number(-1) / 2)))
        tail = algebra.mul(algebra.mul(density, algebra.term(1 / apply("sqrt", 2 * PI))), algebra.mul(inverse, series))
        return algebra.sub(algebra.term(ONE if side > 0 else ZERO), tail)

    def _integral(self, integral: Expr) -> Expansion:
        """An integral whose integrand is fixed and whose ends settle."""
        algebra = self._algebra
        body, bound, *ends = integral.args
        if not (body.free - bound.free).isdisjoint(self._moving):
            raise Unknown("an integrand moves")
        limits, beyond = [], []
        for end in ends:
            fixed = end.free.isdisjoint(self._moving)
            centre, rest = (end, Expansion()) if fixed else algebra.split(self.expand(end))
            limits.append(centre)
            beyond.append(rest if fixed else self._short_integral(integral, centre, rest))
        settled = algebra.term(rebuild(integral, (body, bound, *limits)))
        return algebra.add(settled, beyond[1], algebra.neg(beyond[0]))

    def _short_integral(self, integral: Expr, start: Expr, length: Expansion) -> Expansion:
        """The integral from ``start`` to ``start + length``, term by term."""
        algebra = self._algebra
        side, reach = algebra.sign(length), algebra.start.root(4).lower()
        if not (side and algebra.is_bounded(length) and reach >= 2 and abs(algebra.range(length)) * reach < 1):
            raise Unknown("an end of an integral does not settle")
        near = Expansions(algebra.surroundings, reach, algebra.length)
        inner = Approach(near, {integral.args[1].value: towards(near, start, side)}, self._strict)
        f = inner.expand(integral.args[0])
        self.oscillates |= inner.oscillates
        distance = length if side > 0 else algebra.neg(length)
        factors = [algebra.term(side * c) for _, c in f.terms]
        if f.remainder:
            factors.append(Expansion((), (UNIT, f.remainder[1])))
        parts = []
        for scale, factor in zip(f.scales, factors, strict=True):
            exponent = 1 - scale[0][1] if scale else ONE
            if any(rank != POWER for rank, _ in scale) or self._evaluator.sign(exponent) <= 0:
                raise Unknown("an integrand is not a sum of integrable powers")
            parts.append(algebra.mul(algebra.mul(factor, algebra.term(1 / exponent)), self._power(distance, exponent)))
        return algebra.add(*parts)


def _rank_in_exponent(scale: Scale) -> Rank | None:
    """The rank of the scale that is the exponential of this one, if there is such a scale."""
    if scale == ((LOGARITHM, ONE),):
        return POWER
    if len(scale) == 1 and scale[0][0] == POWER and scale[0][1].op == "number" and scale[0][1].value > 0:
        rank: Rank = scale[0][1].value
        return rank
    return None
