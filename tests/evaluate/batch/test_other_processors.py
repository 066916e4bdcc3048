"""The generated code and its driver, compiled for Arm and for x86-64 without AVX, and run under emulation."""

import platform
import shutil
import subprocess

import numpy as np
import pytest
from llvmlite import binding as llvm
from numpy.testing import assert_allclose

from truncverify.evaluate.batch import Kernel
from truncverify.evaluate.batch.fused import FusedSearch
from truncverify.evaluate.batch.llvm_backend import LANES, driver_text
from truncverify.evaluate.batch.llvm_ir import Module
from truncverify.expression.build import build
from truncverify.formulas import FORMULAS

TARGETS = {
    "aarch64": ("generic", "cortex-a57"),
    "x86_64": ("x86-64", "core2duo"),
}
"""The processor to compile for, and the one to emulate."""
MAIN = """
#include <stdio.h>
#include <stdlib.h>
void kernel(), driver();
static void nothing() {}
int main(int argc, char **argv) {
    long inputs = atol(argv[1]), total = atol(argv[2]), count = atol(argv[3]), lanes = atol(argv[4]), strides[total];
    double *data = calloc(total*count, 8), *addresses[total];
    long job[] = {(long)kernel, inputs, total, 2*lanes, lanes, (long)nothing};
    for (long k = 0; k < total; ++k) addresses[k] = data + k*count, strides[k] = 8;
    if (fread(data, 8, inputs*count, stdin) != inputs*count) return 1;
    driver(addresses, &count, strides, job);
    fwrite(addresses[inputs], 8, (total - inputs)*count, stdout);
}
"""


def every_function():
    texts = [f"{name}({', '.join(row.parameters)})".replace("(n,", "(2,") for name, row in FORMULAS.items()]
    outputs = [build(text) for text in (*texts, "x**y", "integral(exp(-t*t*alpha), t, a, oo)")]
    names, random = sorted(set().union(*(expr.free for expr in outputs))), np.random.default_rng(0)
    inputs = {name: 10 ** random.uniform(-2, 1.5, 203) * (-1 if name in ("a", "r") else 1) for name in names}
    inputs["x"][:40] *= -1
    inputs["x"][:8] = 0, 5e-324, 1e-310, 1e300, -1e22, np.inf, -np.inf, np.nan
    inputs["y"] = random.choice([0.0, 1.0], 203)
    return Kernel(outputs, names, backend="numpy"), np.array(list(inputs.values()))


def a_search():
    search = FusedSearch(lambda uniforms: (uniforms[0] < 0.5, [uniforms[1]]), 3, 1)
    return search.kernel, np.array([50 * np.arange(37.0), np.full(37, 50), np.full(37, 12345)])


@pytest.mark.parametrize("program", [every_function, a_search])
@pytest.mark.parametrize("machine", TARGETS)
def test_the_values_are_those_of_this_machine(machine, program, tmp_path):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    (kernel, inputs), (processor, emulated), triple = program(), TARGETS[machine], f"{machine}-linux-gnu"
    target = llvm.Target.from_triple(triple).create_target_machine(processor, opt=1, reloc="pic", codemodel="small")
    for name, text in (("kernel", Module(LANES).kernel(kernel.routine)), ("driver", driver_text())):
        (tmp_path / f"{name}.o").write_bytes(
            target.emit_object(llvm.parse_assembly(text.replace("@entry", f"@{name}")))
        )
    if platform.system() != "Linux" or not all(map(shutil.which, (f"{triple}-gcc", f"qemu-{machine}"))):
        pytest.skip(f"it compiled, but running it needs {triple}-gcc and qemu-{machine}")
    (tmp_path / "main.c").write_text(MAIN)
    link = [f"{triple}-gcc", "-std=gnu11", "-static", "main.c", "kernel.o", "driver.o", "-lm", "-o", "main"]
    subprocess.run(link, cwd=tmp_path, check=True)
    sizes = kernel.arity, kernel.arity + kernel.result_count, inputs.shape[1], LANES
    command = [f"qemu-{machine}", "-cpu", emulated, tmp_path / "main", *map(str, sizes)]
    output = subprocess.run(command, input=inputs.tobytes(), capture_output=True, check=True).stdout
    assert_allclose(np.frombuffer(output).reshape(-1, inputs.shape[1]), kernel(*inputs), rtol=2e-12, atol=1e-300)
