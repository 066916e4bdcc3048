"""The one-parameter class of constant predictors, on which risks and global minima can be computed."""

import numpy as np
from scipy.special import stdtrit

from truncverify.solvers.models import Array, Model

_NODES = 1 << 14


def risks(model: Model, theta: Array, samples: Array) -> Array:
    """The mean loss of each theta (..., k) on its samples (..., n)."""
    (losses,) = model.pointwise(theta[..., None], samples[..., None, :], model.value)
    return losses.mean(axis=-1)


def student_nodes(degrees: float) -> Array:
    """A mean over these is the midpoint rule for the expectation, in the quantile."""
    return stdtrit(degrees, (np.arange(_NODES) + 0.5) / _NODES)


def minimiser(model: Model, samples: Array, low: float, high: float, refinements: int) -> Array:
    """By grid search, as the objective is not convex. Each refinement halves the step around the best point."""
    grid, step = np.linspace(low, high, 17, retstep=True)
    best = grid[risks(model, grid, samples).argmin(axis=-1)]
    for _ in range(refinements):
        step /= 2
        near = np.clip(best[:, None] + [-step, 0, step], low, high)
        best = near[np.arange(len(near)), risks(model, near, samples).argmin(axis=-1)]
    return best
