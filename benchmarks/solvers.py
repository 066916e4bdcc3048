"""Times SGD beside scikit-learn and the fits beside statsmodels, on one thread, in CPU time.

It exits 1 if results disagree or a target is missed.
"""

import math
import platform
import time
import tracemalloc
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from os import environ

environ["OMP_NUM_THREADS"] = environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from batch.measuring import check_agreement, missed, row, target
from llvmlite.binding import get_host_cpu_name
from sklearn.linear_model import SGDRegressor
from statsmodels.discrete.discrete_model import Logit, Probit

from truncverify.solvers import at_steps, linear_regression, logistic_regression, probit_regression, sgd
from truncverify.solvers.data import linear_data, normal, resampled_batches
from truncverify.solvers.fitting import fit

DIMENSIONS, STEP_SIZE, TOTAL_STEPS = 10, 0.005, 8_000_000
TRUTH = np.linspace(-0.5, 0.5, DIMENSIONS)


def least_cpu_seconds(works: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """They take turns, so that a busy moment favours none."""
    best = dict.fromkeys(works, math.inf)
    for _ in range(rounds):
        for name, work in works.items():
            start = time.process_time()
            work()
            best[name] = min(best[name], time.process_time() - start)
    return best


def steps_per_second(rng: np.random.Generator, rows: int) -> list[float]:
    X, y = linear_data(rng, TRUTH, rows, normal(), normal(0.1))

    def theirs(shuffle: bool) -> np.ndarray:
        settings = {"penalty": None, "fit_intercept": False, "tol": None, "learning_rate": "constant"}
        return SGDRegressor(max_iter=TOTAL_STEPS // rows, eta0=STEP_SIZE, shuffle=shuffle, **settings).fit(X, y).coef_

    def ours(truncation: str | None, repetitions: int) -> np.ndarray:
        steps, start = TOTAL_STEPS // repetitions, np.zeros((repetitions, DIMENSIONS))
        batches = resampled_batches(rng, X, y, repetitions)
        return at_steps(sgd(linear_regression(truncation), batches, start, steps, STEP_SIZE), [steps])[0].mean(axis=0)

    peers = {"shuffled": partial(theirs, True), "in order": partial(theirs, False)}
    own = {"square": partial(ours, None, 1000), "log": partial(ours, "log", 1000), "many": partial(ours, "log", 4000)}
    for name, work in own.items():
        check_agreement(name, work(), theirs(True), 0.03)
    seconds = least_cpu_seconds(peers | own, 5)
    row(f"{rows:,} rows", *(TOTAL_STEPS / 1e6 / each for each in seconds.values()))
    return [seconds[peer] / max(seconds[name] for name in own) for peer in peers]


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def large_fit(rng: np.random.Generator, name: str, regression: Callable, peer: type) -> None:
    model = regression(-1, 2)
    X, y = model.truncated_data(rng, TRUTH, 10**6, normal())
    # Each is timed on data that its own model made, so that neither has a harder problem.
    plain_X, plain_y = regression().truncated_data(rng, TRUTH, 10**6, normal())

    def theirs() -> np.ndarray:
        result = peer(plain_y, plain_X).fit(disp=False)
        return np.array([result.params, result.bse])

    plain = fit(regression(), plain_X, plain_y)
    check_agreement(name, [plain.theta, plain.standard_errors], theirs(), 1e-8)
    check_agreement(name, fit(model, X, y).theta, TRUTH, 0.03)
    seconds = least_cpu_seconds({"theirs": theirs, "ours": partial(fit, model, X, y)}, 3)
    shares = [peak_bytes(partial(fit, model, X[:n], y[:n])) / X[:n].nbytes for n in (250_000, 10**6)]
    row(name, *seconds.values(), *shares)
    target(f"{name} fit, times as fast", seconds["theirs"] / seconds["ours"], least=2)
    target(f"{name} fit, growth of memory per row", shares[1] / shares[0], most=1.05)


def main() -> int:
    rng = np.random.default_rng(0)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "statsmodels"))
    print(f"One core of {get_host_cpu_name()}, Python {platform.python_version()}, {libraries}")
    print(
        f"\nMillions of SGD steps a second in {DIMENSIONS} dimensions: scikit-learn, then ours by loss and repetitions"
    )
    row("", "shuffled", "in order", "square 1k", "log 1k", "log 4k")
    ratios = {rows: steps_per_second(rng, rows) for rows in (1000, 10_000, 100_000)}
    for rows, (shuffled, in_order) in ratios.items():
        target(f"{rows:,} rows, our slowest over scikit-learn's default", shuffled, least=2)
        print(f"        and over its unshuffled passes, which draw no random rows: {in_order:.3g}")
    print("\nA fit of 1e6 rows with standard errors: seconds, then our peak memory over the size of X")
    row("", "theirs", "ours", "250k rows", "1e6 rows")
    large_fit(rng, "probit", probit_regression, Probit)
    large_fit(rng, "logistic", logistic_regression, Logit)
    print(f"\nTargets missed: {len(missed)}")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
