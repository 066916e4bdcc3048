"""Every back end behind one signature, and the CUDA tools that need no card."""

import ctypes
import itertools
import os
import shutil
import subprocess
import sys
from functools import cache
from importlib import metadata
from types import SimpleNamespace

import numpy as np
import pytest
from llvmlite import binding as llvm

from truncverify.evaluate.batch import Kernel
from truncverify.evaluate.batch.cuda_source import cuda_source
from truncverify.evaluate.batch.devices import gpu_obstacle
from truncverify.evaluate.batch.llvm_backend import LlvmCode, Processor
from truncverify.evaluate.batch.numpy_backend import NumpyCode
from truncverify.expression.build import build

HOST_SHIM = """
#include <math.h>
#include <string.h>
#define __device__
static double __longlong_as_double(long long x) { double y; memcpy(&y, &x, 8); return y; }
static long long __double_as_longlong(double x) { long long y; memcpy(&y, &x, 8); return y; }
"""


def lacking(tool):
    """CI has every tool, so there a missing one is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{tool} is not installed")


def names(params):
    return [part.split()[1] for part in params.split(", ") if part]


def looped(head, indices, in_params, out_params, operation, preamble):
    """A translation unit that runs the operation on rows of ``data``, as CuPy's template does on its arrays."""
    inputs, outputs = names(in_params), names(out_params)
    bound = [f"const double& {name} = data[{k}*n + i];" for k, name in enumerate(inputs)]
    bound += [f"double& {name} = data[{k}*n + i];" for k, name in enumerate(outputs, len(inputs))]
    return (
        f'{preamble}\nextern "C" {head}(double* data, long long n) {{ {indices} {{ {" ".join(bound)} {operation} }} }}'
    )


@pytest.fixture(scope="session")
def build_on_host(tmp_path_factory):
    """Compiles CUDA source with g++, into a function from arrays of one shape to the results."""
    if not shutil.which("g++"):
        lacking("g++")
    folder, numbers = tmp_path_factory.mktemp("host"), itertools.count()

    @cache
    def compiled(*source):
        path = folder / f"kernel{next(numbers)}.so"
        text = HOST_SHIM + looped("void run", "for (long long i = 0; i < n; ++i)", *source)
        command = ["g++", "-std=c++17", "-ffp-contract=off", "-shared", "-fPIC", "-x", "c++", "-", "-o", path]
        subprocess.run(command, input=text, text=True, check=True)
        library = ctypes.CDLL(str(path))

        def run(arrays, shape):
            data = np.array([*arrays, *[np.zeros(shape)] * len(names(source[1]))])
            library.run(ctypes.c_void_p(data.ctypes.data), ctypes.c_longlong(data[0].size))
            return data[len(arrays) :]

        return run

    return compiled


@pytest.fixture(scope="session")
def compile_with_nvrtc():
    """Compiles CUDA source to a cubin, and gives the assembler's report."""
    try:
        files = metadata.files("nvidia-cuda-nvrtc-cu12")
    except metadata.PackageNotFoundError:
        lacking("NVRTC (the extra cuda-check)")
    libraries = [str(file.locate()) for file in files if ".alt." not in file.name and file.name.startswith("libnvrtc")]
    if not libraries:
        lacking("NVRTC for Linux")
    # The built-ins sort first, and NVRTC finds them only once they are loaded.
    *_, nvrtc = map(ctypes.CDLL, sorted(libraries))

    def compiled(source, options):
        indices = "for (long long i = blockIdx.x*blockDim.x + threadIdx.x; i < n; i += gridDim.x*blockDim.x)"
        program, size = ctypes.c_void_p(), ctypes.c_size_t()
        text = looped("__global__ void run", indices, *source).encode()
        assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), text, b"kernel.cu", 0, None, None) == 0
        flags = [flag.encode() for flag in (*options, "--gpu-architecture=sm_80", "--ptxas-options=-v")]
        status = nvrtc.nvrtcCompileProgram(program, len(flags), (ctypes.c_char_p * len(flags))(*flags))
        nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
        log = ctypes.create_string_buffer(size.value)
        nvrtc.nvrtcGetProgramLog(program, log)
        nvrtc.nvrtcGetCUBINSize(program, ctypes.byref(size))
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
        assert status == 0, log.value.decode()
        assert size.value > 0
        return log.value.decode()

    return compiled


class DeviceArray:
    """Like a CuPy array, it refuses to be read as a NumPy array."""

    __cuda_array_interface__ = None

    def __init__(self, data):
        self.data, self.shape, self.ndim, self.dtype = data, data.shape, data.ndim, data.dtype

    def __array__(self, *args, **kwargs):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def __getitem__(self, index):
        return DeviceArray(self.data[index])

    def get(self):
        return self.data.copy()

    def copy(self):
        return DeviceArray(self.data.copy())

    def astype(self, dtype, copy=True):
        return self if dtype == self.dtype and not copy else DeviceArray(self.data.astype(dtype))

    def sum(self):
        return self.data.sum()


def stand_in_for_cupy(build_on_host):
    """The part of CuPy that the launch code uses, with the argument checks of cupy/_core/_kernel.pyx."""

    def elementwise_kernel(in_params, out_params, operation, name="kernel", *, preamble="", options=()):
        assert name.isidentifier()
        assert isinstance(options, tuple)
        run, arity = build_on_host(in_params, out_params, operation, preamble), len(names(in_params))

        def launch(*args):
            assert len(args) == arity + len(names(out_params))
            assert all(isinstance(arg, DeviceArray | np.generic) and arg.dtype == np.float64 for arg in args)
            inputs, outputs = [x.data if isinstance(x, DeviceArray) else x for x in args[:arity]], args[arity:]
            (shape,) = {output.shape for output in outputs}
            overlaps = [x for x in inputs for y in outputs if x is not y.data and np.shares_memory(x, y.data)]
            assert not overlaps, "threads would race"
            for output, result in zip(outputs, run([np.broadcast_to(x, shape) for x in inputs], shape), strict=True):
                output.data[...] = result

        return launch

    return SimpleNamespace(
        ndarray=DeviceArray,
        ElementwiseKernel=elementwise_kernel,
        asarray=lambda x: DeviceArray(np.array(x)),
        arange=lambda n: DeviceArray(np.arange(n)),
        empty=lambda shape, dtype: DeviceArray(np.empty(shape, dtype)),
        cuda=SimpleNamespace(runtime=SimpleNamespace(memGetInfo=lambda: (1 << 30, 1 << 31))),
        get_default_memory_pool=lambda: SimpleNamespace(free_bytes=lambda: 0),
        may_share_memory=lambda x, y: np.may_share_memory(x.data, y.data),
    )


@pytest.fixture(params=["stand-in", pytest.param("card", marks=pytest.mark.gpu)])
def cupy(request, monkeypatch):
    if request.param == "card":
        if obstacle := gpu_obstacle():
            pytest.skip(obstacle)
    else:
        monkeypatch.setitem(sys.modules, "cupy", stand_in_for_cupy(request.getfixturevalue("build_on_host")))
        gpu_obstacle.cache_clear()
    yield sys.modules["cupy"]
    gpu_obstacle.cache_clear()


@cache
def baseline_processor():
    """The oldest processor of this architecture: on x86-64 it has neither AVX nor fused multiply-add."""
    return Processor("x86-64" if llvm.get_process_triple().startswith("x86_64") else "generic", "")


BACK_ENDS = [
    "numpy",
    "numpy-recipes",
    "llvm",
    "llvm-baseline",
    "cuda-on-host",
    pytest.param("cupy", marks=pytest.mark.gpu),
]


@pytest.fixture(params=BACK_ENDS)
def evaluate(request):
    """``evaluate(texts, x=..., y=...)`` gives one row of values for each text, or the row of a single text."""
    name = request.param
    on_host = request.getfixturevalue("build_on_host") if name == "cuda-on-host" else None
    if name == "cupy" and (obstacle := gpu_obstacle()):
        pytest.skip(obstacle)

    def run(texts, **point):
        outputs = [build(text) for text in ([texts] if isinstance(texts, str) else texts)]
        kernel = Kernel(
            outputs, point, "gpu" if name == "cupy" else "cpu", backend="llvm" if name == "llvm" else "numpy"
        )
        arrays = [np.array(x, float) for x in np.broadcast_arrays(*map(np.atleast_1d, point.values()))]
        results = np.empty((len(outputs), len(arrays[0])))
        if name == "numpy-recipes":
            NumpyCode(kernel.routine, natives=False).run(len(arrays[0]), [*arrays, *results])
        elif name == "llvm-baseline":
            LlvmCode(kernel.routine, baseline_processor()).run(len(arrays[0]), [*arrays, *results])
        elif on_host:
            results = on_host(*cuda_source(kernel.routine))(arrays, arrays[0].shape)
        else:
            results = np.array(kernel(*arrays))
        return results[0] if isinstance(texts, str) else results

    return run
