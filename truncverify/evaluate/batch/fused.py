"""A search as one kernel: it draws points from their numbers, ranks them, and keeps the lowest. No point is stored."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from truncverify.evaluate.batch.arrays import Array
from truncverify.evaluate.batch.kernel import Kernel
from truncverify.evaluate.batch.program import (
    Value,
    as_value,
    bits,
    call,
    from_bits,
    repeat,
    select,
    shared_routine,
    trace,
)

Trial: TypeAlias = Callable[[list[Value]], tuple[Value, Sequence[Value]]]
"""From a point's uniform numbers to the mask of whether it counts, and its rank in each contest. Lower is better."""

UNIFORMS_PER_WORD = 3
GROUPS = 64
"""A run is cut into this many parts, and the best point of each is kept."""
_STREAMS = {"cpu": 1 << 10, "gpu": 1 << 18}
_WORK_PER_PASS = {"cpu": 1 << 33, "gpu": 1 << 39}
_GOLDEN_GAMMA = 0x9E3779B97F4A7C15
_MIXERS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
_BITS_OF_ONE = 0x3FF << 52


def _word_as_uniforms(state: Value) -> list[Value]:
    """SplitMix64's output for a state, cut into numbers in [0, 1) of 10, 44 and 10 bits."""
    word = bits("to_bits", state)
    for shift, factor in _MIXERS:
        word = bits("bit_mul", bits("bit_xor", word, bits("shr", word, shift)), factor)
    word = bits("bit_xor", word, bits("shr", word, 31))
    top_ten = (2**10 - 1) << 42
    fields = [("shl", 42, top_ten), ("shr", 12, 2**52 - 2**8), ("shl", 32, top_ten)]
    mantissas = (bits("bit_and", bits(move, word, places), mask) for move, places, mask in fields)
    return [from_bits(bits("bit_add", mantissa, _BITS_OF_ONE)) - 1 for mantissa in mantissas]


def _uniforms(index: Value, key: Value, count: int) -> list[Value]:
    """The uniform numbers of one point. Whole-number arithmetic makes them the same on every device."""
    words = -(-count // UNIFORMS_PER_WORD)
    counter = bits("bit_and", bits("to_bits", index + 2.0**52), 2**52 - 1)
    first = bits("bit_add", bits("bit_mul", counter, words * _GOLDEN_GAMMA), bits("to_bits", key))
    states = (from_bits(bits("bit_add", first, (word + 1) * _GOLDEN_GAMMA)) for word in range(words))
    return [uniform for state in states for uniform in call(shared_routine(_word_as_uniforms), state)][:count]


def key_of(seed: int) -> float:
    """A float whose bits start the generator."""
    return float(int.from_bytes(hashlib.sha256(hex(seed).encode()).digest()[:7]))


@cache
def _uniforms_kernel(count: int) -> Kernel:
    return Kernel(trace(lambda index, key: _uniforms(index, key, count), 2), backend="numpy")


def uniforms_of(seed: int, indices: Array, count: int) -> Array:
    """A column of uniform numbers for each numbered point. This is how a kept point is drawn again."""
    return np.array(_uniforms_kernel(count)(indices, key_of(seed)))


class Outcome(NamedTuple):
    drawn: int
    counted: int
    ranks: Array
    """One row for each contest and a column for each group. It is infinite where no point had a rank."""
    indices: Array
    """The numbers of the points that had those ranks."""


class FusedSearch:
    """Each lane of the processor, or thread of the GPU, follows one stream of consecutive points in its registers."""

    def __init__(self, trial: Trial, uniform_count: int, contests: int, device: str = "cpu") -> None:
        def step(*values: Value) -> list[Value]:
            index, counted, *best, key = values
            counts, ranks = trial(_uniforms(index, key, uniform_count))
            kept = [index + 1, counted + select(counts, 1, 0)]
            for rank, lowest, place in zip(ranks, best[::2], best[1::2], strict=True):
                better = counts & (rank < lowest)
                kept += [select(better, rank, lowest), select(better, index, place)]
            return kept

        def stream(first: Value, length: Value, key: Value) -> list[Value]:
            unranked = [as_value(math.inf), first] * contests
            return repeat(self.step, length, [first, 0, *unranked], [key])[1:]

        self.step = trace(step, 3 + 2 * contests)
        """Takes (index, counted, rank and index for each contest, key) past one point."""
        self.kernel = Kernel(trace(stream, 3), device=device)
        self.pass_size = max(_STREAMS["cpu"], _WORK_PER_PASS[self.kernel.device] // self.kernel.cost)
        """How many points to try at a time, so that progress is shown and a deadline is noticed."""

    def run(self, seed: int, start: int, count: int) -> Outcome:
        """Try the points from number ``start`` on: ``count`` of them, or the few more that fill every stream."""
        streams = min(_STREAMS[self.kernel.device], GROUPS * -(-count // GROUPS))
        length = -(-count // streams)
        firsts = start + length * np.arange(streams, dtype=float)
        counted, *best = self.kernel(firsts, float(length), key_of(seed), repeats=length)
        ranks, indices = (np.reshape(rows, (-1, GROUPS, streams // GROUPS)) for rows in (best[::2], best[1::2]))
        winners = ranks.argmin(axis=2, keepdims=True)
        ranks, indices = (np.take_along_axis(table, winners, 2)[..., 0] for table in (ranks, indices))
        return Outcome(streams * length, int(counted.sum()), ranks, indices)
