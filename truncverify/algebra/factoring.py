"""Common denominators and factors. Atoms are treated as independent, so a factor may go unseen but is never false."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import lcm

from flint import fmpq, fmpq_mpoly_ctx

from truncverify.algebra.terms import (
    ONE,
    Atom,
    Exponent,
    Monomial,
    Singular,
    Term,
    add_exponents,
    atom,
    constant,
    exponent,
    is_vast,
    product,
    spend,
    total,
)

_MOST_DIVISIONS = 6
# Beyond these sizes a sum is kept whole, because factoring it could take minutes.
_MAX_DEGREE = 80
_MAX_TERMS = 3000
_MAX_ATOMS = 64
_MAX_COEFFICIENT_BITS = 4096


@dataclass(frozen=True)
class Factored:
    """``scale`` times each factor to its power. A factor with a fractional power is at least zero."""

    scale: fmpq
    factors: tuple[tuple[Term, Exponent], ...]

    def expand(self) -> Term:
        return product(factor_power(factor, power) for factor, power in self.factors) * self.scale


def single_atom(term: Term) -> Atom | None:
    return term.atoms[0] if len(term) == 1 and len(term.atoms) == 1 and term == term.atoms[0].term else None


def factor_power(factor: Term, power: Exponent) -> Term:
    """A power of one factor, kept unexpanded where it is negative or fractional."""
    return (single_atom(factor) or atom("base", factor)).power(power)


@lru_cache(maxsize=1 << 13)
def split_content(term: Term) -> tuple[Term, tuple[tuple[Atom, Exponent], ...]]:
    """A sum with no negative power and no common atom, and the powers of atoms that multiply it."""
    content: dict[Atom, Exponent] = {}
    while True:
        spend(len(term) * len(term.atoms) // 8)
        rows = [dict(monomial) for monomial in term.parts]
        common = {each: least for each in term.atoms if (least := min(row.get(each, 0) for row in rows))}
        if not common:
            return term, tuple(sorted(content.items()))
        # Monomials that need the same denominators are multiplied out together.
        groups: dict[Monomial, dict[Monomial, fmpq]] = {}
        shifts = [(each, exponent(-least)) for each, least in common.items()]
        for row, coefficient in zip(rows, term.parts.values(), strict=True):
            for each, shift in shifts:
                row[each] = add_exponents(row.get(each, 0), shift)
            plain = frozenset((each, power) for each, power in row.items() if power and not each.period)
            wrapped = frozenset((each, power) for each, power in row.items() if power and each.period)
            groups.setdefault(wrapped, {})[plain] = coefficient
        term = total(_expand(wrapped) * Term(parts) for wrapped, parts in groups.items())
        for each, least in common.items():
            content[each] = content.get(each, 0) + least


@lru_cache(maxsize=1 << 12)
def _expand(monomial: Monomial) -> Term:
    return product(each.power(power) for each, power in monomial)


def vanishes(term: Term) -> bool:
    """True only if the term is zero wherever it is defined."""
    return len(term) != 1 and not split_content(term)[0]


def primitive(term: Term) -> tuple[fmpq, Term]:
    """A non-zero term as a number times a term with coprime whole coefficients, the leading one positive."""
    scale = fmpq()
    for coefficient in term.parts.values():
        scale = scale.gcd(coefficient)
    if term.ordered[-1][1] < 0:
        scale = -scale
    return scale, term if scale == 1 else term * (1 / scale)


@lru_cache(maxsize=1 << 14)
def factor(term: Term) -> Factored:
    polynomial, content = split_content(term)
    if not polynomial:
        return Factored(fmpq(), ())
    scale, pieces = _factor_polynomial(polynomial)
    powers: dict[Term, Exponent] = {}
    for each, power in content:
        base = each.args[0] if each.kind == "base" else each.term
        powers[base] = powers.get(base, 0) + power
    for piece, power in pieces:
        if -piece in powers:
            scale, piece = scale * (-1) ** power, -piece
        powers[piece] = powers.get(piece, 0) + power
    factors = sorted(((base, exponent(power)) for base, power in powers.items() if power), key=_factor_order)
    return Factored(scale, tuple(factors))


def _factor_order(entry: tuple[Term, Exponent]) -> tuple[int, int]:
    return len(entry[0]), entry[0].digest


def _factor_polynomial(term: Term) -> tuple[fmpq, list[tuple[Term, int]]]:
    if (value := term.rational) is not None:
        return value, []
    rows = [dict(monomial) for monomial in term.parts]
    steps = [lcm(*(row.get(each, 0).denominator for row in rows)) for each in term.atoms]
    columns = list(zip(term.atoms, steps, strict=True))
    vectors = [tuple(int(row.get(each, 0) * step) for each, step in columns) for row in rows]
    scale, pieces = fmpq(1), [(term, 1)]
    if _is_small(term) and max(map(max, vectors)) <= _MAX_DEGREE and max(map(sum, vectors)) > 1:
        ring = fmpq_mpoly_ctx.get(("x", len(columns)))
        content, found = ring.from_dict(dict(zip(vectors, term.parts.values(), strict=True))).factor()
        if len(found) > 1 or found[0][1] > 1:
            scale = content
            pieces = [(Term({_monomial(v, columns): c for v, c in piece.terms()}), int(n)) for piece, n in found]
    result = []
    for piece, power in pieces:
        content, piece = primitive(piece)
        scale *= content**power
        result.append((piece, power))
    return scale, result


def _is_small(term: Term) -> bool:
    bits = max(coefficient.height_bits() for coefficient in term.parts.values())
    return len(term) <= _MAX_TERMS and len(term.atoms) <= _MAX_ATOMS and bits <= _MAX_COEFFICIENT_BITS


def _monomial(vector: tuple[int, ...], columns: list[tuple[Atom, int]]) -> Monomial:
    pairs = zip(vector, columns, strict=True)
    return frozenset(
        (each, int(n) if step == 1 else exponent(Fraction(int(n), step))) for n, (each, step) in pairs if n
    )


def whole_power(term: Term, power: int) -> Term:
    """Any whole power; ``0**0`` is 1."""
    if power >= 0 and not is_vast(term, power):
        return term**power
    factored = factor(term)
    if power < 0 and not factored.scale:
        raise Singular("division by zero")
    scale = constant(factored.scale if power > 0 else 1 / factored.scale) ** abs(power)
    return product(factor_power(base, own * power) for base, own in factored.factors) * scale


def quotient(top: Term, bottom: Term) -> Term:
    return top if bottom == ONE else tidy(top * whole_power(bottom, -1))


def denominators(term: Term) -> set[Atom]:
    return {each for monomial in term.parts for each, power in monomial if power < 0 and each.kind == "base"}


def lowest_terms(term: Term) -> Term:
    """The term over one denominator, with common factors cancelled."""
    return factor(term).expand() if len(term) > 1 and denominators(term) else term


def tidy(term: Term) -> Term:
    """Lowest terms if that is shorter, and otherwise the term as it is."""
    if len(term) > 40:
        return term
    reduced = lowest_terms(term)
    return reduced if len(reduced) < len(term) else term


def proper_fractions(term: Term) -> Term:
    """Divide out where a denominator is a polynomial in variables, so that ``p/(p - 1)`` is ``1 + 1/(p - 1)``."""
    for _ in range(_MOST_DIVISIONS):
        divided = total(map(_divided_once, term.monomials())) if denominators(term) else term
        if divided == term or len(divided) > len(term) + _MOST_DIVISIONS:
            break
        term = divided
    return term


def _divided_once(part: Term) -> Term:
    """``m*lead/p == m*(1 - (p - lead)/p)``, where ``lead`` is the leading part of p."""
    powers = dict(part.ordered[0][0])
    for each in sorted(denominators(part)):
        lead = next(reversed(list(each.args[0].monomials())))
        ((needed, _),) = lead.ordered
        if all(inner.kind == "variable" and powers.get(inner, 0) >= power for inner, power in needed):
            rest = part * whole_power(lead, -1)
            lowered = rest.coefficients(each)[powers[each]] * each.power(powers[each] + 1)
            return lowered - rest * (each.args[0] - lead)
    return part
