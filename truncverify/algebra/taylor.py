"""Taylor forms: enclosures of a term on a small box, much tighter than plain intervals."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from math import factorial
from operator import mul

from flint import arb, arb_series

from truncverify.algebra.balls import integer_power, polygamma
from truncverify.algebra.polynomials import centred_form, is_polynomial
from truncverify.algebra.ranges import Ranges
from truncverify.algebra.terms import Atom, Exponent, Term, rational

MAX_ORDER = 8


class NotAnalytic(Exception):
    """The term may be undefined, or have a kink, somewhere on the box."""


class _Line:
    """Series in s of terms at ``point + s*direction``. They enclose the true ones for every choice in the balls."""

    def __init__(self, point: Mapping[str, arb], direction: Mapping[str, arb], length: int) -> None:
        self.point, self.direction, self.length = point, direction, length
        self.powers: dict[tuple[Atom, Exponent], arb_series] = {}

    def constant(self, value: arb) -> arb_series:
        return arb_series([value], prec=self.length)

    def of(self, term: Term) -> arb_series:
        result = self.constant(arb(0))
        for monomial, coefficient in term.ordered:
            result += reduce(mul, (self.power(*pair) for pair in sorted(monomial)), arb(coefficient))
        return result

    def coefficients(self, term: Term) -> list[arb]:
        series = self.of(term)
        # Arb cuts a series short without a word, and reads what is missing as zero.
        if series.prec < self.length:
            raise NotAnalytic
        return [series[index] for index in range(self.length)]

    def power(self, each: Atom, power: Exponent) -> arb_series:
        if (each, power) not in self.powers:
            result = self.atom(each) if power == 1 else self.raised(each, power)
            if not all(value.is_finite() for value in result.coeffs()):
                raise NotAnalytic
            self.powers[each, power] = result
        return self.powers[each, power]

    def raised(self, each: Atom, power: Exponent) -> arb_series:
        if each.kind == "exp":
            return (self.of(each.args[0]) * arb(rational(power))).exp()
        base = self.power(each, 1)
        if not isinstance(power, int):
            return (_positive(base).log() * arb(rational(power))).exp()
        if power < 0:
            return _away_from_zero(self.power(each, -power)).inv()
        return self.power(each, power // 2) * self.power(each, power - power // 2)

    def atom(self, each: Atom) -> arb_series:
        if each.kind == "variable":
            return arb_series([self.point[each.label], self.direction.get(each.label, 0)], prec=self.length)
        if not each.free:
            values = Ranges({}).of_atom(each)
            return self.constant(values.ball)
        if each.kind == "integral":
            raise NotAnalytic
        inner = self.of(each.args[0])
        match each.kind:
            case "base":
                return inner
            case "abs" | "log":
                size = _positive(inner if inner[0] > 0 else -inner)
                return size if each.kind == "abs" else size.log()
            case "normal_cdf":
                return (inner * (-1 / arb(2).sqrt())).erfc() * arb(0.5)
            case "gamma":
                return _positive(inner).gamma()
            case "polygamma":
                centre, step = _positive(inner)[0], arb_series([0, *inner.coeffs()[1:]], prec=inner.prec)
                rates = [polygamma(each.label + n, centre) / factorial(n) for n in range(self.length)]
                return reduce(lambda series, rate: series * step + rate, reversed(rates), self.constant(arb(0)))
        return getattr(inner, each.kind)()  # type: ignore[no-any-return]


def _positive(series: arb_series) -> arb_series:
    if not series[0] > 0:
        raise NotAnalytic
    return series


def _away_from_zero(series: arb_series) -> arb_series:
    if not (series[0] > 0 or series[0] < 0):
        raise NotAnalytic
    return series


def _expands(term: Term, box: Mapping[str, arb]) -> bool:
    """Whether the whole expansion can be had exactly, at a modest cost."""
    ends = (abs(end) for ball in box.values() for end in (ball.mid(), ball.rad()))
    return is_polynomial(term) and all(end.is_zero() or 1e-60 < end < 1e60 for end in ends)


def slope(term: Term, box: Mapping[str, arb], name: str) -> arb:
    """A partial derivative on a box, where the term is analytic."""
    if name in term.free and not box[name].is_exact() and _expands(term, box):
        return centred_form(term, box, name)
    return _Line(box, {name: arb(1)}, 2).coefficients(term)[1]


def taylor_form(term: Term, box: Mapping[str, arb], order: int) -> arb:
    """Taylor's theorem about the middle of the box, with Lagrange's remainder of this order. With several variables
    the order is 2. A polynomial is expanded in full.
    """
    if _expands(term, box):
        return centred_form(term, box)
    middle = {name: ball.mid() for name, ball in box.items()}
    steps = {name: ball - middle[name] for name, ball in box.items() if not ball.is_exact()}
    if len(steps) == 1:
        ((name, step),) = steps.items()
        along = {name: arb(1)}
        remainder = _Line(box, along, order + 1).coefficients(term)[order]
        coefficients = [*_Line(middle, along, order).coefficients(term), remainder]
        return sum((c * integer_power(step, n) for n, c in enumerate(coefficients)), arb(0))
    remainder = _Line(box, steps, 3).coefficients(term)[2]
    linear = sum((slope(term, middle, name) * step for name, step in steps.items()), arb(0))
    return _Line(middle, {}, 1).coefficients(term)[0] + linear + remainder
