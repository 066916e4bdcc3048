"""The fused search keeps what a search over stored points would, on every device."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from truncverify.evaluate.batch.fused import GROUPS, FusedSearch, key_of, uniforms_of


def trial(uniforms):
    return uniforms[0] < 0.75, [uniforms[1], abs(uniforms[4] - 0.5)]


def split_mix(state):
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
    return state ^ state >> 31


def assert_same_as_stored(outcome, seed, start):
    uniforms = uniforms_of(seed, start + np.arange(outcome.drawn, dtype=float), 5)
    counts, ranks = trial(uniforms)
    ranks = np.where(counts, ranks, np.inf).reshape(2, GROUPS, -1)
    assert outcome.counted == counts.sum()
    assert_array_equal(outcome.ranks, ranks.min(axis=2))
    assert_array_equal(outcome.indices, start + ranks.argmin(axis=2) + ranks.shape[2] * np.arange(GROUPS))


@pytest.mark.parametrize("index", [0, 1, 2**32 + 5, 4 * 10**11])
def test_the_generator_is_splitmix64(index):
    start = int(np.float64(key_of(7)).view(np.uint64))
    words = [split_mix((start + (2 * index + k) * 0x9E3779B97F4A7C15) % 2**64) for k in (1, 2)]
    wanted = [part for word in words for part in (word % 1024 / 1024, (word >> 20) / 2**44, (word >> 10) % 1024 / 1024)]
    assert uniforms_of(7, np.array([float(index)]), 6)[:, 0].tolist() == wanted


def test_uniforms_are_even_and_unrelated_across_places_and_seeds():
    rows = np.vstack([uniforms_of(seed, np.arange(50_000.0), 6) for seed in (0, 1, 10**40)])
    assert abs(rows.mean(axis=1) - 0.5).max() < 0.007
    assert abs(np.corrcoef(np.vstack([rows[:, 1:], rows[:, :-1]])) - np.eye(36)).max() < 0.025


@pytest.mark.parametrize(("count", "compiled"), [(1, False), (5000, False), (700, True), (700_001, True)])
def test_it_keeps_the_best_of_each_group(count, compiled):
    search = FusedSearch(trial, 5, 2)
    search.kernel.expect(10**9 * compiled)
    outcome = search.run(3, 10**11, count)
    assert search.kernel.backend == ("llvm" if compiled else "numpy")
    assert count <= outcome.drawn < count + 1024
    assert_same_as_stored(outcome, 3, 10**11)


@pytest.mark.usefixtures("cupy")
def test_a_seed_gives_the_same_points_on_the_gpu():
    assert_same_as_stored(FusedSearch(trial, 5, 2, "gpu").run(3, 12345, 600_000), 3, 12345)


def test_threads_and_wide_vectors_change_nothing_and_memory_is_constant():
    search = FusedSearch(trial, 5, 2)
    search.kernel.threads = 1
    alone = search.run(0, 0, 5_000_000)
    search.kernel.threads = 3
    search.run(0, 0, 5_000_000)
    tracemalloc.start()
    together = search.run(0, 0, 5_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500_000
    for one, other in zip(alone, together, strict=True):
        assert_array_equal(one, other)
