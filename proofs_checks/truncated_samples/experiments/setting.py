"""What the experiments share. Covariates have length `B = 1`."""

import numpy as np
from numpy.random import Generator

from truncverify.solvers.classifiers import Classifier
from truncverify.solvers.data import sphere
from truncverify.solvers.models import Array
from truncverify.solvers.projection import margin_interval

ENDS = -1.0, 2.0
ALPHA = 0.1
NAIVE = "the gradient that ignores truncation"


def circle(count: int) -> Array:
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.cos(angles), np.sin(angles)])


def feasible_points(rng: Generator, model: Classifier, X: Array, count: int) -> Array:
    """Points of R_alpha, which holds 0, in every direction. The first half are on its boundary."""
    low, high = margin_interval(model, ALPHA)
    directions = sphere()(rng, (count, X.shape[1]))
    m = directions @ X.T
    reach = 1 / np.maximum(m / low, m / high).max(axis=1)
    reach[count // 2 :] *= rng.random(count - count // 2)
    return directions * reach[:, None]
