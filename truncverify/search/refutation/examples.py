"""Admissible points as a Hypothesis strategy, and a run of Hypothesis on a claim."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, strategies
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import Unsatisfiable

from truncverify.search.refutation.drawing import SHARED_UNIFORMS, UNIFORMS_PER_VARIABLE
from truncverify.search.refutation.judge import Found
from truncverify.search.refutation.settling import Settled, Settler
from truncverify.search.refutation.short_numbers import rounded
from truncverify.search.refutation.sweep import Floats, Sampler, as_wishes
from truncverify.search.refutation.work import OutOfTime, OutOfWork

_BYTES_PER_UNIFORM = 3
_ALTERNATIVES = 31
_DIGITS = (1, 2, 3, 6, 12, 17, 17, 17)


def candidates(sampler: Sampler) -> strategies.SearchStrategy[Iterator[Settled]]:
    """For each example, exact points of the region's ranges, of which the first is nearly always admissible.

    The others stand in where an assumption could not be solved, so that no example has to be thrown away.
    """
    region = sampler.region
    settler = Settler(region)

    def proposals(first: Floats, data: bytes) -> Iterator[Floats]:
        own, admissible = sampler.at(first[:, None])
        yield from own.T[admissible]
        others, admissible = sampler.at(np.random.default_rng(list(data)).random((len(first), _ALTERNATIVES)))
        yield from others.T[admissible]
        # Floats may admit nothing where exact numbers do, so the first point is the last resort.
        yield own[:, 0]

    def build(data: bytes) -> Iterator[Settled]:
        parts = np.frombuffer(data[1:], np.uint8).reshape(-1, _BYTES_PER_UNIFORM)
        first = parts @ 256.0 ** -np.arange(1, _BYTES_PER_UNIFORM + 1)
        shares = first[SHARED_UNIFORMS::UNIFORMS_PER_VARIABLE]
        positions = {name: Fraction(round(100 * share), 100) for name, share in zip(region.names, shares, strict=True)}
        for point in proposals(first, data):
            wishes = as_wishes(region, point)
            for digits in dict.fromkeys([_DIGITS[data[0] * len(_DIGITS) // 256], 17]):
                settled = settler.settle({name: rounded(value, digits) for name, value in wishes.items()}, digits)
                if settled and (settled := settler.spread(settled, positions, digits)):
                    yield settled

    # Hypothesis mixes the constants of whatever modules are loaded into the integers that it draws. With bytes, a seed
    # gives the same examples in every process.
    size = 1 + _BYTES_PER_UNIFORM * sampler.uniform_count
    return strategies.binary(min_size=size, max_size=size).map(build)


@contextmanager
def _without_files() -> Iterator[None]:
    """Hypothesis keeps caches under its home folder even without a database, unless it cannot write there."""
    home = storage_directory(intent_to_write=False).home_directory
    set_hypothesis_home_dir(os.devnull)
    try:
        yield
    finally:
        set_hypothesis_home_dir(home)


def run_examples(sampler: Sampler, slack: Callable[[Settled], float | None], count: int, seed: int) -> int:
    """Let Hypothesis steer towards the least slack, and return how many admissible examples it tried.

    ``slack`` is None at a point that is not admissible. If it raises Found, so does this, for the shrunk example.
    """
    tried = 0
    findings: list[Found] = []
    stops: list[Exception] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.target, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        report_multiple_bugs=False,
    )
    @hypothesis.given(candidates(sampler))
    def claim_holds(points: Iterator[Settled]) -> None:
        nonlocal tried
        try:
            measured = None if stops else next((s for point in points if (s := slack(point)) is not None), None)
        except (OutOfWork, OutOfTime) as stop:
            stops.append(stop)
            return
        except Found as found:
            findings.append(found)
            raise
        if measured is not None:
            tried += 1
            hypothesis.target(-measured, label="smallest margin")

    # Running out of work while shrinking looks to Hypothesis like a flaky test.
    with _without_files(), suppress(Found, Unsatisfiable, hypothesis.errors.Flaky):
        claim_holds()
    if findings:
        raise findings[-1]
    return tried
