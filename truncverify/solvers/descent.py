"""Projected SGD and SNGD. Each row of theta is one repetition, and all of them step together."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeAlias

import numpy as np

from truncverify.errors import InputError
from truncverify.solvers.data import Batch
from truncverify.solvers.models import Array, Model

Projection: TypeAlias = Callable[[Array], Array]
StepSize: TypeAlias = "float | Callable[[int], float]"


class DivergenceError(ArithmeticError):
    """An iteration left the floats, or did not settle."""


def _unconstrained(theta: Array) -> Array:
    return theta


def sgd(
    model: Model,
    batches: Iterable[Batch],
    start: Array,
    steps: int,
    step_size: StepSize,
    project: Projection = _unconstrained,
) -> Iterator[Array]:
    """The iterates after steps t = 1, 2, ...: theta <- project(theta - step_size(t) * minibatch gradient)."""
    theta = project(start)
    for t, (X, y) in enumerate(islice(batches, steps), 1):
        size = step_size(t) if callable(step_size) else step_size
        theta = project(theta - size * model.gradient(theta, X, y))
        if not np.isfinite(theta).all():
            raise DivergenceError(f"SGD diverged at step {t}")
        yield theta


def averaged(iterates: Iterable[Array]) -> Iterator[Array]:
    """The mean of the iterates so far."""
    total = 0
    for count, theta in enumerate(iterates, 1):
        total = total + theta
        yield total / count


def at_steps(iterates: Iterable[Array], steps: Iterable[int]) -> Array:
    """The iterates after these numbers of steps, stacked along a new first axis."""
    wanted = [int(step) for step in steps]
    kept = dict.fromkeys(wanted)
    for t, theta in enumerate(islice(iterates, max(wanted)), 1):
        if t in kept:
            kept[t] = theta
    if missing := [t for t, theta in kept.items() if theta is None]:
        raise InputError(f"the run has no step {missing[0]}")
    return np.stack([kept[t] for t in wanted])
