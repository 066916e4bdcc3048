"""A user's data, checked, and put in coordinates where the scale of the columns no longer matters."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from truncverify.errors import InputError
from truncverify.evaluate.batch.arrays import as_floats
from truncverify.solvers.models import Array

_WELL_CONDITIONED = 1e-8
"""The least eigenvalue of the columns' correlations at which they can be factored directly."""
_COLLINEAR = 1e-12
_ON_THE_BOUNDARY = 1e-9
_ROWS_PER_ROUND = 200


@dataclass(frozen=True)
class Design:
    """Z = (X @ basis).T has orthogonal rows of mean square 1, so theta = basis @ w has the margins w @ Z."""

    Z: Array
    y: Array
    basis: Array
    sizes: Array
    """Of X's columns."""
    names: list[str]


def read_design(X: object, y: object) -> Design:
    covariates, labels = _numbers(X, "X"), _numbers(y, "y")
    covariates = covariates[:, None] if covariates.ndim == 1 else covariates
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
    if covariates.ndim != 2 or labels.shape != covariates.shape[:1]:
        shapes = f"{covariates.shape} and {labels.shape}"
        raise InputError(f"the shapes do not match: X must be (n, d) and y (n,), not {shapes}")
    if not covariates.size:
        raise InputError(f"X is empty: its shape is {covariates.shape}")
    _check_labels(labels)
    names = [repr(name) for name in getattr(X, "columns", range(covariates.shape[1]))]
    basis, sizes = _orthogonal_basis(covariates, names)
    return Design(basis.T @ covariates.T, labels, basis, sizes, names)


def _numbers(values: object, name: str) -> Array:
    try:
        return as_floats(values)
    except InputError as error:
        ragged = isinstance(values, list | tuple) and "inhomogeneous" in error.cause
        cause = "the shapes of its rows do not match" if ragged else "it has missing values or others that are not real"
        raise InputError(f"{name} is not an array of finite numbers: {cause}") from None


def _check_finite(values: Array, name: str) -> None:
    if len(bad := np.argwhere(~np.isfinite(values))):
        where = ", ".join(map(str, bad[0]))
        raise InputError(
            f"{name} has non-finite values: {name}[{where}] is {values[tuple(bad[0])]}, of {len(bad)} such"
        )


def _check_labels(y: Array) -> None:
    if len(bad := np.flatnonzero((y != 0) & (y != 1))):
        _check_finite(y, "y")
        raise InputError(f"labels must be 0 or 1, but y[{bad[0]}] is {y[bad[0]]:g}")
    if y.min() == y.max():
        raise InputError(f"y has a single class: every label is {y[0]:g}, and a fit needs both")


def _orthogonal_basis(X: Array, names: list[str]) -> tuple[Array, Array]:
    count, dimensions = X.shape
    if count < dimensions:
        _check_finite(X, "X")
        raise InputError(f"the columns of X are collinear, since it has {dimensions} of them and only {count} rows")
    with np.errstate(all="ignore"):
        products = X.T @ X / count
    sizes = np.sqrt(products.diagonal())
    if ((sizes > 1e-100) & (sizes < 1e100)).all():
        values, vectors = np.linalg.eigh(products / np.outer(sizes, sizes))
        if values[0] > _WELL_CONDITIONED:
            return vectors / np.sqrt(values) / sizes[:, None], sizes
    # The products above square the condition number. Orthogonal factors are slower, and do not.
    _check_finite(X, "X")
    sizes = abs(X).max(axis=0)
    if not sizes.all():
        raise InputError(f"the columns of X are collinear: column {names[sizes.argmin()]} is all zero")
    _, values, vectors = np.linalg.svd(np.linalg.qr(X / sizes, mode="r") / np.sqrt(count))
    if values[-1] < _COLLINEAR * values[0]:
        raise InputError(f"the columns of X are collinear: a combination of {_involved(vectors[-1], names)} is zero")
    return vectors.T / values / sizes[:, None], sizes


def _involved(weights: Array, names: list[str]) -> str:
    chosen = [names[k] for k in np.flatnonzero(abs(weights) > 1e-6 * abs(weights).max())]
    return f"column{'s' * (len(chosen) > 1)} {', '.join(chosen)}"


def check_overlap(design: Design) -> None:
    """Refuse data for which some direction raises the likelihood for ever."""
    rows = design.Z.T * (2 * design.y - 1)[:, None]
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    rows /= np.where(norms > 0, norms, 1)
    direction = _separating_direction(rows, strictly=False)
    if direction is None:
        return
    if _separating_direction(rows, strictly=True) is not None:
        kind, how = "separable", "predicts every label"
    else:
        kind, how = "quasi-separable", "predicts every label, except in the rows where it is zero"
    columns = _involved(design.basis @ direction * design.sizes, design.names)
    where = "a direction" if kind == "separable" else f"a combination of {columns}"
    raise InputError(f"the data are {kind}: {where} {how}, so the likelihood has no maximum")


def _separating_direction(rows: Array, *, strictly: bool) -> Array | None:
    """A w with rows @ w >= 0, above 0 everywhere or somewhere. The linear program gets only the rows it needs."""
    from scipy.optimize import linprog

    # The last unknown is the least margin.
    gain = np.append(rows.mean(axis=0) * (not strictly), strictly)
    bounds = [(-1, 1)] * rows.shape[1] + [(0, int(strictly))]
    needed = np.zeros(len(rows), dtype=bool)
    needed[:_ROWS_PER_ROUND] = True
    while True:
        constraints = np.column_stack([-rows[needed], np.ones(needed.sum())])
        options = {"primal_feasibility_tolerance": _ON_THE_BOUNDARY / 10}
        solution = linprog(-gain, constraints, np.zeros(len(constraints)), bounds=bounds, options=options)
        if not solution.success:
            return None
        direction, least = solution.x[:-1], solution.x[-1]
        margins = rows @ direction
        wrong = np.flatnonzero((margins < least - _ON_THE_BOUNDARY) & ~needed)
        if not len(wrong):
            return direction if (least if strictly else margins.max()) > 100 * _ON_THE_BOUNDARY else None
        needed[wrong[np.argsort(margins[wrong])[:_ROWS_PER_ROUND]]] = True
