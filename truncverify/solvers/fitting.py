"""Maximum likelihood for truncated probit and logistic regression, on a user's own data."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from itertools import chain, islice
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from truncverify.errors import InputError
from truncverify.solvers.classifiers import Classifier, logistic_regression, probit_regression
from truncverify.solvers.descent import DivergenceError
from truncverify.solvers.design import Design, check_overlap, read_design
from truncverify.solvers.models import Array, lengths, real_number
from truncverify.solvers.newton import Iterate, newton

_USUAL_ITERATIONS, _MOST_ITERATIONS = 25, 300
_SUSPICIOUSLY_FLAT = 1e-9
_PILOT_SHARE, _FEWEST_PILOT_ROWS = 16, 2000
_RESCALINGS = 4, 32
_MOST_ROWS_TO_EXPLORE = 2000


@dataclass(frozen=True, eq=False)
class Fit:
    """A maximum of the likelihood. The uncertainty is the large-sample one, from the observed information."""

    theta: Array
    standard_errors: Array
    log_likelihood: float
    _root: Array = field(repr=False)

    @property
    def covariance(self) -> Array:
        return self._root @ self._root.T

    def intervals(self, level: float = 0.95) -> Array:
        """Wald intervals: a row of lower and upper end for each coordinate."""
        if not 0 < real_number(level, "the level") < 1:
            raise InputError(f"the level must lie between 0 and 1, not {level}")
        reach = -NormalDist().inv_cdf((1 - level) / 2) * self.standard_errors
        return np.column_stack([self.theta - reach, self.theta + reach])


def fit_truncated_probit(X: ArrayLike, y: ArrayLike, a: float = -math.inf, b: float = math.inf) -> Fit:
    """Fit y = [theta.x + normal noise >= 0], where a row is seen only if that latent value is in [a, b].

    No intercept is added: give X a column of ones. Data without a best fit raise InputError or DivergenceError.
    """
    return fit(probit_regression(a, b), X, y)


def fit_truncated_logistic(X: ArrayLike, y: ArrayLike, a: float = -math.inf, b: float = math.inf) -> Fit:
    """The same with logistic noise. With a finite end the likelihood is not concave, and the maximum is a local one."""
    return fit(logistic_regression(a, b), X, y)


def fit(model: Classifier, X: ArrayLike, y: ArrayLike) -> Fit:
    design = read_design(X, y)
    best = _climb(model, design, _pilot(model, design.Z, design.y))
    if not model.convex and (rival := _rival(model, design, best.w)).loss < best.loss - 1e-12:
        best = _climb(model, design, rival.w)
    count = len(design.y)
    root = design.basis @ np.linalg.inv(np.linalg.cholesky(count * best.hessian)).T
    return Fit(design.basis @ best.w, lengths(root), float(-count * best.loss), root)


def _pilot(model: Classifier, Z: Array, y: Array) -> Array:
    """A start from a fit to part of the rows, which saves half of the passes over all of them."""
    if len(y) >= _PILOT_SHARE * _FEWEST_PILOT_ROWS:
        rows = np.sort(np.random.default_rng(0).integers(len(y), size=len(y) // _PILOT_SHARE))
        Z, y = Z.take(rows, axis=1), y[rows]
        for iterate in islice(newton(model, Z, y, _pilot(model, Z, y)), _USUAL_ITERATIONS):
            if iterate.converged:
                return iterate.w
    return np.zeros(len(Z))


def _rival(model: Classifier, design: Design, w: Array) -> Iterate:
    """The best that steeper fits lead to. A few unexpected labels can make a gentle fit a mere local maximum."""
    depth = _USUAL_ITERATIONS if len(design.y) <= _MOST_ROWS_TO_EXPLORE else 1
    paths = (islice(newton(model, design.Z, design.y, w * factor), depth) for factor in _RESCALINGS)
    return min(chain.from_iterable(paths), key=lambda iterate: iterate.loss)


def _climb(model: Classifier, design: Design, start: Array) -> Iterate:
    iterates = newton(model, design.Z, design.y, start)
    *_, last = islice(iterates, _USUAL_ITERATIONS)
    # At a clear maximum the rows' pulls cancel, which shows that the labels overlap.
    if last.converged and np.linalg.eigvalsh(last.hessian)[0] > _SUSPICIOUSLY_FLAT:
        return last
    check_overlap(design)
    *_, last = last, *islice(iterates, _MOST_ITERATIONS)
    if last.converged:
        return last
    a, b = model.ends
    cause = (
        "the data are nearly separable"
        if model.convex
        else f"on [{a:g}, {b:g}] each label keeps some chance however large theta is, and these data are fitted best "
        "as theta grows without end; more rows or a wider interval may give a maximum"
    )
    raise DivergenceError(f"the fit diverged: {cause}")
