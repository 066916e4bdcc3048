"""The truncations that need more than a ``float_form``. The gap x - phi(x) cancels when x/alpha is small."""

from __future__ import annotations

import math

from truncverify.evaluate.batch.program import Value, select
from truncverify.evaluate.batch.recipes.exponential import log, log1p, small_log1p_gap
from truncverify.evaluate.batch.recipes.polynomials import polynomial

_EXP_BEYOND_QUADRATIC = [1 / math.factorial(n) for n in range(3, 26)]


def log_truncation_gap(x: Value, alpha: Value) -> Value:
    y = x / alpha
    return select((y > -0.29) & (y < 0.41), alpha * small_log1p_gap(y), x - alpha * log((alpha + x) / alpha))


def catoni_truncation(x: Value, alpha: Value) -> Value:
    y = x / alpha
    # The residual loss squares its argument first, so y**2 overflows for quite modest residuals.
    huge = abs(y) > 1e100
    logarithm = log1p(select(huge, abs(y), y * ((alpha + x / 2) / alpha)))
    return alpha * select(huge, 2 * logarithm - math.log(2), logarithm)


def catoni_truncation_gap(x: Value, alpha: Value) -> Value:
    y = x / alpha
    small = (y > -1) & (y < 2)
    # y - log(p) = log1p((exp(y) - p)/p) for the quadratic p = 1 + y + y**2/2.
    remainder = y * y * y * polynomial(y, _EXP_BEYOND_QUADRATIC) / (1 + y * (1 + y / 2))
    return select(small, alpha * log1p(remainder, where=small), x - catoni_truncation(x, alpha))
