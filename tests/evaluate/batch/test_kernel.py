import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from truncverify import Function, InputError
from truncverify.evaluate.batch import Kernel
from truncverify.expression.build import build

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def kernel_of(*texts, **options):
    return Kernel([build(text) for text in texts], ["x", "y"], **options)


def numbers(*shape):
    return np.arange(1.0, np.prod(shape) + 1).reshape(shape)


@pytest.fixture(params=["numpy", "llvm"], scope="module")
def backend(request):
    return request.param


@pytest.fixture(scope="module")
def pair(backend):
    return kernel_of("x - 2*y", "x", backend=backend, threads=3)


LAYOUTS = {
    "scalars": lambda: (2.0, 3),
    "empty": lambda: (numbers(0, 3), numbers(3)),
    "reversed and strided": lambda: (numbers(1000)[::-1], numbers(3000)[::3]),
    "one and many": lambda: (numbers(1, 1, 1), numbers(777)),
    "already broadcast": lambda: (np.broadcast_to(5.0, 999), numbers(999)),
    "grid": lambda: (numbers(301, 1), numbers(3)),
    "transposed": lambda: (numbers(40, 50).T, numbers(50, 40)),
    "unaligned": lambda: (np.frombuffer(b"\0" + numbers(600).tobytes(), offset=1), 1.0),
    "other types": lambda: (numbers(9).astype(">f4"), np.arange(9) > 4),
    "wide vectors": lambda: (numbers(6_000_013), 2.0),
    "several pieces": lambda: (numbers(1_300_003), 2.0),
    "several pieces of a grid": lambda: (numbers(1201, 1), numbers(2, 1103)[1]),
    "several pieces of long rows": lambda: (numbers(7, 1), numbers(200_003)),
    "several pieces, transposed": lambda: (numbers(3, 400_001).T, numbers(3)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_broadcasts_like_a_ufunc(pair, layout):
    x, y = LAYOUTS[layout]()
    difference, same = pair(x, y)
    assert_array_equal(difference, np.subtract(x, 2.0 * y, dtype=float), strict=True)
    assert_array_equal(same, np.broadcast_to(x, same.shape))
    assert not np.shares_memory(same, x)


@pytest.mark.parametrize("count", [1, 7, 8, 9, 255, 256, 257, 513, 8193])
@pytest.mark.parametrize("step", [1, 2])
def test_writes_nothing_outside_its_output(pair, count, step):
    space = np.full((2, step * count + 40), -1.0)
    wanted, inside = space.copy(), np.s_[:, 20 : 20 + step * count : step]
    pair(numbers(count), 1.0, out=tuple(space[inside]))
    wanted[inside] = numbers(count) - 2, numbers(count)
    assert_array_equal(space, wanted)


def test_output_may_overlap_input(backend, pair):
    x = numbers(20_000)
    single = kernel_of("x - 2*y", backend=backend)
    single(x, 1.0, out=[x])
    single(x[:-1], x[:1], out=[x[1:]])
    assert_array_equal(x[1:], numbers(19_999))
    x, y = numbers(20_000), np.ones(20_000)
    pair(x, y, out=[x, y])
    assert_array_equal([x + 2, y], [numbers(20_000)] * 2)


def test_a_grid_goes_into_a_transposed_output(pair):
    out = np.empty((2, 700, 900))
    pair(numbers(900, 1), numbers(700), out=[out[0].T, out[1].T])
    assert_array_equal(out[0].T, numbers(900, 1) - 2 * numbers(700))


def test_has_no_limit_on_inputs(backend):
    names = [f"x{k}" for k in range(100)]
    (total,) = Kernel([build(" + ".join(names))], names, backend=backend)(*numbers(100, 300))
    assert_array_equal(total, numbers(100, 300).sum(axis=0))


def test_a_constant_fills_the_shape_and_nothing_warns(backend):
    results = kernel_of("2", "1 < 2", "1/x", "exp(y)", backend=backend)(np.zeros(2), 1e4)
    assert_array_equal(results, [[2, 2], [1, 1], [np.nan] * 2, [np.inf] * 2])


def test_compiles_once_the_work_pays_for_it():
    small, large, announced = (kernel_of("exp(x)*y") for _ in range(3))
    small(numbers(100), 1)
    small.expect(1000)
    assert small.backend == "numpy"
    large(np.zeros(1_000_000), 1)
    announced.expect(1_000_000)
    assert {float(small(0.0, 3.0)[0]) for _ in range(300)} == {3}
    assert small.backend == large.backend == announced.backend == "llvm"


def test_a_warm_function_treats_its_arguments_as_a_cold_one_does():
    warm = Function("exp(x)/y", "x", "y")
    while warm.kernel.few((1.0, 1.0)) is None:
        warm(1.0, 1.0)
    masked = np.ma.masked_array([1.0, 2.0], [True, False])
    rows = [np.arange(9) > 4, np.arange(9, dtype=">f4"), numbers(18)[::-2], numbers(9).astype(np.longdouble)]
    for args in [
        (1e4, 1.0),
        (1, 0),
        (True, 10**30),
        (masked, 2),
        (numbers(0), 1),
        *((row, numbers(9)) for row in rows),
    ]:
        with np.errstate(all="raise"):
            got, wanted = warm(*args), Function("exp(x)/y", "x", "y")(*args)
        assert type(got) is type(wanted)
        assert_allclose(got, wanted, rtol=1e-15, strict=True)
    for args in [(np.array([1j]), 1), (numbers(2), numbers(3)), (10**400, 1), (np.array(["1"]), 1)]:
        with pytest.raises(InputError):
            warm(*args)


def test_small_work_does_not_load_the_compiler():
    code = "import sys, truncverify as tv; tv.Function('erf(x)', 'x')([1, 2]); sys.exit('llvmlite' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_many_threads_may_compile_and_call():
    shared = kernel_of("tan(x)*y", backend="llvm")

    def work(k):
        own = kernel_of(f"tan(x)*{k}", backend="llvm")
        return np.array_equal(shared(numbers(30_000), k), own(numbers(30_000), 0))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(2, 14)))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_threads_work_after_a_fork():
    kernel, x = kernel_of("x + y", backend="llvm", threads=2), numbers(2_000_000)
    kernel(x, 1)
    child = multiprocessing.get_context("fork").Process(target=lambda: assert_array_equal(kernel(x, 1)[0], x + 1))
    child.daemon = True
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_refuses_a_missing_input_and_an_unknown_device():
    with pytest.raises(InputError, match="'z' is not among"):
        kernel_of("z")
    with pytest.raises(InputError, match="auto, cpu, gpu"):
        kernel_of("x", device="tpu")
