"""Terms: sums of monomials in atoms, with rational coefficients and rational exponents.

A negative exponent needs its atom to be non-zero, and a fractional one needs it to be at least zero.

=========================================  ==================================================================
kind of atom                               value
=========================================  ==================================================================
variable, pi                               itself
base                                       its argument, a sum or a whole number; exponents stay below 1
                                           unless it is labelled as too large to multiply out
abs, log                                   ``|p|`` and ``log|p|``
exp, normal_cdf, sin, cos, atan, gamma     that function of its argument
polygamma                                  of order ``label``
integral                                   of (body, low, high) over the variable ``label``
=========================================  ==================================================================
"""

from __future__ import annotations

import threading
import zlib
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from math import comb
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from flint import fmpq

from truncverify.algebra import effort

Exponent: TypeAlias = int | Fraction
Monomial: TypeAlias = "frozenset[tuple[Atom, Exponent]]"
Scalar: TypeAlias = int | Fraction | fmpq

MAX_PRODUCTS = 200_000
MAX_BITS = 1 << 18
_BITS_PER_OPERATION = 1 << 10
_MAX_EXPANDED_POWER, _MAX_EXPANDED_SIZE = 64, 3000
UNIT: Monomial = frozenset()


class Unsupported(Exception):
    """The algebra cannot do this, or the result would be too large."""


class Singular(Unsupported):
    """The result is defined nowhere, as 1/0 is."""


def rational(value: Scalar) -> fmpq:
    return fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else fmpq(value)


class _Ratio(Fraction):
    """A fractional exponent. Monomials are hashed all the time, and a plain Fraction is slow at it."""

    __slots__ = ("known_hash",)
    known_hash: int

    def __hash__(self) -> int:  # type: ignore[override]
        return self.known_hash


@lru_cache(maxsize=1 << 12)
def _ratio(numerator: int, denominator: int) -> Fraction:
    ratio = _Ratio(numerator, denominator)
    ratio.known_hash = Fraction.__hash__(ratio)
    return ratio


def exponent(value: Scalar) -> Exponent:
    """An int where possible, because those are much faster."""
    if type(value) is int or type(value) is _Ratio:
        return value
    numerator, denominator = int(value.numerator), int(value.denominator)
    return numerator if denominator == 1 else _ratio(numerator, denominator)


@lru_cache(maxsize=1 << 12)
def add_exponents(left: Exponent, right: Exponent) -> Exponent:
    return exponent(left + right)


class Atom:
    """Equal atoms are the same object. Make one with ``atom``."""

    def __init__(self, kind: str, args: tuple[Term, ...], label: Any) -> None:
        self.kind, self.args, self.label = kind, args, label
        self.free: frozenset[str] = frozenset([label] if kind == "variable" else []).union(*(a.free for a in args))
        if kind == "integral":
            self.free -= {label}
        self.depth: int = 1 + max((inner.depth for arg in args for inner in arg.atoms), default=0)
        # An order that does not depend on what else the process has computed; inner atoms come first.
        self.key = (self.depth, kind, str(label), *(arg.digest for arg in args))
        self.period = 1 if kind == "base" and label is None else 2 if kind in ("abs", "cos") else 0
        """The power of this atom that can be written without it, if any."""
        self._powers: dict[Exponent, Term] = {}

    def __lt__(self, other: Atom) -> bool:
        return self.key < other.key

    def __repr__(self) -> str:
        return self.label if self.kind == "variable" else f"{self.kind}{list(self.args)}"

    @cached_property
    def term(self) -> Term:
        return self.power(1)

    def power(self, power: Exponent) -> Term:
        if (result := self._powers.get(power)) is None:
            result = self._powers[power] = self._power(power)
        return result

    def _power(self, power: Exponent) -> Term:
        is_number = self.kind == "base" and self.args[0].rational is not None
        if self.period and (power >= self.period or (power < 0 and is_number)):
            count, rest = divmod(power, self.period)
            if self.kind == "base" and is_vast(self.args[0], int(count)):
                return atom("base", *self.args, label="unexpanded").power(int(count)) * self.power(rest)
            whole = 1 - atom("sin", *self.args).power(2) if self.kind == "cos" else self.args[0] ** self.period
            if count < 0:
                whole = constant(1 / whole.parts[UNIT])
            return whole ** abs(int(count)) * self.power(rest)
        return Term({frozenset([(self, exponent(power))]) if power else UNIT: fmpq(1)})


_atoms: WeakValueDictionary[tuple[str, tuple[Term, ...], Any], Atom] = WeakValueDictionary()
_creating = threading.Lock()


def atom(kind: str, *args: Term, label: Any = None) -> Atom:
    found = _atoms.get((kind, args, label))
    if found is None:
        with _creating:
            found = _atoms.setdefault((kind, args, label), Atom(kind, args, label))
    return found


class Term:
    """An immutable sum. Equal terms have equal values; unequal ones may too (see ``factoring.vanishes``)."""

    def __init__(self, parts: dict[Monomial, fmpq]) -> None:
        self.parts = parts
        self._hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((frozenset(self.parts), sum(self.parts.values(), fmpq()).p))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Term) and self.parts == other.parts)

    def __len__(self) -> int:
        return len(self.parts)

    def __repr__(self) -> str:
        return " + ".join("*".join([str(c), *(f"{a}^{e}" for a, e in sorted(m))]) for m, c in self.ordered) or "0"

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The atoms of the monomials, not those inside them."""
        return tuple(sorted({each for monomial in self.parts for each, _ in monomial}))

    @cached_property
    def all_atoms(self) -> tuple[Atom, ...]:
        """Inner atoms too, first. The body of an integral is not entered."""
        inner = (arg.all_atoms for each in self.atoms for arg in each.args[each.kind == "integral" :])
        return tuple(sorted(set(self.atoms).union(*inner)))

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset().union(*(each.free for each in self.atoms))

    @cached_property
    def ordered(self) -> list[tuple[Monomial, fmpq]]:
        """The parts in a fixed order, the leading one last."""
        return [(monomial, self.parts[monomial]) for monomial in sorted(self.parts, key=_monomial_key)]

    @cached_property
    def digest(self) -> int:
        # Numbers go in by their residues, because repr() refuses very long integers.
        parts = [
            ([(key, hash(power)) for key, power in _monomial_key(m)], int(c.p % 65521), int(c.q % 65521))
            for m, c in self.ordered
        ]
        return zlib.crc32(repr(parts).encode())

    @property
    def rational(self) -> fmpq | None:
        """The value, if this is a rational number."""
        return None if len(self.parts) > 1 else self.parts.get(UNIT) if self.parts else fmpq()

    def monomials(self) -> Iterator[Term]:
        return (Term({monomial: coefficient}) for monomial, coefficient in self.ordered)

    def coefficients(self, of: Atom) -> dict[Exponent, Term]:
        """This term as a sum of powers of one atom."""
        groups: dict[Exponent, dict[Monomial, fmpq]] = {}
        for monomial, coefficient in self.parts.items():
            power = next((power for each, power in monomial if each is of), 0)
            groups.setdefault(power, {})[monomial - {(of, power)} if power else monomial] = coefficient
        return {power: Term(groups[power]) for power in sorted(groups)}

    def __add__(self, other: Term | Scalar) -> Term:
        return total([self, other if isinstance(other, Term) else constant(other)])

    __radd__ = __add__

    def __neg__(self) -> Term:
        return Term({monomial: -coefficient for monomial, coefficient in self.parts.items()})

    def __sub__(self, other: Term | Scalar) -> Term:
        return self + -other

    def __rsub__(self, other: Scalar) -> Term:
        return -self + other

    def __mul__(self, other: Term | Scalar) -> Term:
        if effort.current.get():
            spend(_size(self) * _size(other if isinstance(other, Term) else constant(other)))
        if not isinstance(other, Term):
            scale = rational(other)
            return Term({monomial: c * scale for monomial, c in self.parts.items()} if scale else {})
        if len(self) * len(other) > MAX_PRODUCTS:
            raise Unsupported("the expression is too large to multiply out")
        parts: dict[Monomial, fmpq] = {}
        for left, first in self.parts.items():
            for right, second in other.parts.items():
                product = _multiply(left, right) if left and right else left or right
                if isinstance(product, Term):
                    for monomial, third in product.parts.items():
                        parts[monomial] = parts.get(monomial, 0) + first * second * third
                else:
                    parts[product] = parts[product] + first * second if product in parts else first * second
        return Term({monomial: c for monomial, c in parts.items() if c})

    __rmul__ = __mul__

    def __pow__(self, power: int) -> Term:
        """A whole power that is not negative."""
        assert power >= 0
        if power < 2:
            return self if power else ONE
        if power * max((c.height_bits() - 1 for c in self.parts.values()), default=0) > MAX_BITS:
            raise Unsupported("the power is too large")
        half = self ** (power // 2)
        return half * half * self if power % 2 else half * half


def _size(term: Term) -> int:
    """The number of monomials, those with long coefficients counting as several."""
    return sum(1 + c.height_bits() // _BITS_PER_OPERATION for c in term.parts.values())


def spend(operations: int) -> None:
    """Count this against the allowance, if there is one."""
    if allowance := effort.current.get():
        allowance.left -= 1 + operations
        if allowance.left < 0:
            raise Unsupported("this takes too much arithmetic")


@lru_cache(maxsize=1 << 16)
def _monomial_key(monomial: Monomial) -> tuple[Any, ...]:
    return tuple(sorted(((each.key, power) for each, power in monomial), reverse=True))


@lru_cache(maxsize=1 << 17)
def _multiply(left: Monomial, right: Monomial) -> Monomial | Term:
    powers, overflow = dict(left), []
    for each, power in right:
        if each in powers:
            power = add_exponents(power, powers.pop(each))
            if each.period and power >= each.period:
                overflow.append(each.power(power))
                continue
            if not power:
                continue
        powers[each] = power
    monomial = frozenset(powers.items())
    return reduce(Term.__mul__, overflow, Term({monomial: fmpq(1)})) if overflow else monomial


def is_vast(term: Term, power: int) -> bool:
    """Whether a positive power of a sum is better kept as it is than multiplied out."""
    return (
        len(term) > 1
        and power > 2
        and (power > _MAX_EXPANDED_POWER or comb(len(term) + power - 1, power) > _MAX_EXPANDED_SIZE)
    )


def constant(value: Scalar) -> Term:
    return Term({UNIT: rational(value)} if value else {})


def total(terms: Iterable[Term]) -> Term:
    parts: dict[Monomial, fmpq] = {}
    counted = effort.current.get()
    for term in terms:
        if counted:
            spend(1 + len(term) // 4)
        if not parts:
            parts = dict(term.parts)
            continue
        for monomial, coefficient in term.parts.items():
            if monomial not in parts:
                parts[monomial] = coefficient
            elif value := parts[monomial] + coefficient:
                parts[monomial] = value
            else:
                del parts[monomial]
    return Term(parts)


def product(terms: Iterable[Term]) -> Term:
    result = ONE
    for term in sorted(terms, key=len):
        result = term if result is ONE else result * term
    return result


def symbol(name: str) -> Term:
    return atom("variable", label=name).term


ZERO, ONE, PI = constant(0), constant(1), atom("pi").term
