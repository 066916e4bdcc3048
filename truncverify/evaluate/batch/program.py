"""The float program that every back end reads. Python functions of ``Value`` are traced into ``Routine``.

Arithmetic is IEEE float64, never reordered, and fused only in ``muladd``.

===============================  ==========================================================================
``op``                           meaning
===============================  ==========================================================================
parameter, constant              leaves; ``detail`` is the position or the number
add, sub, mul, div, neg          arithmetic
abs, sqrt, rint, copysign        as in C
muladd                           a*b + c, fused where the hardware can
product_error                    exactly what rounding took from a*b
at_most, at_least                the first argument, clipped; its NaN stays, while a NaN limit is unspecified
lt, le, eq                       comparisons, false on NaN
and, or, not, select             masks and their use
to_bits, from_bits               a float's bits as an unsigned integer, and back
bit_add, bit_mul, shl, shr       arithmetic on those integers, modulo 2**64
bit_and, bit_xor                 logic on their bits
library                          the C library's function ``detail``
call                             (mask, arguments...): the routine ``detail``, needed only where the mask holds
loop                             (state..., fixed...): state = routine(row, state, fixed) for each row of a table
repeat                           (count, state..., fixed...): state = routine(state, fixed), count times
result                           result number ``detail`` of a call or a loop
===============================  ==========================================================================
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, wraps
from typing import Any, Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["float", "mask", "bits", "results"]
Operand: TypeAlias = "Value | float"


class Value:
    """One number, or one mask, at each point of a batch."""

    __slots__ = ("args", "detail", "kind", "op")

    def __init__(self, op: str, *args: Operand, detail: Any = None, kind: Kind = "float") -> None:
        self.op, self.detail, self.kind = op, detail, kind
        self.args: tuple[Value, ...] = tuple(map(as_value, args))

    def __bool__(self) -> bool:
        raise TypeError("a recipe chooses with select, not with 'if'")

    def __add__(self, other: Operand) -> Value:
        return Value("add", self, other)

    def __sub__(self, other: Operand) -> Value:
        return self if known(other) == 0 else Value("sub", self, other)

    def __rsub__(self, other: float) -> Value:
        return Value("sub", other, self)

    def __mul__(self, other: Operand) -> Value:
        return self if known(other) == 1 else Value("mul", self, other)

    def __truediv__(self, other: Operand) -> Value:
        divisor = known(other)
        if divisor is not None and abs(math.frexp(divisor)[0]) == 0.5 and math.isfinite(1 / divisor):
            return self * (1 / divisor)
        return Value("div", self, other)

    def __rtruediv__(self, other: float) -> Value:
        return Value("div", other, self)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Value:
        return Value("neg", self)

    def __abs__(self) -> Value:
        if (constant := known(self)) is not None:
            return as_value(abs(constant))
        return abs(self.args[0]) if self.op in ("neg", "abs") else Value("abs", self)

    def __lt__(self, other: Operand) -> Value:
        return Value("lt", self, other, kind="mask")

    def __le__(self, other: Operand) -> Value:
        return Value("le", self, other, kind="mask")

    def __gt__(self, other: Operand) -> Value:
        return Value("lt", other, self, kind="mask")

    def __ge__(self, other: Operand) -> Value:
        return Value("le", other, self, kind="mask")

    def __and__(self, other: Value) -> Value:
        if self is ALWAYS or other is NEVER:
            return other
        return self if other is ALWAYS or self is NEVER else Value("and", self, other, kind="mask")

    def __or__(self, other: Value) -> Value:
        if self is NEVER or other is ALWAYS:
            return other
        return self if other is NEVER or self is ALWAYS else Value("or", self, other, kind="mask")

    def __invert__(self) -> Value:
        return NEVER if self is ALWAYS else ALWAYS if self is NEVER else Value("not", self, kind="mask")


def as_value(operand: Operand) -> Value:
    return operand if isinstance(operand, Value) else Value("constant", detail=float(operand))


def known(operand: Operand) -> float | None:
    """The number that an operand is at every point, if it is a constant."""
    if not isinstance(operand, Value):
        return operand
    return operand.detail if operand.op == "constant" else None


ALWAYS, NEVER = Value("constant", detail=True, kind="mask"), Value("constant", detail=False, kind="mask")


def select(mask: Value, then: Operand, otherwise: Operand) -> Value:
    if mask is ALWAYS or mask is NEVER:
        return as_value(then if mask is ALWAYS else otherwise)
    return Value("select", mask, then, otherwise)


def equal(left: Operand, right: Operand) -> Value:
    return Value("eq", left, right, kind="mask")


def is_number(x: Value) -> Value:
    """False on NaN."""
    constant = known(x)
    return equal(x, x) if constant is None else NEVER if math.isnan(constant) else ALWAYS


def is_finite(x: Value) -> Value:
    constant = known(x)
    return abs(x) < math.inf if constant is None else ALWAYS if math.isfinite(constant) else NEVER


def _primitive(op: str) -> Callable[..., Value]:
    return lambda *args: Value(op, *args)


sqrt, rint, copysign = _primitive("sqrt"), _primitive("rint"), _primitive("copysign")
muladd, product_error = _primitive("muladd"), _primitive("product_error")
at_most, at_least, from_bits = _primitive("at_most"), _primitive("at_least"), _primitive("from_bits")


def clip(x: Value, low: Operand, high: Operand) -> Value:
    return at_most(at_least(x, low), high)


def bits(op: str, *args: Value | int) -> Value:
    """An operation whose result is an unsigned 64-bit integer."""
    values = (arg if isinstance(arg, Value) else Value("constant", detail=arg % 2**64, kind="bits") for arg in args)
    return Value(op, *values, kind="bits")


def whole_power(x: Value, exponent: int) -> Value:
    """x to a power of at least 1, by squaring."""
    if exponent == 1:
        return x
    half = whole_power(x, exponent // 2)
    return half * half * x if exponent % 2 else half * half


class Step(NamedTuple):
    """An operation on the results of earlier steps."""

    op: str
    args: tuple[int, ...]
    detail: Any
    kind: Kind


@dataclass(frozen=True, eq=False)
class Routine:
    """A function from floats to floats, without repeated or unused steps. Its parameters are its first steps."""

    arity: int
    steps: tuple[Step, ...]
    results: tuple[int, ...]
    native: str | None = None
    """The C name of this function. A back end with an accurate version of its own may use that."""
    shared: bool = False
    """Whether it is a recipe that lives as long as the process, and so is worth compiling apart."""

    def callees(self) -> Iterator[tuple[Routine, int]]:
        """Each routine that this one runs, and how many times. A repeat counts as one."""
        for step in self.steps:
            if step.op in ("call", "repeat"):
                yield step.detail, 1
            elif step.op == "loop":
                yield step.detail.body, len(step.detail.table)

    @cached_property
    def size(self) -> int:
        """How many operations there are to compile, shared recipes aside."""
        own = sum(step.op not in ("parameter", "constant", "result") for step in self.steps)
        return own + sum(callee.size for callee, _ in self.callees() if not callee.shared)

    @cached_property
    def cost(self) -> int:
        """About how many operations one point takes."""
        return self.size + sum(callee.cost * times for callee, times in self.callees())


@dataclass(frozen=True, eq=False)
class Loop:
    body: Routine
    table: tuple[tuple[float, ...], ...]


def trace(
    function: Callable[..., Value | Sequence[Value]], arity: int, *, native: str | None = None, shared: bool = False
) -> Routine:
    """Run a function on ``arity`` parameters and record what its results need."""
    parameters = [Value("parameter", detail=position) for position in range(arity)]
    returned = function(*parameters)
    results = [returned] if isinstance(returned, Value) else list(returned)
    steps = [Step("parameter", (), position, "float") for position in range(arity)]
    places = {parameter: position for position, parameter in enumerate(parameters)}
    numbered: dict[object, int] = {}
    stack = results[::-1]
    while stack:
        value = stack[-1]
        if waiting := [arg for arg in reversed(value.args) if arg not in places]:
            stack += waiting
        elif stack.pop() not in places:
            assert value.op != "parameter", "a routine may use only its own parameters"
            step = Step(value.op, tuple(places[arg] for arg in value.args), value.detail, value.kind)
            # As numbers, 0.0 equals -0.0 and NaN equals nothing.
            places[value] = numbered.setdefault(repr(step.detail) if step.op == "constant" else step, len(steps))
            if places[value] == len(steps):
                steps.append(step)
    return Routine(arity, tuple(steps), tuple(places[result] for result in results), native, shared)


@cache
def shared_routine(function: Callable[..., Any], native: str | None = None) -> Routine:
    return trace(function, function.__code__.co_argcount, native=native, shared=True)


def _results(step: Value, routine: Routine) -> list[Value]:
    return [Value("result", step, detail=index) for index in range(len(routine.results))]


def call(routine: Routine, *args: Operand, where: Value = ALWAYS) -> list[Value]:
    """A routine's results. They are unspecified outside ``where``, which lets a back end skip the work."""
    assert len(args) == routine.arity
    return _results(Value("call", where, *args, detail=routine, kind="results"), routine)


def loop(
    body: Routine, table: Sequence[tuple[float, ...]], state: Sequence[Operand], fixed: Sequence[Operand]
) -> list[Value]:
    """The state after ``state = body(*row, *state, *fixed)`` for each row of the table."""
    assert len(state) == len(body.results)
    assert len(table[0]) + len(state) + len(fixed) == body.arity
    return _results(Value("loop", *state, *fixed, detail=Loop(body, tuple(table)), kind="results"), body)


def repeat(body: Routine, count: Value, state: Sequence[Operand], fixed: Sequence[Operand]) -> list[Value]:
    """The state after ``count`` times ``state = body(*state, *fixed)``. The count is at least 1, and one for all."""
    assert len(state) == len(body.results)
    return _results(Value("repeat", count, *state, *fixed, detail=body, kind="results"), body)


def recipe(function: Callable[..., Value], native: str | None = None) -> Callable[..., Value]:
    """Make a function a routine of its own, traced on first use, so that its code exists once."""

    @wraps(function)
    def called(*args: Operand, where: Value = ALWAYS) -> Value:
        return call(shared_routine(function, native), *args, where=where)[0]

    return called


def native_recipe(function: Callable[..., Value]) -> Callable[..., Value]:
    """A recipe for the C function of the same name, which NumPy and CUDA already compute well."""
    return recipe(function, function.__name__)
