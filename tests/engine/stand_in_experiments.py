"""Experiments that end in each possible way."""

import time

import numpy as np

from truncverify.solvers.findings import Check, Table
from truncverify.solvers.rates import Exponent, check_rate
from truncverify.solvers.repetitions import repeated

SIZES = np.array([10.0, 100, 1000])


def _check(rng, slope, control, repetitions=40):
    def rate(power):
        measured = SIZES[:, None] ** power * rng.uniform(1, 2, (3, repetitions))
        return check_rate(SIZES, measured, Exponent(-1), x="n", y="a <b>gap</b>")

    return Check("Falls", rate(slope), {"<i>wrong</i>": rate(control)})


def good(rng, full):
    yield f"full {full}"
    yield f"started {time.time()}"
    yield _check(rng, -1, 0)
    yield Table("Figures", ["a", "b", "c"], [[np.int64(1024), np.float32(0.12345), np.nan]])


def wrong(rng, full):
    yield _check(rng, -0.5, 0)


def blind(rng, full):
    yield _check(rng, -1, -1)


def thin(rng, full):
    yield _check(rng, -1, 0, repetitions=5)


def empty(rng, full):
    yield "no check"


def broken(rng, full):
    yield _check(rng, np.nan, 0)


def nap(rng, full):
    time.sleep(0.8)
    yield _check(rng, -1, 0)


def in_rounds(rng, full):
    def measure(rng, size):
        return sum(repeated(rng, lambda rng, _: rng.uniform(1, 2, 40), range(2))) / size

    first = repeated(rng, measure, SIZES)
    shift = rng.random()
    second = repeated(rng, lambda rng, row: row.mean() + shift + rng.random(), first)
    yield f"{second} {repeated(rng, measure, [])}"
    yield Table("Rows", ["first"], [[row[0]] for row in first])
    yield _check(rng, -1, 0)


def one_run_hangs(rng, full):
    repeated(rng, lambda _, seconds: time.sleep(seconds), [0, 600])
    yield _check(rng, -1, 0)


def hoard(rng, full):
    kept = b"x" * 400_000_000
    time.sleep(len(kept))
    yield _check(rng, -1, 0)
