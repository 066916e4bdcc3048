"""What is taken on trust about ``log(gamma(u))`` and its derivatives for u > 0: the recurrence and Stirling's series.

``order`` counts derivatives, so 0 is ``log(gamma(u))`` and 1 is ``digamma(u)``.
"""

from __future__ import annotations

from functools import lru_cache

from flint import fmpq

from truncverify.algebra import functions
from truncverify.algebra.factoring import whole_power
from truncverify.algebra.terms import PI, Term, total


def log_gamma(order: int, u: Term) -> Term:
    return functions.polygamma(order - 1, u) if order else functions.log(functions.gamma(u))


def _power_derivative(order: int, u: Term, power: int) -> Term:
    scale = fmpq(1)
    for done in range(order):
        scale *= power - done
    return whole_power(u, power - order) * scale


def log_derivative(order: int, u: Term) -> Term:
    """By the recurrence, this is ``log_gamma(order, u + 1) - log_gamma(order, u)``."""
    return _power_derivative(order - 1, u, -1) if order else functions.log(u)


def correction(order: int, u: Term, index: int) -> Term:
    """The term of Stirling's series with the Bernoulli number ``2*index``."""
    return _power_derivative(order, u, 1 - 2 * index) * (fmpq.bernoulli(2 * index) / (2 * index * (2 * index - 1)))


@lru_cache(maxsize=256)
def series(order: int, u: Term, length: int) -> Term:
    """With this many corrections. What is left has the sign ``(-1)**(order + length)``, and is less than the next."""
    # The derivatives of u*log(u) - u + log(2*pi)/2.
    main = log_derivative(order - 1, u) if order else u * functions.log(u) - u + functions.log(2 * PI) * functions.HALF
    corrections = (correction(order, u, index + 1) for index in range(length))
    return total([main, -log_derivative(order, u) * functions.HALF, *corrections])


def remainder(order: int, u: Term, length: int, shift: int) -> Term:
    """What the series leaves at ``u + shift``, turned to be positive and written with the function at u."""
    shifted = total([log_gamma(order, u), *(log_derivative(order, u + index) for index in range(shift))])
    left = shifted - series(order, u + shift, length)
    return -left if (order + length) % 2 else left


def recurrence(order: int | None, u: Term) -> Term:
    """A term that is zero. An order of None stands for gamma itself."""
    if order is None:
        return functions.gamma(u + 1) - u * functions.gamma(u)
    return log_gamma(order, u + 1) - log_gamma(order, u) - log_derivative(order, u)
