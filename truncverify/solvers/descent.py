"""Projected SGD and SNGD. Each row of theta is one repetition, and all of them step together."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from truncverify.errors import InputError
from truncverify.solvers.data import Batch, next_batch
from truncverify.solvers.models import Array, Model, as_array, lengths
from truncverify.solvers.stepping import gradient_step

Projection: TypeAlias = Callable[[Array], Array]
StepSize: TypeAlias = "float | Array | Callable[[int], float]"
"""A number, an array that broadcasts against theta, or a function of the step's number."""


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
    step, size = gradient_step(model, batches), _schedule(step_size)
    theta = project(_checked(start))
    for t in range(1, steps + 1):
        moved = step(theta, size(t))
        if moved is None:
            raise _diverged("SGD", t)
        theta = project(moved)
        yield theta


def sngd(
    model: Model,
    batches: Iterable[Batch],
    start: Array,
    steps: int,
    step_size: StepSize,
    project: Projection = _unconstrained,
    *,
    best: bool = False,
) -> Iterator[Array]:
    """Normalised SGD: theta <- project(theta - step_size(t) * gradient/|gradient|). A zero gradient stays put.

    With ``best`` it yields what Hazan, Levy and Shalev-Shwartz output: the iterate of lowest minibatch loss so far.
    """
    stream, size = iter(batches), _schedule(step_size)
    theta = project(_checked(start))
    chosen, lowest = theta, math.inf
    for t in range(1, steps + 1):
        X, y = next_batch(stream)
        if best:
            loss = model.loss(theta, X, y)
            chosen, lowest = np.where((loss < lowest)[..., None], theta, chosen), np.minimum(loss, lowest)
        gradient = model.gradient(theta, X, y)
        if not np.isfinite(gradient).all():
            raise _diverged("SNGD", t)
        length = lengths(gradient)[..., None]
        theta = project(theta - size(t) * (gradient / np.where(length > 0, length, 1)))
        yield chosen if best else theta


def averaged(iterates: Iterable[Array]) -> Iterator[Array]:
    """The mean of the iterates so far."""
    total = 0
    for count, theta in enumerate(iterates, 1):
        total = total + theta
        yield total / count


def at_steps(iterates: Iterable[Array], steps: Iterable[int]) -> Array:
    """The iterates after these numbers of steps, stacked along a new first axis."""
    wanted = [int(step) for step in steps]
    kept: dict[int, Array] = dict.fromkeys(wanted)
    for t, theta in enumerate(islice(iterates, max(wanted)), 1):
        if t in kept:
            kept[t] = theta
    if missing := [t for t, theta in kept.items() if theta is None]:
        raise InputError(f"the run has no step {missing[0]}")
    return np.stack([kept[t] for t in wanted])


def _schedule(step_size: StepSize) -> Any:
    if callable(step_size):
        return step_size
    if not (np.isfinite(size := as_array(step_size)) & (size > 0)).all():
        raise InputError(f"the step size must be positive and finite, not {step_size}")
    return lambda _: step_size


def _checked(start: Array) -> Array:
    if not np.isfinite(start := as_array(start)).all():
        raise InputError("the starting point is not finite")
    return start


def _diverged(method: str, t: int) -> DivergenceError:
    return DivergenceError(f"{method} diverged at step {t}: the step size is too large, or the gradient is undefined")
