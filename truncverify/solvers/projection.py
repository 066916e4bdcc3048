"""Euclidean projection onto R_alpha, the thetas with low <= theta.x <= high at every covariate x (Appendix A)."""

from __future__ import annotations

import math
from collections.abc import Callable

import daqp
import numpy as np

from truncverify.errors import InputError
from truncverify.evaluate.batch.cuda_backend import is_on_gpu
from truncverify.solvers.classifiers import Classifier
from truncverify.solvers.models import Array, as_array, lengths, real_number

_BEYOND_ANY_MASS = 800.0
_SOLVED, _INFEASIBLE = 1, -1


class EmptySetError(InputError):
    """There is nothing to project onto."""


def margin_interval(model: Classifier, alpha: float) -> tuple[float, float]:
    """The range of m = theta.x over which a sample survives with each label with chance at least alpha."""
    if not (alpha := real_number(alpha, "alpha")) > 0:
        raise InputError(f"alpha must be positive, not {alpha:g}")
    a, b = model.ends
    # The noise is symmetric: P0 is even about a/2, and P1 is P0 seen in a mirror.
    last_zero, first_one = _last_margin(model, a, alpha), -_last_margin(model, -b, alpha)
    low, high = max(a - last_zero, first_one), min(last_zero, b - first_one)
    if low > high:
        raise EmptySetError(f"R_alpha is empty: no theta.x gives both labels a chance of {alpha:g} on [{a:g}, {b:g}]")
    return low, high


def _last_margin(model: Classifier, end: float, alpha: float) -> float:
    """The largest m at which [end, 0] has mass alpha, by bisection into many parts at once."""
    low, high = max(end / 2, -_BEYOND_ANY_MASS), _BEYOND_ANY_MASS
    if (most := model.log_mass(low, end, 0.0)) < math.log(alpha):
        raise EmptySetError(f"R_alpha is empty: one label's chance is at most {math.exp(most):.4g}, below {alpha:g}")
    for _ in range(8):
        grid = np.linspace(low, high, 257)
        last = np.count_nonzero(model.log_mass(grid[1:-1], end, 0.0) >= math.log(alpha))
        low, high = grid[last : last + 2].tolist()
    return low


class BallProjection:
    """For covariates that fill a ball about the origin. R_alpha is then a ball too."""

    def __init__(self, covariate_radius: float, low: float, high: float) -> None:
        low, high = _interval(low, high)
        if not 0 < (reach := real_number(covariate_radius, "the covariates' radius")) < math.inf:
            raise InputError(f"the covariates' radius must be positive and finite, not {reach:g}")
        if not low <= 0 <= high:
            raise EmptySetError(f"the set is empty: x = 0 gives theta.x = 0, which is outside [{low:g}, {high:g}]")
        self.radius = min(-low, high) / reach

    def __call__(self, theta: Array) -> Array:
        theta = _points(theta)
        length = lengths(theta)[..., None]
        outside = length > self.radius
        return theta * np.where(outside, self.radius / np.where(outside, length, 1), 1)


class FiniteProjection:
    """For the covariates in the rows of X: an exact quadratic program for each theta that is outside."""

    def __init__(self, X: Array, low: float, high: float) -> None:
        self.low, self.high = low, high = _interval(low, high)
        self.X = X = _on_host(_points(X, "the covariates"))
        if X.ndim != 2 or not X.size:
            raise InputError(f"the covariates must be the rows of a matrix, not of shape {X.shape}")
        sizes = lengths(X)
        if not (sizes.all() or low <= 0 <= high):
            raise EmptySetError(f"the set is empty: x = 0 gives theta.x = 0, which is outside [{low:g}, {high:g}]")
        self._lengths = np.where(sizes > 0, sizes, 1)
        self._normals = np.ascontiguousarray(X / self._lengths[:, None])
        if not low <= 0 <= high:
            self.solve(np.zeros(X.shape[1]))

    def __call__(self, theta: Array) -> Array:
        theta = _points(theta)
        if theta.shape[-1] != self.X.shape[1]:
            raise InputError(f"theta has {theta.shape[-1]} coordinates, but the covariates have {self.X.shape[1]}")
        m = theta @ np.asarray(self.X.T, like=theta)
        outside = (m < self.low) | (m > self.high)
        if not outside.any():
            return theta
        outside, theta = outside.any(axis=-1), theta.copy()
        theta[outside] = _each(lambda point: self.solve(point)[0], theta[outside])
        return theta

    def solve(self, theta: Array) -> tuple[Array, Array]:
        """One theta's projection p, and the multipliers: theta - p = multipliers @ X, positive at the upper end."""
        low, high = self.low / self._lengths, self.high / self._lengths
        # The solver's tolerances are absolute, so it is given a problem of size 1.
        scale = max(abs(theta).max(), low.max(), -high.min()) or 1.0
        problem = np.eye(len(theta)), -theta / scale, self._normals, high / scale, low / scale
        # With its usual zero_tol it takes a thin slab for an equation, and many of those have no solution.
        point, _, status, details = daqp.solve(*problem, primal_tol=1e-14, zero_tol=1e-18)
        if status == _SOLVED:
            return point * scale, details["lam"] * scale / self._lengths
        if status == _INFEASIBLE and not self.low <= 0 <= self.high:
            raise EmptySetError(f"the set is empty: no theta keeps every theta.x in [{self.low:g}, {self.high:g}]")
        raise ArithmeticError(f"the projection's quadratic program was not solved (DAQP's status is {status})")


class OracleProjection:
    """For any bounded set of covariates, by cutting planes. ``farthest(v)`` is a covariate x that maximises v.x.

    The result is the exact projection for some of the covariates, and misses [low, high] at the others by at most
    ``tolerance`` times the largest finite end, or 1.
    """

    def __init__(
        self,
        farthest: Callable[[Array], Array],
        low: float,
        high: float,
        tolerance: float = 1e-9,
        most_cuts: int = 2000,
    ) -> None:
        self.farthest, self.most_cuts = farthest, most_cuts
        self.low, self.high = _interval(low, high)
        self._slack = tolerance * max([1, *(abs(end) for end in (self.low, self.high) if math.isfinite(end))])

    def __call__(self, theta: Array) -> Array:
        return _each(self._project, _points(theta))

    def _project(self, theta: Array) -> Array:
        cuts: list[Array] = []
        point = theta
        while len(cuts) <= self.most_cuts:
            direction = point if point.any() else np.ones_like(point)
            extremes = [self._ask(direction), self._ask(-direction)]
            violated = [x for x in extremes if not self.low - self._slack <= point @ x <= self.high + self._slack]
            if not violated:
                return point
            cuts += violated
            point, _ = FiniteProjection(np.array(cuts), self.low, self.high).solve(theta)
        raise ArithmeticError(
            f"the projection had not settled after {self.most_cuts} cuts; raise tolerance or most_cuts"
        )

    def _ask(self, direction: Array) -> Array:
        x = _points(self.farthest(direction.copy()), "the oracle's covariate").copy()
        if x.shape != direction.shape:
            raise InputError(f"the oracle gave a covariate of shape {x.shape} for a theta of shape {direction.shape}")
        return x


def _interval(low: float, high: float) -> tuple[float, float]:
    low, high = real_number(low, "low"), real_number(high, "high")
    if low > high or low == math.inf or high == -math.inf:
        raise EmptySetError(f"the set is empty: no theta.x lies in [{low:g}, {high:g}]")
    return low, high


def _points(values: Array, name: str = "theta") -> Array:
    points = as_array(values)
    if not points.ndim or not np.isfinite(points).all():
        raise InputError(f"{name} must be an array of finite numbers")
    return points


def _on_host(values: Array) -> Array:
    return values.get() if is_on_gpu(values) else values


def _each(project: Callable[[Array], Array], theta: Array) -> Array:
    """Project row by row on the host, and put the result where theta is."""
    return np.asarray(np.apply_along_axis(project, -1, _on_host(theta)), like=theta)
