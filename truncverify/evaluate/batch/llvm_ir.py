"""A float program as LLVM IR on vectors. LLVM fits the vectors to whatever registers the processor has."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from functools import cache

from truncverify.evaluate.batch.program import Loop, Routine, Step

_INTRINSICS = {"fabs": 1, "sqrt": 1, "rint": 1, "sin": 1, "cos": 1, "copysign": 2, "fma": 3, "fmuladd": 3}
# The types are named once for each module.
_FLOATS, _MASKS, _INTEGERS = "%Floats", "%Masks", "%Integers"
_BIT_OPERATIONS = {"bit_add": "add", "bit_mul": "mul", "bit_and": "and", "bit_xor": "xor", "shl": "shl", "shr": "lshr"}


@cache
def _declarations(lanes: int) -> str:
    return "\n".join(
        [
            f"{_FLOATS} = type <{lanes} x double>\n{_MASKS} = type <{lanes} x i1>\n{_INTEGERS} = type <{lanes} x i64>",
            *(f"declare {_FLOATS} @llvm.{name}({', '.join([_FLOATS] * n)})" for name, n in _INTRINSICS.items()),
            f"declare i1 @llvm.vector.reduce.or({_MASKS})",
        ]
    )


def _intrinsic(name: str, *args: str) -> str:
    return f"call {_FLOATS} @llvm.{name}({_arguments(args)})"


def _arguments(args: Sequence[str]) -> str:
    return ", ".join(f"{_FLOATS} {arg}" for arg in args)


def _choice(mask: str, then: str, otherwise: str) -> str:
    return f"select {_MASKS} {mask}, {_FLOATS} {then}, {_FLOATS} {otherwise}"


# The last instruction of each gives its value. {0}, {1} and {2} are the arguments, and {to} is a fresh name.
_SPELLINGS = {
    **{op: [f"f{op} {_FLOATS} {{0}}, {{1}}"] for op in ("add", "sub", "mul", "div")},
    **{op: [f"fcmp o{op} {_FLOATS} {{0}}, {{1}}"] for op in ("lt", "le", "eq")},
    **{op: [f"{op} {_MASKS} {{0}}, {{1}}"] for op in ("and", "or")},
    **{op: [f"{name} {_INTEGERS} {{0}}, {{1}}"] for op, name in _BIT_OPERATIONS.items()},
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
}


def _double(value: float) -> str:
    # A NaN of all ones can be set by an "or" with the mask, which is cheaper than a blend.
    return f"double 0x{'f' * 16 if math.isnan(value) else struct.pack('>d', value).hex()}"


def _constant(step: Step) -> str:
    if step.kind == "float":
        return f"splat ({_double(step.detail)})"
    return f"splat ({'i1' if step.kind == 'mask' else 'i64'} {int(step.detail)})"


def _result_type(routine: Routine) -> str:
    return f"{{{', '.join([_FLOATS] * len(routine.results))}}}"


class Module:
    """The text of one module, whose function is named ``entry``.

    It calls shared recipes by their addresses. Without ``address_of`` it holds them itself, and can run anywhere.
    """

    def __init__(self, lanes: int, address_of: Callable[[Routine, int], int] | None = None) -> None:
        self.lanes, self._address_of = lanes, address_of
        self._parts = [_declarations(lanes)]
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
            body.add(f"%x{k} = load {_FLOATS}, ptr %at{k}, align 1")
        for k, result in enumerate(body.steps(routine, [f"%x{k}" for k in range(routine.arity)]), routine.arity):
            body.add(f"store {_FLOATS} {result}, ptr %at{k}, align 1")
        lines = [
            "define void @entry(i64 %count, ptr %operands) nounwind {\nstart:",
            *(
                f"%slot{k} = getelementptr ptr, ptr %operands, i64 {k}\n%base{k} = load ptr, ptr %slot{k}"
                for k in operands
            ),
            "br label %next",
            *body.lines,
            f"br label %stored\nstored:\n%i.next = add i64 %i, {self.lanes}",
            "%more = icmp slt i64 %i.next, %count\nbr i1 %more, label %next, label %done\ndone:\nret void\n}",
        ]
        return "\n".join(self._parts + lines)

    def function(self, routine: Routine) -> str:
        if routine not in self._names:
            if routine.shared and self._address_of:
                self._names[routine] = f"inttoptr (i64 {self._address_of(routine, self.lanes)} to ptr)"
            else:
                self._names[routine] = f"@routine{len(self._names)}"
                self._define(routine, self._names[routine])
        return self._names[routine]

    def table(self, loop: Loop) -> str:
        if loop not in self._names:
            name = self._names[loop] = f"@table{len(self._names)}"
            cells = [_double(cell) for row in loop.table for cell in row]
            self._parts.append(f"{name} = private constant [{len(cells)} x double] [{', '.join(cells)}]")
        return self._names[loop]

    def _define(self, routine: Routine, name: str) -> None:
        body, returned, packed = _Body(self, "start"), _result_type(routine), "poison"
        parameters = [f"%x{k}" for k in range(routine.arity)]
        for index, result in enumerate(body.steps(routine, parameters)):
            body.add(f"%packed{index} = insertvalue {returned} {packed}, {_FLOATS} {result}, {index}")
            packed = f"%packed{index}"
        head = f"define fastcc {returned} {name}({_arguments(parameters)}) nounwind {{"
        self._parts += [head, *body.lines, f"ret {returned} {packed}\n}}"]


class _Body:
    """The instructions of one function."""

    def __init__(self, module: Module, label: str) -> None:
        self._module, self._label, self.lines = module, label, [f"{label}:"]

    def add(self, *lines: str) -> None:
        self.lines += lines

    def _begin(self, label: str) -> None:
        self._label = label
        self.add(f"{label}:")

    def steps(self, routine: Routine, parameters: Sequence[str], prefix: str = "%v") -> list[str]:
        """Write a routine out here, and give the names of its results."""
        names = list(parameters)
        bundles: dict[int, list[str]] = {}
        for place, step in enumerate(routine.steps[routine.arity :], routine.arity):
            to, args = f"{prefix}{place}", [names[arg] for arg in step.args]
            if step.op in _SPELLINGS:
                *first, last = (text.format(*args, to=to) for text in _SPELLINGS[step.op])
                self.add(*(f"{to}.{k} = {text}" for k, text in enumerate(first)), f"{to} = {last}")
            elif step.op == "constant":
                to = _constant(step)
            elif step.op == "library":
                self.add(f"{to} = {_intrinsic(step.detail, *args)}")
            elif step.op == "result":
                to = bundles[step.args[0]][step.detail]
            elif step.op == "loop":
                bundles[place] = self._loop(to, step.detail, args)
            elif step.op == "repeat":
                bundles[place] = self._repeat(to, step.detail, args[0], args[1:])
            elif routine.steps[step.args[0]].op != "constant":
                bundles[place] = self._call_if_needed(to, step.detail, args[0], args[1:])
            else:
                bundles[place] = self._call(to, step.detail, args[1:])
            names.append(to)
        return [names[result] for result in routine.results]

    def _call(self, to: str, routine: Routine, args: Sequence[str]) -> list[str]:
        returned, results = _result_type(routine), [f"{to}.result{k}" for k in range(len(routine.results))]
        self.add(f"{to} = call fastcc {returned} {self._module.function(routine)}({_arguments(args)})")
        self.add(*(f"{result} = extractvalue {returned} {to}, {k}" for k, result in enumerate(results)))
        return results

    def _call_if_needed(self, to: str, routine: Routine, mask: str, args: list[str]) -> list[str]:
        before = self._label
        self.add(f"{to}.any = call i1 @llvm.vector.reduce.or({_MASKS} {mask})")
        # Told that the call is rare, LLVM saves its registers inside the branch instead of before it.
        self.add(f'br i1 {to}.any, label {to}.call, label {to}.after, !prof !{{!"branch_weights", i32 1, i32 1000}}')
        self._begin(f"{to[1:]}.call")
        results = self._call(to, routine, args)
        self.add(f"br label {to}.after")
        self._begin(f"{to[1:]}.after")
        self.add(*(f"{r}.or0 = phi {_FLOATS} [zeroinitializer, %{before}], [{r}, {to}.call]" for r in results))
        return [f"{result}.or0" for result in results]

    def _iterate(self, to: str, count: str, start: list[str], advance: Callable[[list[str]], list[str]]) -> list[str]:
        """A loop in which ``{to}.row`` counts up from 0."""
        before, state = self._label, [f"{to}.state{k}" for k in range(len(start))]
        self.add(f"br label {to}.loop")
        self._begin(f"{to[1:]}.loop")
        head = len(self.lines)
        results = advance(state)
        self.lines[head:head] = [
            f"{to}.row = phi i64 [0, %{before}], [{to}.row.next, %{self._label}]",
            *(
                f"{name} = phi {_FLOATS} [{first}, %{before}], [{result}, %{self._label}]"
                for name, first, result in zip(state, start, results, strict=True)
            ),
        ]
        self.add(f"{to}.row.next = add i64 {to}.row, 1", f"{to}.more = icmp slt i64 {to}.row.next, {count}")
        self.add(f"br i1 {to}.more, label {to}.loop, label {to}.after")
        self._begin(f"{to[1:]}.after")
        return results

    def _repeat(self, to: str, body: Routine, count: str, args: list[str]) -> list[str]:
        start, fixed = args[: len(body.results)], args[len(body.results) :]
        self.add(
            f"{to}.times = extractelement {_FLOATS} {count}, i32 0", f"{to}.count = fptosi double {to}.times to i64"
        )
        return self._iterate(to, f"{to}.count", start, lambda state: self.steps(body, state + fixed, f"{to}_"))

    def _loop(self, to: str, loop: Loop, args: list[str]) -> list[str]:
        width, carried, table = len(loop.table[0]), len(loop.body.results), self._module.table(loop)
        cells, spread = [f"{to}.cell{k}" for k in range(width)], f"<{self._module.lanes} x i32> zeroinitializer"

        def advance(state: list[str]) -> list[str]:
            for k, cell in enumerate(cells):
                self.add(
                    f"{cell}.at = getelementptr [{width} x double], ptr {table}, i64 {to}.row, i64 {k}",
                    f"{cell}.one = load <1 x double>, ptr {cell}.at",
                    f"{cell} = shufflevector <1 x double> {cell}.one, <1 x double> poison, {spread}",
                )
            return self._call(to, loop.body, cells + state + args[carried:])

        return self._iterate(to, str(len(loop.table)), args[:carried], advance)
