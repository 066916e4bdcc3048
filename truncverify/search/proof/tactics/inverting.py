"""Applies an increasing function to both sides of the target, to undo a root, an exponential or a logarithm."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from truncverify.algebra import functions
from truncverify.algebra.factoring import factor, primitive
from truncverify.algebra.signs import NONNEGATIVE
from truncverify.algebra.terms import ZERO, Monomial, Term, total
from truncverify.search.proof.plans import Move, cases, increasing, plan
from truncverify.search.proof.position import Position


def compare_arguments(position: Position) -> Iterator[Move]:
    """A target ``f(u) - f(v)`` has the sign of ``u - v``."""
    term = position.term
    kinds = {each.kind for each in term.atoms}
    if kinds in ({"normal_cdf"}, {"atan"}) and len(term.atoms) <= 2:
        (kind,), sides = kinds, [each.args[0] * sign for each in term.atoms for sign in (1, -1)] + [ZERO]
        for left in sides:
            for right in sides:
                gap = functions.UNARY[kind](left) - functions.UNARY[kind](right)
                if gap and (first := primitive(gap))[1] == (second := primitive(term))[1] and first[0] * second[0] > 0:
                    yield Move(0, increasing(kind, left, right, position.signs, inverse=False), forced=True)
                    return
    if len(term) == 2 and {each.kind for each in position.atoms} == {"exp"}:
        right, left = sorted(term.monomials(), key=lambda part: part.ordered[0][1])
        if not any(each.args[0].atoms[0].kind == "exp" for each in position.atoms):
            yield Move(0, increasing("log", left, -right, position.signs, inverse=True))


def square_roots(position: Position) -> Iterator[Move]:
    """Isolate a square root and square it away."""
    term, cloud = position.term, position.cloud
    for each in reversed(term.atoms):
        parts = term.coefficients(each)
        if not each.free and any(other.kind != "variable" for other in position.atoms):
            continue
        # A cosine is a square root too, of 1 - sin**2.
        rooted = [power for power in parts if power % 1 == Fraction(1, 2) or (each.kind == "cos" and power)]
        if each.kind == "exp" or not rooted or any(power.denominator > 2 for power in parts):
            continue
        with_root = total(parts[power] * each.power(power) for power in rooted)
        without = term - with_root
        position.spend(10 + len(term) ** 2)
        cost = 0 if each.free and each.kind == "base" else 1
        gap = with_root * with_root - without * without
        for part, larger in ((with_root, gap), (without, -gap)):
            if cloud.allows(part, NONNEGATIVE) and cloud.allows(larger, NONNEGATIVE):
                yield Move(cost, plan("square", part=part), forced=len(term) == 2 and cloud.sign(part) > 0)
                break
        else:
            mixed = [part for part in (without, with_root) if len(cloud.signs(part)) == 2]
            if mixed:
                yield Move(cost + 1, cases(mixed[0], NONNEGATIVE))


def _exponential_part(monomial: Monomial) -> Monomial:
    return frozenset(
        (each, p) for each, p in monomial if each.free and (each.kind in ("exp", "gamma") or p.denominator > 2)
    )


def is_product_of_powers(position: Position) -> bool:
    """Whether the target has a gamma function or a variable exponent, which are simpler under a logarithm."""
    inside = (inner for each in position.atoms if each.kind == "exp" for inner in each.args[0].atoms if inner.free)
    return any(each.kind == "gamma" for each in position.atoms) or any(each.kind == "log" for each in inside)


def _logarithms_split(*sides: Term) -> bool:
    """Whether each side is a product of single atoms and polynomials in the variables."""
    sums = (base for side in sides for base, _ in factor(side).factors if len(base) > 1)
    return all(each.kind == "variable" or not each.free for base in sums for each in base.atoms)


def logarithms(position: Position) -> Iterator[Move]:
    """Take logarithms of ``A >= B``, or exponentiate a sum of logarithms."""
    term, cloud = position.term, position.cloud
    groups: dict[Monomial, list[Term]] = {}
    for part in term.monomials():
        groups.setdefault(_exponential_part(part.ordered[0][0]), []).append(part)
    candidates = [total(parts) for key, parts in groups.items() if key] if 1 < len(groups) <= 4 else []
    for part in candidates[: 1 if len(groups) == 2 else None]:
        left, right = (part, part - term) if cloud.sign(part) > 0 else (term - part, -part)
        if cloud.allows(left, NONNEGATIVE) and cloud.allows(right, NONNEGATIVE):
            plain = all(
                len(each.args[0].atoms) == 1 and each.args[0] == each.args[0].atoms[0].term
                for each in position.atoms
                if each.kind == "exp"
            )
            cost = 1 + plain + (len(groups) > 2) + 2 * any(each.kind == "normal_cdf" for each in term.atoms)
            is_best = len(groups) == 2 and is_product_of_powers(position) and _logarithms_split(left, right)
            steps = increasing("log", left, right, position.signs, inverse=True)
            yield Move(0 if is_best else cost, steps, forced=is_best and cloud.sign(left) == cloud.sign(right) == 1)
        elif len(groups) == 2:
            yield Move(3, cases(left if len(cloud.signs(left)) == 2 else right, frozenset([1])))
    logs = [each for each in position.atoms if each.kind == "log"]
    is_plain_sum = all(len(monomial) <= 1 and c.height_bits() < 5 for monomial, c in term.ordered)
    if logs and is_plain_sum and all(max(term.coefficients(each)) == 1 for each in logs):
        cost = 1 if len(logs) == len(position.atoms) else 3
        yield Move(cost, increasing("exp", term, ZERO, position.signs, inverse=True))
