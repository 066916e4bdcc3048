"""The parts of the benchmark that run on the CPU. Every ratio is the peer's time over ours, unless it says not."""

import subprocess
import sys
import tracemalloc
from contextlib import suppress
from functools import partial
from statistics import median

import jax
import mpmath
import numpy as np
import peers
import scipy.special
import scipy.stats
from cases import CLAIMS, EXPRESSIONS, Case
from measuring import check_agreement, geometric_mean, once, row, side_by_side, target
from searches import plain_in_jax, plain_search, same_in_jax, sweep_of

from truncverify.quantities import truncnorm_var

_PEERS = {"JAX": peers.on_jax, "numexpr": peers.on_numexpr, "numba": peers.on_numba}
_CHECKED = slice(None, None, 97)


def _contenders(case: Case, count: int, makers: dict) -> dict:
    """Calls that have each run once, and agree."""
    function, inputs = case.function(), case.inputs(count)
    function.kernel.expect(10**9)
    calls, ours = {"ours": partial(function, *inputs)}, function(*inputs)[_CHECKED].copy()
    for name, make in makers.items():
        with suppress(peers.Lacking):
            own = jax.device_put(inputs) if name == "JAX" else inputs
            calls[name] = partial(make(function.expr, case.parameters), *own)
            check_agreement(f"{case.name}, {name}", ours, calls[name]().__array__()[_CHECKED])
    return calls


def arrays(cases: list[Case]) -> None:
    """Array to array on 1e7 points: milliseconds, and ratios."""
    row("", "ours", *_PEERS, "JAX/ours", "best/ours")
    over_jax, over_best = {}, {}
    for case in cases:
        calls = _contenders(case, 10**7, _PEERS)
        seconds = side_by_side(calls, 1)
        # A peer that is far behind the others is not worth more rounds.
        near = {name: call for name, call in calls.items() if name == "JAX" or seconds[name] < 2 * seconds["ours"]}
        seconds |= {name: min(seconds[name], again) for name, again in side_by_side(near, 3).items()}
        ours = seconds.pop("ours")
        over_jax[case.name], over_best[case.name] = seconds["JAX"] / ours, min(seconds.values()) / ours
        times = (1e3 * seconds[name] if name in seconds else None for name in _PEERS)
        row(case.name, 1e3 * ours, *times, over_jax[case.name], over_best[case.name])
    for words, is_expression in (("expressions", True), ("quantities", False)):
        if ratios := [ratio for name, ratio in over_jax.items() if (name in EXPRESSIONS) == is_expression]:
            print(f"{words} against JAX, geometric mean: {geometric_mean(ratios):.3g}")
    target("all against JAX, geometric mean", geometric_mean(list(over_jax.values())), least=2)
    slowest = min(over_best, key=over_best.get)
    target(f"the worst against the best peer ({slowest})", over_best[slowest], least=1)


def sizes(cases: list[Case]) -> None:
    """Other sizes: our nanoseconds a point, and ratios."""
    makers = {"NumPy": peers.on_arrays, **_PEERS}
    row("", "ours", *makers)
    for case in cases[:3]:
        for power in (4, 5, 6, 8):
            calls = _contenders(case, 10**power, makers)
            seconds = side_by_side(calls, *((1, 1) if power == 8 else (5, 10 ** (6 - power))))
            ratios = (seconds[name] / seconds["ours"] if name in seconds else None for name in makers)
            row(f"{case.name}, 1e{power}", seconds["ours"] * 10 ** (9 - power), *ratios)
            del calls


def search(_: list[Case]) -> None:
    """The fused search, plain and in full: millions of points a second, and ratios."""
    row("", "plain", "JAX", "JAX/ours", "full", "JAX", "JAX/ours")
    count, plain_ratios, full_ratios = 1 << 23, {}, {}
    for name, claim in CLAIMS.items():
        sweep = sweep_of(claim)
        calls = {"full": partial(sweep.search.run, 0, 0, count), "plain": partial(plain_search(sweep).run, 0, 0, count)}
        calls["plain JAX"] = plain_in_jax(sweep, count, 1 << 18)
        # The points differ, so the least margins are only close.
        check_agreement(name, calls["plain"]().ranks.min(), calls["plain JAX"](), 1e-4)
        for carried in (True, False):
            same = calls[f"JAX {carried}"] = same_in_jax(sweep.search, count, 1 << 18, carried=carried)
            # XLA flushes subnormal numbers to zero, which moves a few points across an open end.
            check_agreement(name, calls["full"]().counted, same()[0], 1e-3)
        rates = {key: count / 1e6 / time for key, time in side_by_side(calls, 4).items()}
        plain, full = (rates["plain"], rates["plain JAX"]), (rates["full"], max(rates["JAX True"], rates["JAX False"]))
        plain_ratios[name], full_ratios[name] = plain[0] / plain[1], full[0] / full[1]
        row(name, *plain, plain_ratios[name], *full, full_ratios[name])
    _worst("the plain search against JAX", plain_ratios, min, least=4)
    _worst("the full search against JAX", full_ratios, min, least=4)
    peaks = []
    for count in (10**6, 10**8):
        tracemalloc.start()
        sweep.search.run(0, 0, count)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    target(f"memory of 1e8 points over that of 1e6 ({peaks[0] / 1e3:.0f} kB)", peaks[1] / peaks[0], most=2)


def variance(_: list[Case]) -> None:
    """truncnorm_var on ordinary inputs: nanoseconds a point."""
    mu, a, b = inputs = Case("", "", ("mu", "a", "b")).inputs(10**6)

    def textbook():
        low, high = a - mu, b - mu
        mass = scipy.special.ndtr(high) - scipy.special.ndtr(low)
        at_low, at_high = (np.exp(-0.5 * end * end) * 0.3989422804014327 for end in (low, high))
        return 1 + (low * at_low - high * at_high) / mass - ((at_low - at_high) / mass) ** 2

    few = 2000
    calls = {"ours": partial(truncnorm_var, *inputs), "ndtr": textbook}
    calls["SciPy"] = partial(scipy.stats.truncnorm.var, (a - mu)[:few], (b - mu)[:few])
    for name, call in calls.items():
        check_agreement(name, calls["ours"]()[:few], call()[:few])
    seconds = side_by_side(calls, 5)
    each = {name: time / (few if name == "SciPy" else len(mu)) for name, time in seconds.items()}
    row("", *each)
    row("truncnorm_var", *(1e9 * time for time in each.values()))
    target("against the ndtr formula", each["ndtr"] / each["ours"], least=2)
    target("against scipy.stats.truncnorm", each["SciPy"] / each["ours"], least=1000)


def small(cases: list[Case]) -> None:
    """Small inputs: microseconds for a warm call, and ratios. The last is our time over mpmath's."""
    row("", "scalar", "1,000", "NumPy", "NumPy/ours", "digits=50", "mpmath", "ours/mp")
    scalars, over_numpy, of_mpmath = {}, {}, {}
    for case in cases:
        function, inputs = case.function(), case.inputs(1000)
        point = [float(values[0]) for values in inputs]
        calls = {
            "ours": partial(function, *inputs),
            "NumPy": partial(peers.on_arrays(function.expr, case.parameters), *inputs),
        }
        while function.kernel.backend != "llvm":
            calls["ours"]()
        check_agreement(case.name, calls["ours"](), calls["NumPy"]())
        seconds = side_by_side(calls | {"scalar": partial(function, *point)}, 7, 30)
        with mpmath.workdps(50):
            plain = peers.on_mpmath(function.expr, case.parameters)
            calls = {"digits": partial(function, *point, digits=50), "mpmath": partial(plain, *point)}
            check_agreement(case.name, calls["digits"](), calls["mpmath"](), 1e-40)
            seconds |= side_by_side(calls, 7, 5)
        scalar, ours, numpy, digits, plain = (1e6 * seconds[k] for k in ("scalar", "ours", "NumPy", "digits", "mpmath"))
        scalars[case.name], over_numpy[case.name], of_mpmath[case.name] = scalar, numpy / ours, digits / plain
        row(case.name, scalar, ours, numpy, numpy / ours, digits, plain, digits / plain)
    _worst("a scalar call, microseconds", scalars, max, most=20)
    _worst("1,000 points against NumPy", over_numpy, min, least=1)
    _worst("digits=50 over mpmath's time", of_mpmath, max, most=2)


def _worst(words: str, figures: dict[str, float], pick, **bound: float) -> None:
    name = pick(figures, key=figures.get)
    target(f"{words} (median {median(figures.values()):.3g}), at worst ({name})", figures[name], **bound)


_IN_A_NEW_PROCESS = """
import sys, time, numpy, truncverify.evaluate.batch, truncverify.evaluate.function as module
count, text, *parameters = sys.argv[1:]
inputs = numpy.random.default_rng(0).uniform(0.1, 0.9, (len(parameters), int(count)))
start = time.perf_counter()
module.Function(text, *parameters)(*inputs)
print(time.perf_counter() - start)
"""


def first(cases: list[Case]) -> None:
    """Making a Function and calling it once: milliseconds. The last two are in a new process, after the imports."""
    row("", "1", "1,000", "1e6", "JAX, 1e6", "new, 1,000", "new, 1e6")
    few, many = {}, {}
    for case in cases:
        inputs = {count: case.inputs(count) for count in (1, 1000, 10**6)}
        ours = [once(lambda case=case, values=values: case.function()(*values)) for values in inputs.values()]
        theirs = once(partial(peers.on_jax(case.function().expr, case.parameters), *jax.device_put(inputs[10**6])))
        command = [sys.executable, "-c", _IN_A_NEW_PROCESS]
        counts = ("1000", "1000000") if case in cases[:3] else ()
        new = [float(subprocess.check_output([*command, count, case.text, *case.parameters])) for count in counts]
        few[case.name], many[case.name] = max(ours[:2]), ours[2]
        row(case.name, *(1e3 * time for time in (*ours, theirs, *new)))
    _worst("a first call on up to 1,000 points, seconds", few, max, most=0.1)
    print(f"on 1e6 points: median {median(many.values()):.3g} s, at worst {max(many.values()):.3g} s")
