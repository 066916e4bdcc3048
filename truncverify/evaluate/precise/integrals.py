"""Enclosures of integrals, proper and improper.

The path is cut where the integrand is not analytic. Arb integrates each piece, and an expansion covers what lies next
to a singular or infinite end, or shows that the integral diverges there. Single points without a value do not matter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import count
from typing import TYPE_CHECKING

from flint import acb, arb

from truncverify.algebra.balls import WorkingPrecision
from truncverify.evaluate.precise.approach import Approach, towards
from truncverify.evaluate.precise.breaks import linear_roots, simple_numbers
from truncverify.evaluate.precise.expansions import Expansions
from truncverify.evaluate.precise.outcomes import Undefined, Unknown, short_text
from truncverify.evaluate.precise.regions import Exhausted, Region, Surroundings, quadrature
from truncverify.expression.graph import ONE, ZERO, Expr, apply

if TYPE_CHECKING:
    from truncverify.evaluate.precise.evaluator import Evaluator, Point

MAX_INTEGRAL_BITS = 512
_FIRST_BITS = 80
_EVALUATIONS_PER_BIT = 50
_MOST_BREAKS = 64
_SCAN_DEPTH, _SCAN_BREADTH = 42, 96
_WIDE = 256


def integral_at(integral: Expr, precision: int, evaluator: Callable[[Point, int], Evaluator]) -> arb:
    """A finite ball around an integral with defined ends and no free variables, to about ``precision/2`` bits."""
    bits = min(precision // 2 + 16, MAX_INTEGRAL_BITS)
    outcome, out_of_work = _attempt(integral, _FIRST_BITS, evaluator)
    if bits > _FIRST_BITS and not out_of_work and not isinstance(outcome, Undefined):
        finer, _ = _attempt(integral, bits, evaluator)
        outcome = outcome if finer is None else finer
    if isinstance(outcome, Undefined):
        raise Undefined(outcome.expr, outcome.reason)
    if outcome is None:
        raise Unknown("the integral could not be enclosed")
    return outcome


@lru_cache(256)
def _attempt(
    integral: Expr, bits: int, evaluator: Callable[[Point, int], Evaluator]
) -> tuple[arb | Undefined | None, bool]:
    """The outcome, and whether a bound on work spoilt it, in which case more precision would not help."""
    precision = 2 * bits + 32
    integration = _Integration(integral, bits, evaluator({}, precision))
    with WorkingPrecision(precision):
        try:
            value = integration.whole()
        except Undefined as undefined:
            return Undefined(undefined.expr, undefined.reason), False
        except Unknown:
            return None, integration.cut_short
        except Exhausted:
            return None, True
    return value if value.is_finite() else None, integration.cut_short and value.rel_accuracy_bits() < bits // 2


class _Break(Exception):
    """The piece should be cut at ``args[0]``, which lies strictly inside it."""


class _Integration:
    def __init__(self, integral: Expr, bits: int, evaluator: Evaluator) -> None:
        self._integral, self._bits, self._evaluator = integral, bits, evaluator
        self._body, self._name = integral.args[0], integral.args[1].value
        self._surroundings = Surroundings(evaluator)
        self._breaks_left = _MOST_BREAKS
        self.cut_short = False

    def whole(self) -> arb:
        low, high = self._integral.args[2:]
        if self._before(low, high):
            return self._piece(low, high)
        return -self._piece(high, low) if self._before(high, low) else arb(0)

    def _before(self, first: Expr, second: Expr) -> bool:
        signs = [end.value if end.op == "infinity" else 0 for end in (first, second)]
        return bool(signs[0] < signs[1]) if any(signs) else self._evaluator.holds(first < second)

    def _at(self, t: acb, analytic: bool) -> acb:
        return Region(self._surroundings, {self._name: t}, analytic).value(self._body)

    def _is_regular(self, place: Expr) -> bool:
        if place.op == "infinity":
            return False
        centre = self._evaluator.ball(place)
        try:
            self._at(acb(centre + arb(0, 1) * arb(2) ** (-16 * self._bits)), analytic=True)
        except (Undefined, Unknown):
            return False
        return True

    def _break_among(self, places: Iterator[Expr], low: Expr, high: Expr) -> None:
        for place in places:
            try:
                inside = self._before(low, place) and self._before(place, high)
                self._evaluator.value(place)
            except (Undefined, Unknown):
                continue
            if inside and self._breaks_left and not self._is_regular(place):
                self._breaks_left -= 1
                raise _Break(place)

    def _piece(self, low: Expr, high: Expr) -> arb:
        """The integral from ``low`` up to ``high``."""
        try:
            self._break_among(linear_roots(self._body, self._name), low, high)
            return self._unbroken(low, high)
        except _Break as found:
            middle = found.args[0]
        return _total(partial(self._piece, low, middle), partial(self._piece, middle, high))

    def _unbroken(self, low: Expr, high: Expr) -> arb:
        if self._is_regular(low) and self._is_regular(high):
            return self._regular(low, high)
        if low.op == "infinity" and high.op == "infinity":
            raise _Break(ZERO)
        if high.op == "infinity":
            middle = 2 * apply("abs", low) + 2
            return _total(partial(self._from_end, high, -1, middle), partial(self._piece, low, middle))
        if low.op == "infinity":
            middle = -2 * apply("abs", high) - 2
            return _total(partial(self._from_end, low, 1, middle), partial(self._piece, middle, high))
        middle = (low + high) / 2
        self._break_among(iter([middle]), low, high)
        return _total(partial(self._from_end, low, 1, middle), partial(self._from_end, high, -1, middle))

    def _regular(self, low: Expr, high: Expr) -> arb:
        """A finite piece. One that spans many orders of magnitude is integrated on a logarithmic scale."""
        a, b, span = self._evaluator.ball(low), self._evaluator.ball(high), (low, high)
        if a > 0 and b > _WIDE * a:
            return self._stretch(lambda u: (u.exp(),) * 2, a.log(), b.log(), span)
        if b < 0 and a < _WIDE * b:
            return self._stretch(lambda u: (-u.exp(), u.exp()), (-b).log(), (-a).log(), span)
        if b > 2 * _WIDE and a < 0.5:
            raise _Break(ONE)
        if a < -2 * _WIDE and b > -0.5:
            raise _Break(-ONE)
        length = self._evaluator.ball(high - low)
        return self._stretch(lambda u: (a + length * u, acb(length)), arb(0), arb(1), span)

    def _from_end(self, end: Expr, side: int, middle: Expr) -> arb:
        """The integral between ``end`` and ``middle``, which lies on its ``side``."""
        span = (end, middle) if side > 0 else (middle, end)
        if self._is_regular(end):
            return self._regular(*span)
        # The path is end + side*exp(-u), or -side*exp(u) for an infinite end; u is the logarithm of the expansion's t.
        infinite = end.op == "infinity"
        origin = arb(0) if infinite else self._evaluator.ball(end)
        reached = abs(self._evaluator.ball(middle if infinite else 1 / (middle - end))).log()

        def path(u: acb) -> tuple[acb, acb]:
            distance = u.exp() if infinite else (-u).exp()
            return origin + distance * (-side if infinite else side), distance

        goal = arb(2) ** -self._bits
        body, best, first, step = arb(0), None, reached.max(arb(0)), 2
        while step <= 4 * self._bits:
            start, step = (first + step).exp().upper(), 2 * step
            tail = self._tail(end, side, start)
            if tail is None:
                continue
            negligible = abs(body).lower().max(arb(0)) * goal
            body += self._stretch(path, reached, start.log(), span, negligible)
            reached = start.log()
            if best is None or (body + tail).rad() < best.rad():
                best = body + tail
            if not body.is_finite() or tail.rad() <= body.rad() + (abs(body) + abs(tail)).upper() * goal:
                break
        if best is not None:
            return best
        if infinite:
            raise Unknown("no bound on the tail of an integral")
        return self._regular(*span)

    def _tail(self, end: Expr, side: int, start: arb) -> arb | None:
        """The integral over the part of the path next to ``end`` where t >= ``start``; None if there is no bound."""
        for length in (4, 9):
            algebra = Expansions(self._surroundings, start, length)
            try:
                f = Approach(algebra, {self._name: towards(algebra, end, side)}).expand(self._body)
                value = algebra.tail(f, 1 if end.op == "infinity" else -1)
            except Unknown:
                continue
            except Undefined as undefined:
                raise self._undefined_stretch(undefined) from None
            if value is None:
                raise Undefined(self._integral, f"the integral diverges at {self._name} = {self._describe(end)}")
            return value
        return None

    def _describe(self, place: Expr) -> str:
        return short_text(ZERO if place.op != "infinity" and not self._evaluator.sign(place) else place)

    def _undefined_stretch(self, inner: Undefined) -> Undefined:
        return Undefined(self._integral, f"on part of the path the integrand is undefined, because of {inner.reason}")

    def _stretch(
        self,
        path: Callable[[acb], tuple[acb, acb]],
        low: arb,
        high: arb,
        span: tuple[Expr, Expr],
        tolerance: arb | None = None,
    ) -> arb:
        """The integral over u from ``low`` to ``high``, where ``path(u)`` gives t within ``span``, and |dt/du|."""
        self._scan(path, low.upper(), high.lower(), span)

        calls = count()

        def integrand(u: acb, analytic: bool) -> acb:
            self.cut_short |= next(calls) >= limit
            t, speed = path(u)
            return self._at(t, analytic) * speed

        limit = self._bits * (_EVALUATIONS_PER_BIT + int(min(1000, 2 * float(abs(high - low)))))
        return quadrature(integrand, low, high, self._bits, arb(0) if tolerance is None else tolerance, limit).real

    def _scan(self, path: Callable[[acb], tuple[acb, acb]], low: arb, high: arb, span: tuple[Expr, Expr]) -> None:
        """Bisects towards trouble, looking for a place to cut or a stretch on which the integrand is undefined."""
        doubtful = [(low, high)] if low < high else []
        for depth in range(_SCAN_DEPTH + 1):
            halves: list[tuple[arb, arb]] = []
            for left, right in doubtful[:_SCAN_BREADTH]:
                t = path(acb(left))[0].real.union(path(acb(right))[0].real)
                try:
                    self._at(acb(t), analytic=True)
                except Undefined as undefined:
                    raise self._undefined_stretch(undefined) from None
                except Unknown:
                    if depth >= 12 and depth % 6 == 0 and len(halves) < 8:
                        self._break_among(simple_numbers(t), *span)
                    middle = ((left + right) / 2).mid()
                    halves += [(left, middle), (middle, right)]
            doubtful = halves


def _total(*parts: Callable[[], arb]) -> arb:
    """The sum of the parts. One that is Undefined settles the matter even if another is Unknown."""
    total, unknown = arb(0), None
    for part in parts:
        try:
            total += part()
        except Unknown as error:
            unknown = error
    if unknown:
        raise unknown
    return total
