"""A float program as CUDA C++. It includes no header, so NVRTC compiles it as it stands."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from truncverify.evaluate.batch.program import Loop, Routine, Step

OPTIONS = ("--fmad=false", "--std=c++17")
"""Recipes count on each rounding being where it is written. Hexadecimal floats are C++17."""

_TYPES = {"float": "double", "mask": "bool", "bits": "unsigned long long"}
_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "lt": "<", "le": "<=", "eq": "==", "and": "&&", "or": "||"}
_SYMBOLS |= {"bit_add": "+", "bit_mul": "*", "bit_and": "&", "bit_xor": "^", "shl": "<<", "shr": ">>"}
_SPELLINGS = {
    **{op: f"{{0}} {symbol} {{1}}" for op, symbol in _SYMBOLS.items()},
    "neg": "-{0}",
    "abs": "fabs({0})",
    "sqrt": "sqrt({0})",
    "rint": "rint({0})",
    "copysign": "copysign({0}, {1})",
    "muladd": "fma({0}, {1}, {2})",
    "product_error": "fma({0}, {1}, -({0} * {1}))",
    "at_most": "{1} < {0} ? {1} : {0}",
    "at_least": "{1} > {0} ? {1} : {0}",
    "not": "!{0}",
    "select": "{0} ? {1} : {2}",
    "to_bits": "__double_as_longlong({0})",
    "from_bits": "__longlong_as_double({0})",
}


class Source(NamedTuple):
    """The arguments of a ``cupy.ElementwiseKernel``."""

    in_params: str
    out_params: str
    operation: str
    preamble: str


def cuda_source(routine: Routine, natives: bool = True) -> Source:
    """Without ``natives``, every recipe is written out instead of calling CUDA's own exp, log and so on."""
    inputs, outputs = _numbered("x", routine.arity), _numbered("y", len(routine.results))
    unit = _Unit(natives)
    operation = unit.call(routine, inputs, outputs)
    in_params, out_params = (", ".join(f"float64 {name}" for name in names) for names in (inputs, outputs))
    return Source(in_params, out_params, operation, "\n".join(unit.lines))


def _numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{k}" for k in range(count)]


def _constant(step: Step) -> str:
    if step.kind != "float":
        return f"{step.detail}ull" if step.kind == "bits" else str(step.detail).lower()
    if math.isfinite(step.detail):
        return f"({step.detail.hex()})"
    # NVRTC has neither INFINITY nor NAN.
    pattern = "0x7ff8000000000000ll" if math.isnan(step.detail) else "0x7ff0000000000000ll"
    return f"({'-' * (step.detail < 0)}__longlong_as_double({pattern}))"


class _Unit:
    """Device functions and tables, each before its first use."""

    def __init__(self, natives: bool) -> None:
        self._natives = natives
        self._names: dict[Routine | Loop, str] = {}
        self.lines: list[str] = []

    def call(self, routine: Routine, args: Sequence[str], results: Sequence[str]) -> str:
        if routine.native and self._natives:
            return f"{results[0]} = {routine.native}({', '.join(args)});"
        if routine not in self._names:
            self._names[routine] = f"truncverify_routine{len(self._names)}"
            self._define(routine)
        return f"{self._names[routine]}({', '.join([*args, *results])});"

    def _define(self, routine: Routine) -> None:
        names = [_constant(step) if step.op == "constant" else f"v{k}" for k, step in enumerate(routine.steps)]
        body = [
            self._statement(to, step, [names[arg] for arg in step.args])
            for to, step in zip(names, routine.steps, strict=True)
            if step.op not in ("parameter", "constant")
        ]
        body += [f"y{k} = {names[result]};" for k, result in enumerate(routine.results)]
        parameters = ", ".join(_numbered("double v", routine.arity) + _numbered("double& y", len(routine.results)))
        self.lines += [f"static __device__ void {self._names[routine]}({parameters}) {{", *body, "}"]

    def _statement(self, to: str, step: Step, args: list[str]) -> str:
        if step.op == "loop":
            return self._loop(to, step.detail, args)
        if step.op == "repeat":
            return self._iterate(to, step.detail, f"(int){args[0]}", [], args[1:])
        if step.op == "call":
            results = _numbered(f"{to}_", len(step.detail.results))
            declared = ", ".join(f"{name} = 0" for name in results)
            return f"double {declared}; if ({args[0]}) {self.call(step.detail, args[1:], results)}"
        spelling = {"result": f"{{0}}_{step.detail}", "library": f"{step.detail}({{0}})"}.get(step.op)
        return f"const {_TYPES[step.kind]} {to} = {(spelling or _SPELLINGS[step.op]).format(*args)};"

    def _loop(self, to: str, loop: Loop, args: list[str]) -> str:
        table, width = f"truncverify_table{len(self._names)}", len(loop.table[0])
        self._names[loop] = table
        rows = ", ".join(f"{{{', '.join(cell.hex() for cell in row)}}}" for row in loop.table)
        self.lines.append(f"static __device__ const double {table}[{len(loop.table)}][{width}] = {{{rows}}};")
        return self._iterate(to, loop.body, str(len(loop.table)), [f"{table}[row][{k}]" for k in range(width)], args)

    def _iterate(self, to: str, body: Routine, count: str, cells: list[str], args: list[str]) -> str:
        state = _numbered(f"{to}_", len(body.results))
        declared = ", ".join(f"{name} = {start}" for name, start in zip(state, args, strict=False))
        step = self.call(body, [*cells, *state, *args[len(state) :]], state)
        return f"double {declared};\n#pragma unroll 1\nfor (int row = 0; row < {count}; ++row) {step}"
