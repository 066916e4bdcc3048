"""Compiles a float program for this processor, and runs it without the GIL."""

from __future__ import annotations

import ctypes
import weakref
from array import array
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from llvmlite import binding as llvm

from truncverify.evaluate.batch.arrays import Array
from truncverify.evaluate.batch.llvm_ir import Module
from truncverify.evaluate.batch.program import Routine
from truncverify.evaluate.batch.ufunc import CLEAR_FLOAT_ERRORS, MOST_OPERANDS, Ufunc

LANES = 8
"""Points per vector. It is wider than most registers, so that independent work hides each operation's latency."""
_MOST_IN_BLOCK, _SCRATCH_FLOATS = 512, 4096
"""The scratch space is on the stack, where a thread may have little room."""
_DRIVER_TYPE = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)


def driver_text() -> str:
    return files(__package__).joinpath("driver.ll").read_text(encoding="utf-8")


class _Code:
    """Owns an engine. In a cycle, the collector would free the engine's context first, and LLVM would crash."""

    def __init__(self, engine: Any, context: Any) -> None:
        weakref.finalize(self, _close_in_order, engine, context).atexit = False


def _close_in_order(engine: Any, context: Any) -> None:
    engine.close()
    context.close()


class Processor:
    """Compiles for one kind of processor. Each recipe is compiled once, and kernels call it."""

    def __init__(self, name: str, features: str) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        self._target = llvm.Target.from_triple(llvm.get_process_triple())
        self._name, self._features = name, features
        self._recipes: dict[tuple[Routine, int], tuple[Any, int]] = {}
        self._driver_owner, self.driver = self.compile(driver_text())
        self.drive: Callable[..., None] = _DRIVER_TYPE(self.driver)

    def compile(self, text: str) -> tuple[Any, int]:
        """What owns the code, and the address of its function ``entry``."""
        context = llvm.create_context()
        module = llvm.parse_assembly(text, context)
        machine = self._target.create_target_machine(self._name, self._features, opt=1, jit=True)
        engine = llvm.create_mcjit_compiler(module, machine)
        engine.finalize_object()
        return _Code(engine, context), engine.get_function_address("entry")

    def address_of(self, recipe: Routine, lanes: int) -> int:
        if (recipe, lanes) not in self._recipes:
            # If two threads get here, the first one's code must stay: kernels may already call it.
            self._recipes.setdefault((recipe, lanes), self.compile(Module(lanes, self.address_of).recipe(recipe)))
        return self._recipes[recipe, lanes][1]


@cache
def host() -> Processor:
    return Processor(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


class LlvmCode:
    """A compiled routine. Any number of threads may run it at once."""

    def __init__(self, routine: Routine, processor: Processor | None = None, lanes: int = LANES) -> None:
        self._processor = processor = processor or host()
        total = routine.arity + len(routine.results)
        self._owner, address = processor.compile(Module(lanes, processor.address_of).kernel(routine))
        block = max(lanes, min(_MOST_IN_BLOCK, _SCRATCH_FLOATS // total) // lanes * lanes)
        self._job = array("Q", [address, routine.arity, total, block, lanes, CLEAR_FLOAT_ERRORS])
        self.ufunc: Ufunc | None = None
        """The same code behind NumPy's own dispatch, where a ufunc can have this many operands."""
        if routine.arity and total <= MOST_OPERANDS:
            owners = processor, self._owner, self._job
            self.ufunc = Ufunc(
                processor.driver, self._job.buffer_info()[0], routine.arity, len(routine.results), owners
            )

    def run(self, count: int, operands: Sequence[Array]) -> None:
        """Fill the results, which follow the inputs in ``operands``. Each has ``count`` points, or an input one."""
        addresses = array("Q", [x.ctypes.data for x in operands])
        strides = array("q", [x.strides[0] if len(x) > 1 else 0 for x in operands])
        arguments = addresses, array("q", [count]), strides, self._job
        self._processor.drive(*[argument.buffer_info()[0] for argument in arguments])
