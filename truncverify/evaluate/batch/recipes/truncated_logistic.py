"""The truncated logistic likelihood. The other logistic quantities need only the ``float_form`` of their rows."""

from __future__ import annotations

from truncverify.evaluate.batch.program import Value, at_least, recipe, select
from truncverify.evaluate.batch.recipes.exponential import exp, expm1, log, log1p, softplus


@recipe
def _rough_log_chance(m: Value, a: Value, b: Value) -> Value:
    """The logarithm of logistic_f's float form, to a small absolute error, and without underflow."""
    return log(expm1(-b) / expm1(a - b)) + at_least(-softplus(-m), a - softplus(m)) + softplus(-abs(m - a))


def logistic_loglik(m: Value, y: Value, a: Value, b: Value) -> Value:
    one, zero = _rough_log_chance(m, a, b), _rough_log_chance(-m, -b, -a)
    # The likelier label's logarithm is near 0, and gets its relative accuracy from the other label's chance.
    rare_one = one < zero
    likelier = log1p(-exp(select(rare_one, one, zero)))
    return y * select(rare_one, one, likelier) + (1 - y) * select(rare_one, likelier, zero)
