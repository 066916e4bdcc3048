"""CUDA without a card: NVRTC compiles the source, and the launch code runs against a stand-in for CuPy.

test_accuracy.py compares the values of the same source on the host. With a card, the launch tests run on it too.
"""

import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from truncverify import Function, InputError, quantities
from truncverify.evaluate.batch import Kernel
from truncverify.evaluate.batch.cuda_source import OPTIONS, cuda_source
from truncverify.evaluate.batch.devices import choose_device, gpu_obstacle
from truncverify.expression.build import build
from truncverify.expression.graph import conjuncts
from truncverify.formulas import FORMULAS, QUANTITIES
from truncverify.reading.claim import ClaimText
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.margins import Aim
from truncverify.search.refutation.refuter import Refuter
from truncverify.search.refutation.region import Region
from truncverify.search.refutation.sweep import Sampler, Sweep

EVERY_FUNCTION = " + ".join(
    row.signature.replace("(n,", "(2,") for name, row in FORMULAS.items() if name not in QUANTITIES
)
LANGUAGE = "(x**y if x < y or not is_integer(x) else -oo) + diff(abs(x), x) + integral(exp(-t*x), t, y, oo)"


def assert_compiles_without_spills(compile_with_nvrtc, source):
    report = compile_with_nvrtc(source, OPTIONS)
    assert set(re.findall(r"(\d+) bytes spill", report)) == {"0"}, report
    assert "warning" not in report


@pytest.mark.parametrize("name", QUANTITIES)
def test_nvrtc_compiles_the_quantity(compile_with_nvrtc, name):
    assert_compiles_without_spills(compile_with_nvrtc, cuda_source(getattr(quantities, name).kernel.routine))


@pytest.mark.parametrize("text", [EVERY_FUNCTION, LANGUAGE], ids=["functions", "language"])
def test_nvrtc_compiles_the_language(compile_with_nvrtc, text):
    assert_compiles_without_spills(compile_with_nvrtc, cuda_source(Function(text, "x", "y").kernel.routine))


SEARCHES = [
    ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)**2", "0 < p < 1", "0 < q < 1"),
    ("0 < truncnorm_var(mu, a, b) and probit_hessian(mu, 1, a, b) <= 0", "a < 0 < b"),
    ("integral(sin(t*x)**2, t, 0, y) <= y*gamma(z)**2*2", "y > 0", "abs(x) >= 2", "z >= 1"),
]


def sweep_of(claim, device="cpu"):
    region = Region(ClaimText(claim[0], claim[1:]).problem)
    return Sweep(Sampler(region, Landmarks(region), device), list(map(Aim.at, conjuncts(region.problem.statement))))


@pytest.mark.parametrize("claim", SEARCHES, ids=["elementary", "quantities", "integral"])
def test_nvrtc_compiles_the_search(compile_with_nvrtc, claim):
    assert_compiles_without_spills(compile_with_nvrtc, cuda_source(sweep_of(claim).search.kernel.routine))


@pytest.mark.usefixtures("cupy")
def test_both_devices_keep_the_same_counterexamples():
    claim = ("log(1 + x*y) >= x*y - (x*y)**2", "-0.7 <= x <= 0", "0 < y <= 1")
    on_cpu, on_gpu = (sweep_of(claim, device).search.run(5, 0, 1 << 18) for device in ("cpu", "gpu"))
    assert (on_cpu.ranks < 0).all()
    for here, there in zip(on_cpu, on_gpu, strict=True):
        assert_array_equal(here, there)


@pytest.mark.usefixtures("cupy")
def test_the_standard_tests_run_on_the_device():
    refuter = Refuter(ClaimText("exp(x) >= 1 + x").problem, device="gpu")
    assert refuter.standard() is None
    assert (refuter.evidence().device, refuter.evidence().points >= 10**6) == ("gpu", True)


def test_more_work_than_fits_goes_in_pieces(cupy, monkeypatch):
    sent, send = [], cupy.asarray
    monkeypatch.setattr(cupy, "asarray", lambda x: sent.append(x.size) or send(x))
    monkeypatch.setattr(cupy.cuda.runtime, "memGetInfo", lambda: (48_000, 1 << 30))
    monkeypatch.setattr(cupy, "get_default_memory_pool", lambda: SimpleNamespace(free_bytes=lambda: 0))
    kernel, x = Kernel([build("x - y")], ["x", "y"], "gpu"), np.arange(2500.0)
    assert_array_equal(kernel(x, 2)[0], x - 2)
    assert sent == [1000, 1000, 500]
    assert_array_equal(kernel(x[:70, None], x[:90])[0], x[:70, None] - x[:90])
    assert max(sent) == 1000


def test_nvrtc_notices_what_only_the_host_has(compile_with_nvrtc):
    source = cuda_source(Function("x", "x").kernel.routine)._replace(operation="y0 = HUGE_VAL;")
    with pytest.raises(AssertionError, match="HUGE_VAL"):
        compile_with_nvrtc(source, OPTIONS)


def test_recipes_on_bits_agree_with_the_host_library(build_on_host):
    routine = Function("exp(x) + log(x) + x**x + sin(1e9*x)", "x").kernel.routine
    x = np.linspace(0.1, 30, 50)
    written_out, native = (build_on_host(*cuda_source(routine, natives))([x], x.shape) for natives in (False, True))
    assert_allclose(written_out, native, rtol=1e-14)


def test_a_users_names_stay_out_of_the_source():
    assert "secret" not in "".join(
        cuda_source(Function("integral(secret*secret2, secret2, 0, 1)", "secret").kernel.routine)
    )


def test_the_result_stays_on_the_device(cupy):
    mu, b = np.arange(6, dtype=np.int32).reshape(3, 2), [1.0, np.inf]
    result = quantities.truncnorm_var(cupy.asarray(mu)[::2], -1, b)
    assert isinstance(result, cupy.ndarray)
    assert_allclose(result.get(), quantities.truncnorm_var(mu[::2], -1, b), rtol=1e-13, strict=True)
    assert isinstance(quantities.truncnorm_var(cupy.asarray(0.0), -1, 1), cupy.ndarray)


def test_out_on_the_device_may_overlap_an_input(cupy):
    f, x = Function("x + y", "x", "y"), cupy.arange(5000.0)
    assert f(x, 1, out=x) is x
    f(x[:-1], 1, out=x[1:])
    assert_array_equal(x.get(), np.arange(5000) + 1)
    assert_array_equal(f(1, 2, out=x).get(), np.full(5000, 3))


def test_bad_device_arguments(cupy):
    f = Function("x + y", "x", "y")
    with pytest.raises(InputError, match="complex"):
        f(cupy.asarray([1j]), 1)
    with pytest.raises(InputError, match="out must be"):
        f(cupy.arange(2.0), 1, out=np.empty(2))
    with pytest.raises(InputError, match="broadcast"):
        f(cupy.arange(2.0), [1, 2, 3])


@pytest.mark.usefixtures("cupy")
def test_the_device_gpu_takes_and_gives_numpy_arrays():
    kernel = Kernel([build("log(x)"), build("x < y")], ["x", "y"], "auto")
    assert kernel.backend == "cuda"
    assert_array_equal(kernel(np.array([0.0, 1.0]), 1), [[np.nan, 0], [1, 0]])
    assert_array_equal(kernel(1, 2, out=list(np.empty((2, 3)))), [[0] * 3, [1] * 3])
    assert kernel(1.0, 0.0) == (0, 0)


@pytest.mark.gpu
def test_runs_on_the_callers_stream():
    if obstacle := gpu_obstacle():
        pytest.skip(obstacle)
    import cupy

    f, x, out = Function("x + 1", "x"), cupy.arange(4.0), cupy.zeros(4)
    f(x)
    cupy.cuda.Device().synchronize()
    # Capture records only the work of its own stream, and runs none of it until the graph is launched.
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        f(x, out=out)
        graph = stream.end_capture()
        assert_array_equal(out.get(), [0, 0, 0, 0])
        graph.launch(stream)
        assert_array_equal(out.get(), [1, 2, 3, 4])


def test_without_cupy_auto_is_the_cpu_and_gpu_is_an_error(monkeypatch, request):
    monkeypatch.setitem(sys.modules, "cupy", None)
    gpu_obstacle.cache_clear()
    request.addfinalizer(gpu_obstacle.cache_clear)
    assert choose_device("auto") == "cpu"
    with pytest.raises(InputError, match=r"no usable GPU.*cuda12"):
        choose_device("gpu")
