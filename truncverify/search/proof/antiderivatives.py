"""Antiderivatives by undetermined coefficients. The checker differentiates the result, so a guess does no harm."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import product as choices
from math import prod

from truncverify.algebra import functions
from truncverify.algebra.calculus import derivative
from truncverify.algebra.factoring import factor, factor_power, lowest_terms, split_content, vanishes
from truncverify.algebra.terms import ONE, ZERO, Atom, Monomial, Term, Unsupported, atom, product, symbol, total
from truncverify.search.proof.position import common_step, is_exponential, over

_MOST_UNKNOWNS = 60


def antiderivative(body: Term, name: str, spend: Callable[[int], None]) -> Term | None:
    try:
        shapes = _shapes(body, name)
        spend(len(shapes) * (30 + len(body)))
        unknowns = [symbol(f"c{index}'") for index in range(len(shapes))]
        mismatch = (
            total(unknown * derivative(shape, name) for unknown, shape in zip(unknowns, shapes, strict=True)) - body
        )
        solution = _solve(
            _equations(split_content(mismatch)[0], name), [unknown.atoms[0] for unknown in unknowns], spend
        )
    except Unsupported:
        return None
    return None if solution is None else total(value * shape for value, shape in zip(solution, shapes, strict=True))


def _moving(monomial: Monomial, name: str) -> Monomial:
    return frozenset(pair for pair in monomial if name in pair[0].free)


def _shapes(body: Term, name: str) -> list[Term]:
    """Terms that the antiderivative is likely to be a combination of."""
    here, factored = symbol(name), factor(body)
    moving = [(base, power) for base, power in factored.factors if name in base.free]
    below = [
        (base, power) for base, power in moving if (power < 0 or power.denominator > 1) and not is_exponential(base)
    ]
    top = product(factor_power(base, power) for base, power in moving if (base, power) not in below)
    lowered = product(factor_power(base, power + (power <= -1)) for base, power in below)
    bottom = product(base ** max(1, -int(power) - 1) for base, power in below)

    waves = list(dict.fromkeys(_wave(monomial, name) for part in (top, bottom, ONE) for monomial, _ in part.ordered))
    waves += _steps_between(top, bottom, name)
    powers: dict[Atom, int] = {here.atoms[0]: 0}
    for each in (each for part in (top, bottom) for each in part.atoms if name in each.free and each.kind != "exp"):
        powers[each] = max(powers.get(each, 0), *(int(max(part.coefficients(each))) for part in (top, bottom)))
    for each in list(powers):
        if each.kind in ("sin", "cos"):
            # A square of a cosine is written with sines, so the cosine needs no higher power.
            sine, cosine = (atom(kind, *each.args) for kind in ("sin", "cos"))
            powers |= {sine: max(powers[each], powers.get(sine, 0)), cosine: 0}
        elif each.kind == "normal_cdf":
            waves += [wave * _wave(functions.normal_pdf(each.args[0]).ordered[0][0], name) for wave in waves]
    if len(set(waves)) * prod(degree + 2 for degree in powers.values()) > _MOST_UNKNOWNS:
        raise Unsupported("too many unknowns")
    ranges = [[each.power(n) for n in range(degree + 2)] for each, degree in powers.items()]
    shapes = [product([lowered, wave, *parts]) for wave in dict.fromkeys(waves) for parts in choices(*ranges)]
    shapes += [extra for wave in waves if (extra := _gaussian(wave, name)) is not None]
    for base, power in below:
        if isinstance(power, int):
            shapes += [functions.log(base), *_arctangent(base, name)]
    return [shape for shape in dict.fromkeys([here, *shapes]) if name in shape.free]


def _wave(monomial: Monomial, name: str) -> Term:
    return product(each.power(power) for each, power in _moving(monomial, name) if each.kind == "exp")


def _steps_between(top: Term, bottom: Term, name: str) -> list[Term]:
    """For a rational function of an exponential, the powers of it from the lowest to the highest."""
    for each in bottom.atoms:
        if each.kind == "exp" and name in each.free:
            step, present = common_step(each, top, bottom), [*top.coefficients(each), *bottom.coefficients(each)]
            counts = range(int(min(present) / step), int(max(present) / step) + 1)
            return [each.power(step * n) for n in counts[:_MOST_UNKNOWNS]]
    return []


def _quadratic(term: Term, name: str) -> tuple[Term, Term, Term] | None:
    """The coefficients of x**2, x and 1."""
    parts = term.coefficients(symbol(name).atoms[0])
    if max(parts, default=0) != 2 or not parts.keys() <= {0, 1, 2} or any(name in part.free for part in parts.values()):
        return None
    return parts[2], parts.get(1, ZERO), parts.get(0, ZERO)


def _gaussian(wave: Term, name: str) -> Term | None:
    if (parts := _quadratic(functions.log(wave), name)) is None:
        return None
    a, b, _ = parts
    return functions.normal_cdf(functions.abs_power(2 * a, functions.HALF) * (symbol(name) + over(b, 2 * a)))


def _arctangent(base: Term, name: str) -> list[Term]:
    if (parts := _quadratic(base, name)) is None:
        return []
    a, b, c = parts
    return [functions.atan((2 * a * symbol(name) + b) * functions.abs_power(4 * a * c - b * b, Fraction(-1, 2)))]


def _equations(mismatch: Term, name: str) -> list[Term]:
    rows: dict[Monomial, list[Term]] = {}
    for monomial, coefficient in mismatch.ordered:
        moving = _moving(monomial, name)
        rows.setdefault(moving, []).append(Term({monomial - moving: coefficient}))
    return [total(parts) for parts in rows.values()]


def _solve(equations: list[Term], unknowns: list[Atom], spend: Callable[[int], None]) -> list[Term] | None:
    """Gaussian elimination, with the simplest pivot first. Free unknowns are 0."""
    wanted = set(unknowns)
    rows = []
    for equation in equations:
        row: dict[Atom | None, Term] = {
            each: equation.coefficients(each)[1] for each in equation.atoms if each in wanted
        }
        rows.append(row | {None: equation - total(c * each.term for each, c in row.items() if each)})
    solved: list[tuple[Atom, dict[Atom | None, Term]]] = []
    while pivots := [
        (len(c), len(row), index, each) for index, row in enumerate(rows) for each, c in row.items() if each
    ]:
        *_, index, each = min(pivots)
        row = rows.pop(index)
        pivot = row.pop(each)
        row = {other: over(-c, pivot) for other, c in row.items()}
        solved.append((each, row))
        for target in (target for target in rows if each in target):
            scale = target.pop(each)
            for other, c in row.items():
                target[other] = lowest_terms(target.get(other, ZERO) + scale * c)
                spend(5 + 4 * len(target[other]))
                if other and not target[other]:
                    del target[other]
    if not all(vanishes(row[None]) for row in rows):
        return None
    values: dict[Atom | None, Term] = {None: ONE}
    for each, row in reversed(solved):
        values[each] = lowest_terms(total(c * values.get(other, ZERO) for other, c in row.items()))
    return [values.get(each, ZERO) for each in unknowns]
