"""Enclosures of an expression as it was written, on a box. Multiplying out would widen those of squares and sums."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from flint import arb, arb_mat, ctx

from truncverify.algebra.balls import integer_power
from truncverify.algebra.interval import Interval
from truncverify.algebra.ranges import Ranges
from truncverify.algebra.signs import NONNEGATIVE, NONPOSITIVE, OF_COMPARISON
from truncverify.algebra.special import TABLE, Special, polygamma_row
from truncverify.algebra.terms import Exponent, Term, exponent, rational, symbol
from truncverify.expression.definitions import definition, domain
from truncverify.expression.graph import FALSE, ONE, TRUE, Expr, apply

_U, _NOTHING, _EITHER_WAY = symbol("u"), arb.nan(), arb(0, 1)
_TOTAL = frozenset(["number", "variable", "add", "sub", "mul", "neg"])
_definition, _domain = lru_cache(1 << 12)(definition), lru_cache(1 << 12)(domain)


class Unsettled(Exception):
    """The expression may be undefined somewhere on the box."""


class Enclosure(NamedTuple):
    """Of a function that is defined on the whole box. A ball that is not finite says nothing."""

    values: Interval
    middle: arb
    """The value at the middle of the box."""
    slopes: arb_mat
    """For each variable, the slope of every chord along it. So a kink does no harm, unlike a jump."""

    def plus(self, other: Enclosure) -> Enclosure:
        return Enclosure(self.values.plus(other.values), self.middle + other.middle, self.slopes + other.slopes)

    def negated(self) -> Enclosure:
        return Enclosure(self.values.negated(), -self.middle, -self.slopes)

    def times(self, other: Enclosure) -> Enclosure:
        slopes = self.slopes * other.values.ball + other.slopes * self.values.ball
        return Enclosure(self.values.times(other.values), self.middle * other.middle, slopes)

    def power(self, power: Exponent) -> Enclosure:
        rate = self.values.power(exponent(power - 1)).ball * rational(power)
        middle = integer_power(self.middle, power) if isinstance(power, int) else self.middle ** arb(rational(power))
        return Enclosure(self.values.power(power), middle, self.slopes * rate)

    def under(self, row: Special) -> Enclosure:
        rate = Ranges({_U: self.values}).of(_slope(row)).ball
        return Enclosure(row.image(self.values), row.image(Interval.around(self.middle)).ball, self.slopes * rate)


@lru_cache(maxsize=64)
def _slope(row: Special) -> Term:
    return row.slope(_U)


class Enclosures:
    """On a box whose finite ends are closed."""

    def __init__(self, sides: Mapping[str, Interval]) -> None:
        self.sides, self._done, self._truths = sides, dict[Expr, Enclosure](), dict[Expr, bool | None]()
        self._middles = {name: _middle(side) for name, side in sides.items()}
        self._steps = arb_mat(len(sides), 1, [side.ball - self._middles[name] for name, side in sides.items()])

    def __len__(self) -> int:
        """How many expressions have been enclosed."""
        return len(self._done)

    def truth(self, condition: Expr) -> bool | None:
        """Whether it holds on all of the box or on none of it. None if it is only known to be defined there."""
        if condition not in self._truths:
            self._truths[condition] = self._truth(condition)
        return self._truths[condition]

    def _truth(self, condition: Expr) -> bool | None:
        if condition is TRUE or condition is FALSE:
            return condition is TRUE
        if condition.op in OF_COMPARISON:
            signs, wanted = self.margin(condition).values.signs, OF_COMPARISON[condition.op]
            return True if signs <= wanted else None if signs & wanted else False
        if condition.op not in ("not", "and", "or"):
            self.of(condition.args[0])
            return True if condition.op == "defined" else None
        first, decisive = self.truth(condition.args[0]), condition.op == "or"
        if condition.op == "not":
            return None if first is None else not first
        if first is decisive or (second := self.truth(condition.args[1])) is decisive:
            return decisive
        return None if first is None else second

    def margin(self, comparison: Expr) -> Enclosure:
        """The right side less the left."""
        left, right = map(self.of, comparison.args)
        return self._centred(right.plus(left.negated()))

    def of(self, expr: Expr) -> Enclosure:
        if (found := self._done.get(expr)) is None:
            if expr.op not in _TOTAL and not self.truth(_domain(expr)):
                raise Unsettled
            found = self._done[expr] = self._enclose(expr)
        return found

    def _centred(self, f: Enclosure) -> Enclosure:
        """The mean value form."""
        values = f.values.meet(Interval.around(f.middle + (f.slopes * self._steps)[0, 0]))
        return Enclosure(values, f.middle, f.slopes)

    def _inner(self, expr: Expr) -> Enclosure:
        """Of a function's argument, where a tight enclosure counts most."""
        return self.of(expr) if expr.op == "variable" else self._centred(self.of(expr))

    def _enclose(self, expr: Expr) -> Enclosure:
        match expr.op, expr.args:
            case "mul", (left, right):
                return self.of(left).times(self.of(right))
            case "add", (left, right):
                return self.of(left).plus(self.of(right))
            case "sub", (left, right):
                return self.of(left).plus(self.of(right).negated())
            case "number" | "pi", _:
                return _constant(expr, len(self.sides), ctx.prec)
            case "variable", _:
                slopes = arb_mat(1, len(self.sides), [int(name == expr.value) for name in self.sides])
                return Enclosure(self.sides[expr.value], self._middles[expr.value], slopes)
            case "neg", (inner,):
                return self.of(inner).negated()
            case "div", (left, right):
                return self.of(left).times(self._inner(right).power(-1))
            case "pow", (base, power) if power.op == "number":
                f, value = self._inner(base), exponent(power.value)
                return self.of(ONE) if value == 0 else f if value == 1 else f.power(value)
            case "pow", (base, power):
                return self.of(apply("exp", power * apply("log", base)))
            case "abs", (inner,):
                f = self._inner(inner)
                rate = 1 if f.values.signs <= NONNEGATIVE else -1 if f.values.signs <= NONPOSITIVE else _EITHER_WAY
                return Enclosure(f.values.magnitude(), abs(f.middle), f.slopes * rate)
            case "if", (condition, then, otherwise):
                if (chosen := self.truth(condition)) is not None:
                    return self.of(then if chosen else otherwise)
                first, second = self.of(then).values, self.of(otherwise).values
                either = Interval(min(first.low, second.low), max(first.high, second.high))
                return Enclosure(either, _NOTHING, arb_mat(1, len(self.sides), [_NOTHING] * len(self.sides)))
            case "polygamma", (order, inner):
                return self._inner(inner).under(polygamma_row(int(order.value)))
            case op, (inner,) if op in TABLE:
                return self._inner(inner).under(TABLE[op])
        if (unfolded := _definition(expr)) is None:
            raise Unsettled
        # A definition need not mention every argument, yet each must be defined.
        for argument in expr.args:
            if argument.op != "infinity":
                self.of(argument)
        return self.of(unfolded)


def _middle(side: Interval) -> arb:
    middle = side.ball.mid()
    return middle if side.bounded and side.low <= middle <= side.high else _NOTHING


@lru_cache(maxsize=1 << 10)
def _constant(expr: Expr, variables: int, _precision: int) -> Enclosure:
    value = arb.pi() if expr.op == "pi" else arb(rational(expr.value))
    return Enclosure(Interval.around(value), value, arb_mat(1, variables))
