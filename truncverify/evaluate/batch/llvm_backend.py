"""Compiles a float program for this processor, and runs it without the GIL."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from llvmlite import binding as llvm

from truncverify.evaluate.batch.arrays import Array
from truncverify.evaluate.batch.llvm_ir import LANES, Module
from truncverify.evaluate.batch.program import Routine

_BLOCK = 32 * LANES
_DRIVER_TYPE = ctypes.CFUNCTYPE(None, *[ctypes.c_uint64] * 7)


class Processor:
    """Compiles for one kind of processor. Each recipe is compiled once, and kernels call it."""

    def __init__(self, name: str, features: str) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        self._target = llvm.Target.from_triple(llvm.get_process_triple())
        self._name, self._features = name, features
        self._recipes: dict[Routine, tuple[Any, int]] = {}
        self._driver = self.compile(files(__package__).joinpath("driver.ll").read_text(encoding="utf-8"))
        self.drive: Callable[..., None] = _DRIVER_TYPE(self._driver[1])

    def compile(self, text: str) -> tuple[Any, int]:
        """What owns the code, and the address of its function ``entry``."""
        module = llvm.parse_assembly(text, llvm.create_context())
        machine = self._target.create_target_machine(self._name, self._features, opt=1, jit=True)
        engine = llvm.create_mcjit_compiler(module, machine)
        engine.finalize_object()
        return engine, engine.get_function_address("entry")

    def address_of(self, recipe: Routine) -> int:
        if recipe not in self._recipes:
            # If two threads get here, the first one's code must stay: kernels may already call it.
            self._recipes.setdefault(recipe, self.compile(Module(self.address_of).recipe(recipe)))
        return self._recipes[recipe][1]


@cache
def host() -> Processor:
    return Processor(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


class LlvmCode:
    """A compiled routine. Any number of threads may run it at once."""

    def __init__(self, routine: Routine, processor: Processor | None = None) -> None:
        self._processor = processor or host()
        self._arity, self._total = routine.arity, routine.arity + len(routine.results)
        self._owner, self._address = self._processor.compile(Module(self._processor.address_of).kernel(routine))

    def run(self, count: int, operands: Sequence[Array]) -> None:
        """Fill the results, which follow the inputs in ``operands``. Each has ``count`` points, or an input one."""
        self._drive(count, [n for x in operands for n in (x.ctypes.data, x.strides[0] if len(x) > 1 else 0)])

    def at(self, point: Sequence[float]) -> list[float]:
        """The results at one point, without the cost of making arrays."""
        values = array("d", [*point, *[0.0] * (self._total - self._arity)])
        start = values.buffer_info()[0]
        self._drive(1, [n for k in range(self._total) for n in (start + 8 * k, 0)])
        return values[self._arity :].tolist()

    def _drive(self, count: int, addresses_and_strides: list[int]) -> None:
        block = _BLOCK if count > LANES else LANES
        operands, scratch = array("q", addresses_and_strides), array("d", bytes(8 * self._total * (block + 1)))
        table, space = operands.buffer_info()[0], scratch.buffer_info()[0]
        self._processor.drive(self._address, count, self._arity, self._total, table, block, space)
