"""Substitution, derivatives and integral signs on terms."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from flint import fmpq

from truncverify.algebra import functions
from truncverify.algebra.factoring import factor, factor_power, vanishes, whole_power
from truncverify.algebra.special import special
from truncverify.algebra.terms import ONE, ZERO, Atom, Exponent, Monomial, Term, atom, product, symbol, total
from truncverify.expression.graph import fresh_name


def nonnegative_power(term: Term, power: Exponent) -> Term:
    """``term**power``, for a term that is at least zero if the power is fractional."""
    if isinstance(power, int):
        return whole_power(term, power)
    factored = factor(term)
    if len(factored.factors) == 1 and factored.factors[0][1] == 1:
        base = factored.factors[0][0] * (1 if factored.scale > 0 else -1)
        return functions.abs_power(ONE * factored.scale, power) * factor_power(base, power)
    return functions.abs_power(term, power)


def map_powers(term: Term, change: Callable[[Atom, Exponent], Term | None]) -> Term:
    """Replace powers of atoms; ``change`` gives None to keep one."""
    changed = {pair: new for pair in frozenset().union(*term.parts) if (new := change(*pair)) is not None}
    if not changed:
        return term
    groups: dict[Monomial, dict[Monomial, fmpq]] = {}
    for monomial, coefficient in term.parts.items():
        moved = monomial.intersection(changed)
        groups.setdefault(moved, {})[monomial - moved] = coefficient
    return total(product([Term(parts), *(changed[pair] for pair in moved)]) for moved, parts in groups.items())


def reapply(each: Atom, power: Exponent, args: tuple[Term, ...]) -> Term:
    """The same power of the same function, of other arguments."""
    match each.kind:
        case "abs":
            return functions.abs_power(args[0], power)
        case "exp":
            return functions.exp(args[0] * power)
        case "base":
            value = args[0]
        case "integral":
            value = integral(args[0], each.label, args[1], args[2])
        case _:
            value = special(each).apply(args[0])
    return nonnegative_power(value, power)


@lru_cache(maxsize=1 << 14)
def substitute(term: Term, name: str, value: Term) -> Term:
    """Right wherever the term is defined at that value of the variable."""

    def change(each: Atom, power: Exponent) -> Term | None:
        if name not in each.free:
            return None
        if each.kind == "variable":
            return nonnegative_power(value, power)
        if each.kind == "integral":
            body, bound = open_integral(each, value.free | {name})
            body, low, high = (substitute(part, name, value) for part in (body, *each.args[1:]))
            return nonnegative_power(integral(body, bound, low, high), power)
        return reapply(each, power, (substitute(each.args[0], name, value),))

    return map_powers(term, change) if name in term.free else term


def replace_atom(term: Term, old: Atom, new: Callable[[Exponent], Term]) -> Term:
    """Replace each power of an atom, inside other atoms too, but not in the body of an integral."""

    def change(each: Atom, power: Exponent) -> Term | None:
        if each is old:
            return new(power)
        start = int(each.kind == "integral")
        args = (*each.args[:start], *(replace_atom(arg, old, new) for arg in each.args[start:]))
        return None if args == each.args else reapply(each, power, args)

    return map_powers(term, change) if old in term.all_atoms else term


def integral(body: Term, name: str, low: Term, high: Term) -> Term:
    """The integral of a body that is continuous between finite ends."""
    if name not in body.free:
        return body * (high - low)
    if vanishes(high - low):
        return ZERO
    bound = fresh_name("t", (body.free - {name}) | low.free | high.free)
    return atom("integral", substitute(body, name, symbol(bound)), low, high, label=bound).term


def open_integral(each: Atom, taken: frozenset[str]) -> tuple[Term, str]:
    """An integral's body, and its variable under a name that is not taken."""
    bound = fresh_name(each.label, taken | each.free)
    return each.args[0] if bound == each.label else substitute(each.args[0], each.label, symbol(bound)), bound


@lru_cache(maxsize=1 << 13)
def derivative(term: Term, name: str) -> Term:
    """Right wherever the term is smooth in that variable: no root or ``abs`` that depends on it is at zero."""
    pieces = []
    for each in term.atoms:
        if name in each.free:
            powers = term.coefficients(each).items()
            outer = total(coefficient * each.power(power - 1) * power for power, coefficient in powers if power)
            pieces.append(outer * _atom_derivative(each, name))
    return total(pieces)


def _atom_derivative(each: Atom, name: str) -> Term:
    if each.kind == "variable":
        return ONE
    if each.kind == "integral":
        (body, bound), (_, low, high) = open_integral(each, frozenset([name])), each.args
        ends = [(end, sign) for end, sign in ((high, 1), (low, -1)) if name in end.free]
        at_ends = total(substitute(body, bound, end) * derivative(end, name) * sign for end, sign in ends)
        return at_ends + integral(derivative(body, name), bound, low, high)
    (inner,) = each.args
    if each.kind == "base":
        return derivative(inner, name)
    return (inner * each.power(-1) if each.kind == "abs" else special(each).slope(inner)) * derivative(inner, name)
