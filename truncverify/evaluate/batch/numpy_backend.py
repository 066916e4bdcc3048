"""Runs a float program on NumPy, one operation at a time. There is nothing to compile."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from truncverify.evaluate.batch.arrays import Array
from truncverify.evaluate.batch.program import Loop, Routine, Step

BLOCK = 8192
"""Points at a time: few enough for the temporaries to stay in the cache."""
_HIGH_HALF = np.uint64(2**64 - 2**27)


def _halves(x: Any) -> tuple[Any, Any]:
    high = ((x.view(np.uint64) + np.uint64(2**26)) & _HIGH_HALF).view(np.float64)
    return high, x - high


def _product_error(x: Any, y: Any) -> Any:
    """Dekker's product, as NumPy has no fused multiply-add."""
    (x_high, x_low), (y_high, y_low) = _halves(x), _halves(y)
    return ((x_high * y_high - x * y) + x_high * y_low + x_low * y_high) + x_low * y_low


def _select(mask: Any, then: Any, otherwise: Any) -> Any:
    if not mask.ndim:
        return then if mask else otherwise
    # Most masks test for a rare case, and counting is much faster than np.where.
    count = np.count_nonzero(mask)
    return then if count == mask.size else np.where(mask, then, otherwise) if count else otherwise


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "abs", "lt", "le", "eq")},
    **{op: getattr(np, op) for op in ("sqrt", "rint", "copysign")},
    "div": operator.truediv,
    "muladd": lambda x, y, z: x * y + z,
    "product_error": _product_error,
    "at_most": np.minimum,
    "at_least": np.maximum,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    "select": _select,
    "to_bits": lambda x: x.view(np.uint64),
    "from_bits": lambda x: x.view(np.float64),
    "bit_add": operator.add,
    "bit_mul": operator.mul,
    "bit_xor": operator.xor,
    "bit_and": operator.and_,
    "shl": operator.lshift,
    "shr": operator.rshift,
}
_TYPES = {"float": np.float64, "mask": np.bool_, "bits": np.uint64}


def _getter(places: tuple[int, ...]) -> Callable[[list[Any]], Any]:
    """Picks a sequence out of a list. Given one place, ``itemgetter`` would give the bare item."""
    return operator.itemgetter(*places) if len(places) > 1 else operator.itemgetter(slice(places[0], places[0] + 1))


class NumpyCode:
    """A routine on NumPy scalars and one-dimensional arrays. Without ``natives`` it runs every recipe itself."""

    def __init__(self, routine: Routine, natives: bool = True) -> None:
        self._routine, self._natives = routine, natives
        steps = routine.steps
        self._start: list[Any] = [_TYPES[s.kind](s.detail) if s.op == "constant" else None for s in steps]
        last_use = {arg: place for place, step in enumerate(steps) for arg in step.args}
        last_use |= dict.fromkeys(routine.results, len(steps))
        self._plan = [
            (place, self._operation(step), _getter(step.args), [arg for arg in step.args if last_use[arg] == place])
            for place, step in enumerate(steps)
            if step.op not in ("parameter", "constant")
        ]

    def run(self, count: int, operands: Sequence[Array]) -> None:
        """Fill the results, which follow the inputs in ``operands``. Each has ``count`` points, or an input one."""
        inputs, outputs = operands[: self._routine.arity], operands[self._routine.arity :]
        with np.errstate(all="ignore"):
            for start in range(0, count, BLOCK):
                block = slice(start, start + BLOCK)
                results = self._evaluate(*(x[0] if len(x) == 1 else x[block] for x in inputs))
                for output, result in zip(outputs, results, strict=True):
                    output[block] = result

    def _evaluate(self, *args: Any) -> list[Any]:
        values = self._start.copy()
        values[: len(args)] = args
        for place, operation, sources, spent in self._plan:
            values[place] = operation(*sources(values))
            for source in spent:
                values[source] = None
        return [values[result] for result in self._routine.results]

    def _operation(self, step: Step) -> Callable[..., Any]:
        match step.op:
            case "result":
                return operator.itemgetter(step.detail)
            case "library":
                function: Callable[..., Any] = getattr(np, step.detail)
                return function
            case "loop":
                return partial(_loop, step.detail, self._callee(step.detail.body))
            case "repeat":
                return partial(_repeat, self._callee(step.detail), len(step.detail.results))
            case "call":
                return partial(_call, self._callee(step.detail), len(step.detail.results))
        return _OPERATIONS[step.op]

    def _callee(self, routine: Routine) -> Callable[..., list[Any]]:
        if routine.native and self._natives:
            function = getattr(np, routine.native)
            return lambda *args: [function(*args)]
        return (_shared_code if routine.shared else NumpyCode)(routine, self._natives)._evaluate


_shared_code = cache(NumpyCode)


def _call(evaluate: Callable[..., list[Any]], result_count: int, mask: Any, *args: Any) -> list[Any]:
    count = np.count_nonzero(mask) if mask.ndim else bool(mask)
    if count == mask.size:
        return evaluate(*args)
    if not count:
        return [np.float64(0)] * result_count
    chosen = np.flatnonzero(mask)
    results = np.zeros((result_count, mask.size))
    for result, part in zip(results, evaluate(*(arg[chosen] if arg.ndim else arg for arg in args)), strict=True):
        result[chosen] = part
    return list(results)


def _repeat(evaluate: Callable[..., list[Any]], carried: int, count: Any, *args: Any) -> list[Any]:
    state = list(args[:carried])
    for _ in range(int(count.flat[0])):
        state = evaluate(*state, *args[carried:])
    return state


def _loop(loop: Loop, evaluate: Callable[..., list[Any]], *args: Any) -> list[Any]:
    state, fixed = list(args[: len(loop.body.results)]), args[len(loop.body.results) :]
    for row in np.array(loop.table):
        state = evaluate(*row, *state, *fixed)
    return state
