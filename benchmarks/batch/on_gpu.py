"""The part of the benchmark that needs an NVIDIA card."""

from functools import partial

import jax
import jax.dlpack
import peers
from cases import CLAIMS, RANGES, Case
from measuring import check_agreement, row, side_by_side, target
from searches import plain_in_jax, plain_search, same_in_jax, sweep_of

from truncverify.evaluate.batch.devices import gpu_obstacle

_CHEAP = ("affine", "cauchy-schwarz", "huber", "clipping")


def gpu(cases: list[Case]) -> None:
    """On the card: milliseconds for 1e8 points, then billions of searched points a second."""
    if obstacle := gpu_obstacle():
        raise SystemExit(f"no usable GPU: {obstacle}")
    import cupy
    import cupyx.scipy.special

    if jax.default_backend() != "gpu":
        raise SystemExit("JAX does not see the card; install jax[cuda12] or jax[cuda13]")

    def finished(work, *args):
        return lambda: (work(*args), cupy.cuda.Device().synchronize())[0]

    def fused(expr, names):
        return cupy.fuse(peers.on_arrays(expr, names, cupy, cupyx.scipy.special))

    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    count = 10**8
    source = cupy.zeros(count)
    bandwidth = 16 * count / side_by_side({"copy": finished(source.copy)}, 10)["copy"]
    print(f"a copy moves {bandwidth / 1e9:.0f} GB/s")
    row("", "ours", "cupy.fuse", "JAX", "bandwidth")
    for case in cases:
        function, random = case.function(), cupy.random.RandomState(0)
        inputs = [random.uniform(*RANGES[name], count) for name in case.parameters]
        calls = {"ours": finished(function, *inputs), "fuse": finished(fused(function.expr, case.parameters), *inputs)}
        calls["JAX"] = partial(peers.on_jax(function.expr, case.parameters), *map(jax.dlpack.from_dlpack, inputs))
        exact = function(*(values[:20].get() for values in inputs), digits=17).astype(float)
        for name, call in calls.items():
            check_agreement(f"{case.name}, {name}", exact, call()[:20].tolist(), 1e-12 if name == "ours" else 1e-9)
        seconds = side_by_side(calls, 5)
        share = 8 * (len(inputs) + 1) * count / seconds["ours"] / bandwidth
        row(case.name, *(1e3 * time for time in seconds.values()), share)
        if case.name in _CHEAP:
            target(f"{case.name}: share of the bandwidth", share, least=0.7)

    def plain_in_cupy(margin, names, count, chunk):
        random = cupy.random.RandomState(0)
        lows = [margin(*(random.uniform(*RANGES[name], chunk) for name in names)).min() for _ in range(count // chunk)]
        return float(cupy.stack(lows).min())

    count, chunk = 1 << 30, 1 << 24
    row("", "full", "JAX", "plain", "JAX", "cupy.fuse")
    for name, claim in CLAIMS.items():
        sweep = sweep_of(claim, "gpu")
        names = sweep.sampler.region.names
        calls = {"ours": partial(sweep.search.run, 0, 0, count)}
        calls["same"] = same_in_jax(sweep.search, count, chunk, carried=False)
        calls["plain"] = partial(plain_search(sweep, "gpu").run, 0, 0, count)
        calls["plain JAX"] = plain_in_jax(sweep, count, chunk)
        # cupy.fuse cannot read a float's bits, so it cannot run the full search.
        calls["fuse"] = partial(plain_in_cupy, fused(sweep.aims[0].margin, names), names, count, chunk)
        check_agreement(name, calls["ours"]().counted, calls["same"]()[0], 1e-3)
        seconds = side_by_side(calls, 4)
        row(name, *(count / 1e9 / time for time in seconds.values()))
        target(f"{name}: the full search", seconds["same"] / seconds["ours"], least=2)
        target(f"{name}: the plain search", min(seconds["plain JAX"], seconds["fuse"]) / seconds["plain"], least=2)
