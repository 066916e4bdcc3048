"""Terms as people write them. The text has the term's value wherever it is defined in the context."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from truncverify.algebra.factoring import Factored, denominators, factor, primitive, single_atom, whole_power
from truncverify.algebra.functions import HALF
from truncverify.algebra.notation import Writer
from truncverify.algebra.signs import NONNEGATIVE, NONPOSITIVE
from truncverify.algebra.terms import (
    ONE,
    PI,
    Atom,
    Exponent,
    Monomial,
    Term,
    atom,
    exponent,
    product,
    rational,
    total,
)
from truncverify.checker.context import Context

MAX_PARTS, MAX_LENGTH = 60, 500
ELIDED = "…"
"""Stands for what is too long to write."""

_ALGEBRAIC = ("variable", "base", "abs")
_ORDER = {"pi": 0, "variable": 1, "base": 2}
_PI, _TWO = PI.atoms[0], atom("base", 2 * ONE)
_MOST_DENSITIES = 4

Powers = dict[Atom, Exponent]


class Summand(NamedTuple):
    negative: bool
    text: str


def joined(summands: Iterable[Summand]) -> str:
    ordered = sorted(summands, key=lambda summand: summand.negative)
    text = "".join(f" {'-' if negative else '+'} {text}" for negative, text in ordered)
    if len(text) > MAX_LENGTH or ELIDED in text:
        return ELIDED
    return "-" * text.startswith(" -") + text[3:] or "0"


def _length(summands: list[Summand]) -> int:
    return sum(MAX_LENGTH if ELIDED in text else len(text) + 3 for _, text in summands)


def _as_powers(factored: Factored) -> Powers:
    return {single_atom(base) or atom("base", base): power for base, power in factored.factors}


def _grouped(term: Term, outside: set[Atom]) -> dict[Monomial, Term]:
    """The term as a sum of products of these atoms, each with its coefficient."""
    groups: dict[Monomial, dict[Monomial, fmpq]] = {}
    for monomial, coefficient in term.ordered:
        key = frozenset(pair for pair in monomial if pair[0] in outside)
        groups.setdefault(key, {})[monomial - key] = coefficient
    return {key: Term(parts) for key, parts in groups.items()}


class Penman(Writer):
    """Of several ways to write a term, it takes the shortest."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._sums: dict[Term, list[Summand]] = {}
        self._atoms: dict[Atom, str] = {}
        self._normal_points: dict[Term, None] = {}

    def term(self, term: Term) -> str:
        self._notice(term)
        return joined(self._shortest(term))

    def factored(self, factored: Factored, *further: str) -> str:
        """The product as it stands, times any further factors."""
        for base, _ in factored.factors:
            self._notice(base)
        if not further and len(factored.factors) == 1 and factored.factors[0][1] == 1 and abs(factored.scale) == 1:
            return self.term(factored.expand())
        return joined([self._product(factored.scale, _as_powers(factored), further, alone=True)])

    def summands(self, term: Term) -> list[Summand]:
        """The term as a sum, with like functions collected."""
        if len(term) > MAX_PARTS:
            return [Summand(False, ELIDED)]
        self._notice(term)
        groups = _grouped(term, {each for each in term.atoms if each.kind not in _ALGEBRAIC or not each.free})
        found = []
        for key, coefficient in self._with_logs_merged(groups):
            found += self._multiple(coefficient, dict(key), factoring=len(groups) > 1 or bool(key))
        return found

    def _notice(self, term: Term) -> None:
        self._normal_points |= {each.args[0]: None for each in term.all_atoms if each.kind == "normal_cdf"}

    def _shortest(self, term: Term) -> list[Summand]:
        if term not in self._sums:
            options = [self.summands(term)]
            if 1 < len(term) <= MAX_PARTS and _splits(factored := factor(term), term):
                options.append([self._product(factored.scale, _as_powers(factored), alone=True)])
            self._sums[term] = min(options, key=_length)
        return self._sums[term]

    def _multiple(self, coefficient: Term, key: Powers, *, factoring: bool) -> list[Summand]:
        """An algebraic coefficient times a product of functions."""
        fractions = _grouped(coefficient, {each for each in coefficient.atoms if each.kind == "base"})
        spread = []
        for below, above in fractions.items():
            options = [[self._product(c, {**dict(m), **dict(below), **key}) for m, c in above.ordered]]
            if len(above) > 1 and (below or key):
                options.append([self._times(above, {**dict(below), **key})])
            spread += min(options, key=_length)
        if len(coefficient) == 1 or not factoring or not (key or _splits(factor(coefficient), coefficient)):
            return spread
        return min(spread, [self._times(coefficient, key)], key=_length)

    def _times(self, term: Term, others: Powers) -> Summand:
        """A sum, factored or in one bracket, times further powers."""
        forms = [factor(term)]
        if others and sum(len(base) > 1 for base, _ in forms[0].factors) > 1 and not denominators(term):
            scale, unit = primitive(term)
            forms.append(Factored(scale, ((unit, 1),)))
        options = []
        for form in forms:
            powers = _as_powers(form)
            for each, power in others.items():
                powers[each] = powers.get(each, 0) + power
            options.append([self._product(form.scale, powers)])
        return min(options, key=_length)[0]

    def _with_logs_merged(self, groups: dict[Monomial, Term]) -> Iterator[tuple[Monomial, Term]]:
        """``c*log(a) - c*log(b)`` as ``c*log(a/b)``, where that is shorter."""
        alike: dict[Term, list[tuple[Atom, fmpq]]] = {}
        for key, coefficient in groups.items():
            if len(key) == 1 and min(key)[0].kind == "log" and min(key)[1] == 1:
                scale, unit = primitive(coefficient)
                alike.setdefault(unit, []).append((min(key)[0], scale))
            else:
                yield key, coefficient
        for unit, logs in alike.items():
            common = min((abs(scale) for each, scale in logs if each.free), default=abs(logs[0][1]))
            common *= -1 if self._is_backwards(unit) else 1
            powers = [(each.args[0], scale / common) for each, scale in logs]
            small = all(power.q == 1 and abs(power) <= (2 if inner.free else 8) for inner, power in powers)
            if 1 < len(logs) <= 4 and small and sum(len(inner) for inner, _ in powers) <= 10:
                ways = {
                    way: atom("log", product(whole_power(inner, way * int(power.p)) for inner, power in powers))
                    for way in (1, -1)
                }
                way, merged = min(ways.items(), key=lambda pair: len(self.atom(pair[1])) - pair[0])
                if len(self.atom(merged)) <= sum(len(self.atom(each)) + 3 for each, _ in logs):
                    yield frozenset([(merged, 1)]), unit * common * way
                    continue
            yield from ((frozenset([(each, 1)]), unit * scale) for each, scale in logs)

    def _product(self, scale: fmpq, powers: Powers, further: Iterable[str] = (), *, alone: bool = False) -> Summand:
        scale, powers = self._oriented(scale, powers, alone=alone)
        growth = total(each.args[0] * power for each, power in powers.items() if each.kind == "exp")
        powers = {each: power for each, power in powers.items() if each.kind != "exp"}
        functions: list[tuple[str, Exponent]] = []
        if densities := self._densities(growth, powers):
            # Each density brings 1/sqrt(2*pi) with it.
            scale *= fmpq(2) ** int(powers.pop(_TWO, 0) - powers.pop(_PI))
            functions += [(f"normal_pdf({self.term(point)})", count) for point, count in densities.items()]
        elif growth:
            functions.append((f"exp({self.term(growth)})", 1))
        roots: dict[bool, list[str]] = {True: [], False: []}
        pieces: list[tuple[str, Exponent]] = []
        for each, power in sorted(powers.items(), key=lambda pair: (_ORDER.get(pair[0].kind, 3), pair[0].key)):
            whole = each.args[0].rational if each.kind == "base" else None
            if whole is not None and power == HALF and scale.q % whole.p == 0:
                scale, power = scale * whole, -HALF
            if abs(power) == HALF and (whole is not None or each is _PI):
                roots[power > 0].insert(0, self.atom(each))
                continue
            pieces.append((self.atom(each), power))
        pieces[:0] = [(f"sqrt({'*'.join(inner)})", 1 if above else -1) for above, inner in roots.items() if inner]
        return Summand(scale < 0, self._fraction(abs(scale), [*pieces, *functions, *((text, 1) for text in further)]))

    def _oriented(self, scale: fmpq, powers: Powers, *, alone: bool) -> tuple[fmpq, Powers]:
        """Negative sums are turned round. A product that stands alone gives its minus sign to a difference."""
        sums = [each for each, power in powers.items() if each.kind == "base" and isinstance(power, int)]
        turned = [each for each in sums if self._is_backwards(each.args[0])]
        scale *= (-1) ** sum(int(powers[each]) % 2 for each in turned)
        for each in sums if alone and scale < 0 else ():
            differences = len({coefficient > 0 for coefficient in each.args[0].parts.values()}) > 1
            if differences and powers[each] % 2 and {-1, 1} <= self.context.signs(each.args[0]):
                scale, turned = -scale, [*turned, each]
                break
        result: Powers = {}
        for each, power in powers.items():
            key = atom("base", -each.args[0]) if each in turned else each
            result[key] = result.get(key, 0) + power
        return scale, {each: power for each, power in result.items() if power}

    def _fraction(self, size: fmpq, pieces: list[tuple[str, Exponent]]) -> str:
        above = [_raised(text, power) for text, power in pieces if power > 0]
        below = [_raised(text, -power) for text, power in pieces if power < 0]
        if size.height_bits() > 4 * MAX_LENGTH:
            return ELIDED
        top, _, bottom = (self.number(size) if size.q > 99 else str(size)).partition("/")
        above[:0] = [top] * (top != "1" or not above)
        below[:0] = [bottom] * bool(bottom)
        return "*".join(above) + ("" if not below else f"/{below[0]}" if len(below) == 1 else f"/({'*'.join(below)})")

    def _is_backwards(self, inner: Term) -> bool:
        """Whether a factor reads better with its sign changed."""
        return self.context.signs(inner) <= NONPOSITIVE and not self.context.signs(inner) <= NONNEGATIVE

    def _densities(self, growth: Term, powers: Powers) -> dict[Term, int]:
        """Points and powers of normal densities whose product is ``exp(growth)`` and takes up the power of pi."""
        count = exponent(-2 * powers.get(_PI, 0))
        if not (growth.free and count and isinstance(count, int)) or powers.get(_TWO, 0) != HALF * (count % 2):
            return {}
        each, squares = (1 if count > 0 else -1), growth * (-2 if count > 0 else 2)
        if abs(count) <= 2:
            for points in combinations_with_replacement(list(self._normal_points)[:_MOST_DENSITIES], abs(count)):
                if total(point * point for point in points) == squares:
                    return {point: each * points.count(point) for point in points}
        square = factor(squares * fmpq(1, abs(count)))
        if square.scale != 1 or any(power % 2 for _, power in square.factors):
            return {}
        return {product(whole_power(base, int(power) // 2) for base, power in square.factors): count}

    def atom(self, each: Atom) -> str:
        if each not in self._atoms:
            self._atoms[each] = self._atom(each)
        return self._atoms[each]

    def _atom(self, each: Atom) -> str:
        if each.kind == "log":
            inner = each.args[0]
            if self.context.signs(inner) <= NONNEGATIVE:
                return f"log({self.term(inner)})"
            if self._is_backwards(inner):
                return f"log({self.term(-inner)})"
        return super().atom(each)


def _splits(factored: Factored, term: Term) -> bool:
    return len(factored.factors) != 1 or factored.factors[0] not in ((term, 1), (-term, 1))


def _raised(text: str, power: Exponent) -> str:
    if power == HALF:
        return f"sqrt{text}" if text.startswith("(") else f"sqrt({text})"
    return text if power == 1 else f"{text}**{power}" if isinstance(power, int) else f"{text}**({rational(power)})"
