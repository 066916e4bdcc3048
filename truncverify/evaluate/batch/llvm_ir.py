"""A float program as LLVM IR on vectors. LLVM fits the vectors to whatever registers the processor has."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence

from truncverify.evaluate.batch.program import Loop, Routine, Step

LANES = 8
"""Points per vector. It is wider than most registers, so that independent work hides each operation's latency."""

_FLOATS, _MASKS, _INTEGERS = f"<{LANES} x double>", f"<{LANES} x i1>", f"<{LANES} x i64>"
_TYPES = {"float": _FLOATS, "mask": _MASKS, "bits": _INTEGERS}
_INTRINSICS = {"fabs": 1, "sqrt": 1, "rint": 1, "sin": 1, "cos": 1, "copysign": 2, "fma": 3, "fmuladd": 3}
_DECLARATIONS = [
    *(f"declare {_FLOATS} @llvm.{name}.v{LANES}f64({', '.join([_FLOATS] * n)})" for name, n in _INTRINSICS.items()),
    f"declare i1 @llvm.vector.reduce.or.v{LANES}i1({_MASKS})",
]


def _intrinsic(name: str, *args: str) -> str:
    return f"call {_FLOATS} @llvm.{name}.v{LANES}f64({_arguments(args)})"


def _arguments(args: Sequence[str]) -> str:
    return ", ".join(f"{_FLOATS} {arg}" for arg in args)


def _choice(mask: str, then: str, otherwise: str) -> str:
    return f"select {_MASKS} {mask}, {_FLOATS} {then}, {_FLOATS} {otherwise}"


# The last instruction of each gives its value. {0}, {1} and {2} are the arguments, and {to} is a fresh name.
_SPELLINGS = {
    **{op: [f"f{op} {_FLOATS} {{0}}, {{1}}"] for op in ("add", "sub", "mul", "div")},
    **{op: [f"fcmp o{op} {_FLOATS} {{0}}, {{1}}"] for op in ("lt", "le", "eq")},
    **{op: [f"{op} {_MASKS} {{0}}, {{1}}"] for op in ("and", "or")},
    "neg": [f"fneg {_FLOATS} {{0}}"],
    "abs": [_intrinsic("fabs", "{0}")],
    "sqrt": [_intrinsic("sqrt", "{0}")],
    "rint": [_intrinsic("rint", "{0}")],
    "copysign": [_intrinsic("copysign", "{0}", "{1}")],
    "muladd": [_intrinsic("fmuladd", "{0}", "{1}", "{2}")],
    "product_error": [
        f"fmul {_FLOATS} {{0}}, {{1}}",
        f"fneg {_FLOATS} {{to}}.0",
        _intrinsic("fma", "{0}", "{1}", "{to}.1"),
    ],
    "at_most": [f"fcmp olt {_FLOATS} {{1}}, {{0}}", _choice("{to}.0", "{1}", "{0}")],
    "at_least": [f"fcmp ogt {_FLOATS} {{1}}, {{0}}", _choice("{to}.0", "{1}", "{0}")],
    "not": [f"xor {_MASKS} {{0}}, splat (i1 true)"],
    "select": [_choice("{0}", "{1}", "{2}")],
    "to_bits": [f"bitcast {_FLOATS} {{0}} to {_INTEGERS}"],
    "from_bits": [f"bitcast {_INTEGERS} {{0}} to {_FLOATS}"],
    "bit_add": [f"add {_INTEGERS} {{0}}, {{1}}"],
    "bit_and": [f"and {_INTEGERS} {{0}}, {{1}}"],
    "shl": [f"shl {_INTEGERS} {{0}}, {{1}}"],
    "shr": [f"lshr {_INTEGERS} {{0}}, {{1}}"],
}


def _double(value: float) -> str:
    return f"double 0x{struct.pack('>d', value).hex()}"


def _constant(step: Step) -> str:
    if step.kind == "float":
        return f"splat ({_double(step.detail)})"
    return f"splat ({'i1' if step.kind == 'mask' else 'i64'} {int(step.detail)})"


def _result_type(routine: Routine) -> str:
    return f"{{{', '.join([_FLOATS] * len(routine.results))}}}"


class Module:
    """The text of one module, whose function is named ``entry``. It calls shared recipes by their addresses."""

    def __init__(self, address_of: Callable[[Routine], int]) -> None:
        self._address_of = address_of
        self._parts = list(_DECLARATIONS)
        self._names: dict[Routine | Loop, str] = {}

    def recipe(self, routine: Routine) -> str:
        """A module with the routine as a function of vectors."""
        self._define(routine, "@entry")
        return "\n".join(self._parts)

    def kernel(self, routine: Routine) -> str:
        """A module with ``entry(count, operands)``, a loop over contiguous operands in whole vectors."""
        operands = range(routine.arity + len(routine.results))
        body = _Body(self, "next")
        body.add("%i = phi i64 [0, %start], [%i.next, %stored]")
        for k in operands:
            body.add(f"%at{k} = getelementptr double, ptr %base{k}, i64 %i")
        for k in range(routine.arity):
            body.add(f"%v{k} = load {_FLOATS}, ptr %at{k}, align 1")
        for k, result in enumerate(body.steps(routine), routine.arity):
            body.add(f"store {_FLOATS} {result}, ptr %at{k}, align 1")
        lines = [
            "define void @entry(i64 %count, ptr %operands) nounwind {\nstart:",
            *(
                f"%slot{k} = getelementptr ptr, ptr %operands, i64 {k}\n%base{k} = load ptr, ptr %slot{k}"
                for k in operands
            ),
            "br label %next",
            *body.lines,
            f"br label %stored\nstored:\n%i.next = add i64 %i, {LANES}\n%more = icmp slt i64 %i.next, %count",
            "br i1 %more, label %next, label %done\ndone:\nret void\n}",
        ]
        return "\n".join(self._parts + lines)

    def call(self, routine: Routine, args: Sequence[str]) -> str:
        if routine not in self._names:
            if routine.shared:
                self._names[routine] = f"inttoptr (i64 {self._address_of(routine)} to ptr)"
            else:
                self._names[routine] = f"@routine{len(self._names)}"
                self._define(routine, self._names[routine])
        return f"call fastcc {_result_type(routine)} {self._names[routine]}({_arguments(args)})"

    def table(self, loop: Loop) -> str:
        if loop not in self._names:
            name = self._names[loop] = f"@table{len(self._names)}"
            cells = [_double(cell) for row in loop.table for cell in row]
            self._parts.append(f"{name} = private constant [{len(cells)} x double] [{', '.join(cells)}]")
        return self._names[loop]

    def _define(self, routine: Routine, name: str) -> None:
        body, returned, packed = _Body(self, "start"), _result_type(routine), "poison"
        for index, result in enumerate(body.steps(routine)):
            body.add(f"%packed{index} = insertvalue {returned} {packed}, {_FLOATS} {result}, {index}")
            packed = f"%packed{index}"
        parameters = _arguments([f"%v{k}" for k in range(routine.arity)])
        head = f"define fastcc {returned} {name}({parameters}) nounwind {{"
        self._parts += [head, *body.lines, f"ret {returned} {packed}\n}}"]


class _Body:
    """The instructions of one function. Parameter k is already in ``%vk``."""

    def __init__(self, module: Module, label: str) -> None:
        self._module, self._label, self.lines = module, label, [f"{label}:"]

    def add(self, *lines: str) -> None:
        self.lines += lines

    def _begin(self, label: str) -> None:
        self._label = label
        self.add(f"{label}:")

    def steps(self, routine: Routine) -> list[str]:
        names = [_constant(step) if step.op == "constant" else f"%v{k}" for k, step in enumerate(routine.steps)]
        for to, step in zip(names, routine.steps, strict=True):
            args = [names[arg] for arg in step.args]
            if step.op in _SPELLINGS:
                *first, last = (text.format(*args, to=to) for text in _SPELLINGS[step.op])
                self.add(*(f"{to}.{k} = {text}" for k, text in enumerate(first)), f"{to} = {last}")
            elif step.op == "library":
                self.add(f"{to} = {_intrinsic(step.detail, *args)}")
            elif step.op == "result":
                source = routine.steps[step.args[0]]
                callee = source.detail.body if source.op == "loop" else source.detail
                self.add(f"{to} = extractvalue {_result_type(callee)} {args[0]}, {step.detail}")
            elif step.op == "loop":
                self._loop(to, step.detail, args)
            elif step.op == "call" and routine.steps[step.args[0]].op == "constant":
                self.add(f"{to} = {self._module.call(step.detail, args[1:])}")
            elif step.op == "call":
                self._call_if_needed(to, step.detail, args[0], args[1:])
        return [names[result] for result in routine.results]

    def _call_if_needed(self, to: str, routine: Routine, mask: str, args: list[str]) -> None:
        before = self._label
        self.add(f"{to}.any = call i1 @llvm.vector.reduce.or.v{LANES}i1({_MASKS} {mask})")
        self.add(f"br i1 {to}.any, label {to}.call, label {to}.after")
        self._begin(f"{to[1:]}.call")
        self.add(f"{to}.called = {self._module.call(routine, args)}", f"br label {to}.after")
        self._begin(f"{to[1:]}.after")
        self.add(f"{to} = phi {_result_type(routine)} [zeroinitializer, %{before}], [{to}.called, {to}.call]")

    def _loop(self, to: str, loop: Loop, args: list[str]) -> None:
        before, width, carried = self._label, len(loop.table[0]), len(loop.body.results)
        self.add(f"br label {to}.loop")
        self._begin(f"{to[1:]}.loop")
        self.add(f"{to}.row = phi i64 [0, %{before}], [{to}.row.next, {to}.loop]")
        for k in range(carried):
            self.add(f"{to}.state{k} = phi {_FLOATS} [{args[k]}, %{before}], [{to}.next{k}, {to}.loop]")
        for k in range(width):
            cell = f"{to}.cell{k}"
            self.add(
                f"{cell}.at = getelementptr [{width} x double], ptr {self._module.table(loop)}, i64 {to}.row, i64 {k}",
                f"{cell}.one = load <1 x double>, ptr {cell}.at",
                f"{cell} = shufflevector <1 x double> {cell}.one, <1 x double> poison, <{LANES} x i32> zeroinitializer",
            )
        passed = [*(f"{to}.cell{k}" for k in range(width)), *(f"{to}.state{k}" for k in range(carried))]
        self.add(f"{to} = {self._module.call(loop.body, passed + args[carried:])}")
        self.add(*(f"{to}.next{k} = extractvalue {_result_type(loop.body)} {to}, {k}" for k in range(carried)))
        self.add(f"{to}.row.next = add i64 {to}.row, 1", f"{to}.more = icmp slt i64 {to}.row.next, {len(loop.table)}")
        self.add(f"br i1 {to}.more, label {to}.loop, label {to}.after")
        self._begin(f"{to[1:]}.after")
