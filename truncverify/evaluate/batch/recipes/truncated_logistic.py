"""The truncated logistic likelihood. The other quantities of its family need only the ``float_form`` of their rows."""

from __future__ import annotations

from truncverify.evaluate.batch.program import Value, at_least, muladd, recipe, select
from truncverify.evaluate.batch.recipes.exponential import decay, exp, expm1, log, log1p, sigmoid, softplus

_SAFE_EXPONENT, _SAFE_SIZE = 200, 1e-100


def label_loglik(y: Value, zero: Value, one: Value) -> Value:
    """The log-likelihood of label y, from numbers in proportion to the chances of the two labels."""
    rare_one = one < zero
    odds = select(rare_one, one, zero) / select(rare_one, zero, one)
    return select(rare_one, y, 1 - y) * log(odds) - log1p(odds)


@recipe
def logistic_log_mass(m: Value, a: Value, b: Value) -> Value:
    """From 1/mass = (1 + exp(m - b))*(1 + exp(a - m))/(1 - exp(a - b)), as a sum of terms of one sign."""
    above, below, width = exp(-abs(m - b)), exp(-abs(a - m)), -expm1(a - b)
    both, outside = above * below, at_least(m - b, 0) + at_least(a - m, 0)
    excess = above + below + both + select(outside > 0, 1 - width, both)
    # The quotient would overflow for a subnormal width.
    tiny = width < _SAFE_SIZE
    return (
        -outside
        - log1p(excess / select(tiny, _SAFE_SIZE, width))
        + select(tiny, log(width / _SAFE_SIZE, where=tiny), 0)
    )


@recipe
def _rough_log_chance(m: Value, a: Value, b: Value) -> Value:
    """The logarithm of logistic_f's float form, to a small absolute error, and without underflow."""
    return log(expm1(-b) / expm1(a - b)) + at_least(-softplus(-m), a - softplus(m)) + softplus(-abs(m - a))


@recipe
def _careful_loglik(m: Value, y: Value, a: Value, b: Value) -> Value:
    one, zero = _rough_log_chance(m, a, b), _rough_log_chance(-m, -b, -a)
    # The likelier label's logarithm is near 0, and gets its relative accuracy from the other label's chance.
    rare_one = one < zero
    likelier = log1p(-exp(select(rare_one, one, zero)))
    return y * select(rare_one, one, likelier) + (1 - y) * select(rare_one, likelier, zero)


def _moderate_odds(m: Value, a: Value, b: Value) -> tuple[Value, Value, Value, Value]:
    """Numbers in proportion to the masses of labels 0 and 1, their factor, and where they may leave the floats."""
    against, (at_a, within_a), (at_b, within_b) = exp(-m), decay(a), decay(-b)
    below, above = muladd(at_a, against, 1), against + at_b
    extreme = ~((abs(m) < _SAFE_EXPONENT) & (a < -_SAFE_SIZE) & (b > _SAFE_SIZE))
    return above * within_a, below * within_b, against / ((1 + against) * below * above), extreme


@recipe
def logistic_loglik(m: Value, y: Value, a: Value, b: Value) -> Value:
    zero, one, _, extreme = _moderate_odds(m, a, b)
    return select(extreme, _careful_loglik(m, y, a, b, where=extreme), label_loglik(y, zero, one))


@recipe
def _careful_gradient(m: Value, y: Value, a: Value, b: Value) -> Value:
    return (1 - y) * sigmoid(b - m) * sigmoid(m) * expm1(-b) - y * sigmoid(-m) * sigmoid(m - a) * expm1(a)


@recipe
def logistic_gradient(m: Value, y: Value, a: Value, b: Value) -> Value:
    zero, one, factor, extreme = _moderate_odds(m, a, b)
    return select(extreme, _careful_gradient(m, y, a, b, where=extreme), (y * zero - (1 - y) * one) * factor)
