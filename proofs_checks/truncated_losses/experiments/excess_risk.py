"""Theorem 2, Corollary 3 and Theorem 4: the excess risk of the truncated estimator."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from truncverify.quantities import log_truncation
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Rate
from truncverify.solvers.rates import Exponent, check_rate


def two_predictors(rng: Generator, full: bool) -> Iterator[Part]:
    """Two predictors make the absolute error 0 or 2 by chance, and the worse one's risk is higher by 1/sqrt(n)."""
    sizes = 4 ** np.arange(3, 9 if full else 7)[:, None, None]
    shape = (len(sizes), 200 if full else 40, 100)

    def rate(used: np.ndarray) -> Rate:
        gap, loss = sizes**-0.5, log_truncation(2.0, np.sqrt(sizes))
        better, worse = (loss * rng.binomial(used, 0.5 + extra / 2, shape) for extra in (0, gap))
        excess = (gap * (worse < better)).mean(axis=-1)
        return check_rate(sizes.ravel(), excess, Exponent(-0.5), seed=rng, x="n", y="mean excess risk")

    yield Check("Excess risk", rate(sizes), {"ten samples": rate(np.full_like(sizes, 10))})
