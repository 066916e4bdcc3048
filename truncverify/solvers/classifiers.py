"""Probit and logistic regression, where a sample is seen only if its latent value z = theta.x + noise is in [a, b]."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from truncverify import quantities
from truncverify.errors import InputError
from truncverify.evaluate.function import Function
from truncverify.expression.build import build
from truncverify.solvers.data import Batch, Draw, Shape, draw_covariates
from truncverify.solvers.latent import truncated_logistic, truncated_normal
from truncverify.solvers.models import Array, Model, margins, real_number


@dataclass(frozen=True, eq=False)
class Classifier(Model):
    """The label is 1 if z >= 0. The loss is the negative log-likelihood, so descending it ascends the likelihood."""

    log_mass: Function
    """Of (m, low, high): the logarithm of the chance that z falls in [low, high]."""
    draw_latent: Callable[[Generator, Array, float, float], Array]
    convex: bool

    @property
    def ends(self) -> tuple[float, float]:
        return self.constants["a"], self.constants["b"]

    def chance(self, m: Array) -> Array:
        """f(m): the chance that a survivor has label 1."""
        return np.exp(-self.pointwise(m, 1.0, self.value)[0])

    def gap(self, theta: Array, truth: Array, X: Array) -> Array:
        """The population's log-likelihood at the truth less that at theta, for covariates uniform on the rows of X."""
        y = self.chance(margins(truth, X))
        return self.loss(theta, X, y) - self.loss(truth, X, y)

    def truncated_data(self, rng: Generator, truth: Array, shape: int | Shape, covariates: Draw) -> Batch:
        """X as (*shape, d), and for each row the label of a latent value that is drawn given that it survives."""
        X = draw_covariates(rng, truth, shape, covariates)
        return X, (self.draw_latent(rng, X @ truth, *self.ends) >= 0).astype(float)

    def surviving_data(self, rng: Generator, truth: Array, count: int, covariates: Draw) -> Batch:
        """What is left of ``count`` untruncated samples, as in D.1. Truncation thins the covariates too."""
        X = draw_covariates(rng, truth, count, covariates)
        z, (a, b) = self.draw_latent(rng, X @ truth, -math.inf, math.inf), self.ends
        survives = (a <= z) & (z <= b)
        return X[survives], (z[survives] >= 0).astype(float)


def probit_regression(a: float = -math.inf, b: float = math.inf) -> Classifier:
    """Standard normal noise."""
    value, slope, curvature = (-build(f"probit_{name}(m, y, a, b)") for name in ("loglik", "gradient", "hessian"))
    return Classifier(value, slope, curvature, _ends(a, b), quantities.truncnorm_log_mass, truncated_normal, True)


def logistic_regression(a: float = -math.inf, b: float = math.inf) -> Classifier:
    """Standard logistic noise. With a finite end, the loss is bounded on that side and so is not convex."""
    texts = "logistic_loglik(m, y, a, b)", "logistic_gradient(m, y, a, b)", "diff(logistic_gradient(m, y, a, b), m)"
    value, slope, curvature = (-build(text) for text in texts)
    ends = _ends(a, b)
    convex = all(map(math.isinf, ends.values()))
    return Classifier(value, slope, curvature, ends, quantities.logistic_log_mass, truncated_logistic, convex)


def _ends(a: float, b: float) -> dict[str, float]:
    a, b = real_number(a, "the lower end a"), real_number(b, "the upper end b")
    if a >= 0:
        raise InputError(f"the lower end a must be negative, not {a:g}: with a >= 0 no sample with label 0 survives")
    if b <= 0:
        raise InputError(f"the upper end b must be positive, not {b:g}: with b <= 0 no sample with label 1 survives")
    return {"a": a, "b": b}
