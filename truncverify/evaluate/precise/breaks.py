"""Guesses at the exact places where an integrand has a kink or a singularity. No result rests on their being right."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from flint import arb

from truncverify.expression.derivative import derivative
from truncverify.expression.graph import BINDERS, COMPARISONS, PI, ZERO, Expr, apply, number, substitute, walk

_LARGEST_GUESS = 1e15
# Each form takes a float to the rational that it is looked for as, and that rational back to an exact number.
_FORMS: tuple[tuple[Callable[[float], float], Callable[[Expr], Expr]], ...] = (
    (lambda x: x, lambda q: q),
    (lambda x: x / math.pi, lambda q: q * PI),
    (lambda x: x * abs(x), lambda q: apply("sqrt", q) if q.value >= 0 else -apply("sqrt", -q)),
    (lambda x: math.exp(min(x, 30)), lambda q: apply("log", q)),
    (lambda x: math.log(max(x, 1e-30)), lambda q: apply("exp", q)),
)


def linear_roots(body: Expr, name: str) -> Iterator[Expr]:
    """Where each part of ``body`` that is linear in ``name`` vanishes. A root may be undefined."""
    for part in walk(body, descend=lambda e: name in e.free and e.op not in BINDERS):
        if name not in part.free or part.op not in (*COMPARISONS, "min", "max", "add", "sub", "variable"):
            continue
        gap = part if part.op in ("add", "sub", "variable") else part.args[0] - part.args[1]
        slope = derivative(gap, name)
        if not slope.free:
            yield -substitute(gap, {name: ZERO}) / slope


def simple_numbers(around: arb) -> Iterator[Expr]:
    """Short exact numbers that lie in or very near a narrow ball."""
    if not abs(around) < _LARGEST_GUESS:
        return
    for forward, back in _FORMS:
        low, high = forward(float(around.lower())), forward(float(around.upper()))
        if width := high - low:
            guess = Fraction((low + high) / 2).limit_denominator(1 + int(width**-0.5 / 4))
            if low <= guess <= high:
                yield back(number(guess))
