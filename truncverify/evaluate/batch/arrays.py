"""Checks a batch's arrays, and cuts them into one-dimensional pieces for the threads."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from truncverify.errors import InputError

Array: TypeAlias = "np.ndarray[Any, np.dtype[np.float64]]"
Runner: TypeAlias = Callable[[int, Sequence[Array]], None]

_BUFFERED_POINTS = 1 << 15


def check_real(dtype: np.dtype[Any]) -> None:
    if dtype.kind == "c":
        raise InputError("complex numbers are not supported; every variable is real")
    if dtype.kind in "US":
        raise InputError("text is read as an exact number only when digits= is given")
    if dtype.kind not in "biuf":
        raise InputError(f"expected real numbers, not values of type {dtype}")


def as_floats(value: object) -> Array:
    """A float64 array, which is the value itself if it is one. Masked entries become NaN."""
    if type(value) is np.ndarray and value.dtype == np.float64:
        return value
    try:
        array = np.asarray(value)
        if array.dtype == object and all(isinstance(item, Real | Decimal) for item in array.flat):
            array = array.astype(np.float64)
    except (ValueError, OverflowError) as error:
        raise InputError(f"cannot make an array of floats: {error}") from None
    check_real(array.dtype)
    floats: Array = array.astype(np.float64, copy=False)
    return np.where(value.mask, np.nan, floats) if hasattr(value, "filled") and hasattr(value, "mask") else floats


def common_shape(arrays: Sequence[Any]) -> tuple[int, ...]:
    shapes = {array.shape for array in arrays} - {()}
    try:
        return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        listed = ", ".join(str(array.shape) for array in arrays)
        raise InputError(f"the shapes {listed} cannot be broadcast together") from None


def output_shape(inputs: Sequence[Any], out: Sequence[Any], count: int, kind: type[Any]) -> tuple[int, ...]:
    """The shape of a batch whose results go into the caller's arrays, which are checked."""
    if len(out) != count or not all(isinstance(array, kind) and array.dtype == np.float64 for array in out):
        raise InputError(f"out must be a {kind.__module__}.{kind.__name__} of float64 for each result")
    shape = common_shape([*inputs, *out])
    if any(array.shape != shape for array in out):
        raise InputError(f"out must have the shape of the results, {shape}")
    return shape


def run_in_pieces(run: Runner, inputs: Sequence[Array], outputs: Sequence[Array], piece: int, threads: int) -> None:
    """Call ``run`` on at most ``piece`` points at a time. An input of one point is passed as it is, not broadcast."""
    shape = outputs[0].shape
    count = math.prod(shape)
    if not count:
        return
    operands = [*inputs, *outputs]
    if all(x.size == 1 or (x.shape == shape and (x.ndim == 1 or x.flags.c_contiguous)) for x in operands):
        flat = [x if x.ndim == 1 else x.reshape(-1) for x in operands]
        if count <= piece:
            run(count, flat)
            return

        def run_range(start: int, stop: int) -> None:
            run(stop - start, [x if len(x) == 1 else x[start:stop] for x in flat])
    else:

        def run_range(start: int, stop: int) -> None:
            flags: Any = [["readonly"]] * len(inputs) + [["writeonly"]] * len(outputs)
            options: Any = ["external_loop", "buffered", "ranged", "grow_inner", "delay_bufalloc"]
            with np.nditer(operands, options, flags, buffersize=_BUFFERED_POINTS) as iterator:
                iterator.iterrange = (start, stop)  # type: ignore[misc]
                for chunks in iterator:
                    run(len(chunks[-1]), chunks)

    waiting = deque(range(0, count, piece))

    def work() -> None:
        try:
            while True:
                try:
                    start = waiting.popleft()
                except IndexError:
                    return
                run_range(start, min(start + piece, count))
        finally:
            # After an error or Ctrl-C, the other threads stop at their next piece.
            waiting.clear()

    if (helpers := min(threads, len(waiting)) - 1) == 0:
        return work()
    from concurrent.futures import ThreadPoolExecutor

    # The threads last for one call, so none is missing after a fork.
    with ThreadPoolExecutor(helpers) as pool:
        futures = [pool.submit(work) for _ in range(helpers)]
        work()
    for future in futures:
        future.result()
