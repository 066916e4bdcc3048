"""The immutable expression graph. Equal expressions are the same object, so ``is`` compares them.

Nothing is simplified but arithmetic on exact constants, because ``x/x`` must stay undefined at 0.

==================================  =====================================================================
``op``                              meaning
==================================  =====================================================================
number, variable, infinity          leaves; ``value`` is the Fraction, the name, or the sign
pi, undefined, true, false          leaves
add, sub, mul, div, neg, pow        arithmetic
a name in ``FORMULAS``              that function, with every default filled in
if                                  (condition, then, otherwise); only the chosen branch is evaluated
diff                                (body, variable, at): the derivative of order ``value``, taken at ``at``
integral                            (body, variable, low, high)
lt, le, eq, ne                      comparisons
and, or, not                        evaluated left to right, stopping early as in Python
is_integer, defined                 conditions on one value; ``defined`` is true or undefined, never false
==================================  =====================================================================
"""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

Operand: TypeAlias = "Expr | Fraction | int | float"

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "lt": operator.lt,
    "le": operator.le,
    "eq": operator.eq,
    "ne": operator.ne,
}
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
}
BINDERS = ("diff", "integral")
MAX_EXACT_BITS = 1 << 17


class Expr:
    """A node. Make one with ``number``, ``variable``, ``apply`` or Python's operators."""

    __slots__ = ("__weakref__", "args", "depth", "free", "has_infinity", "op", "value")

    def __init__(self, op: str, args: tuple[Expr, ...], value: Any) -> None:
        self.op, self.args, self.value = op, args, value
        self.depth: int = 1 + max((arg.depth for arg in args), default=0)
        self.has_infinity: bool = op == "infinity" or any(arg.has_infinity for arg in args)
        self.free: frozenset[str]
        if op in BINDERS:
            self.free = (args[0].free - args[1].free).union(*(arg.free for arg in args[2:]))
        else:
            self.free = frozenset([value] if op == "variable" else []).union(*(arg.free for arg in args))

    def __reduce__(self) -> tuple[Any, ...]:
        return node, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        if self.args:
            return f"{self.op}({', '.join(map(repr, self.args))})"
        return str(self.value) if self.op in ("number", "variable") else self.op

    def __bool__(self) -> bool:
        raise TypeError("an expression has no truth value until it is evaluated")

    def __add__(self, other: Operand) -> Expr:
        return apply("add", self, other)

    def __radd__(self, other: Operand) -> Expr:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return apply("sub", self, other)

    def __rsub__(self, other: Operand) -> Expr:
        return apply("sub", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return apply("mul", self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return apply("mul", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return apply("div", self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return apply("div", other, self)

    def __pow__(self, other: Operand) -> Expr:
        return apply("pow", self, other)

    def __neg__(self) -> Expr:
        return apply("neg", self)

    def __lt__(self, other: Operand) -> Expr:
        return apply("lt", self, other)

    def __le__(self, other: Operand) -> Expr:
        return apply("le", self, other)

    def __gt__(self, other: Operand) -> Expr:
        return apply("lt", other, self)

    def __ge__(self, other: Operand) -> Expr:
        return apply("le", other, self)


_nodes: WeakValueDictionary[tuple[str, tuple[Expr, ...], Any], Expr] = WeakValueDictionary()
_creating = threading.Lock()


def node(op: str, args: tuple[Expr, ...] = (), value: Any = None) -> Expr:
    """The one node with these parts, with nothing folded."""
    key = (op, args, value)
    found = _nodes.get(key)
    if found is None:
        with _creating:
            found = _nodes.setdefault(key, Expr(op, args, value))
    return found


def number(value: Fraction | int | float) -> Expr:
    return node("number", value=Fraction(value))


def variable(name: str) -> Expr:
    return node("variable", value=name)


ZERO, ONE = number(0), number(1)
PI, UNDEFINED, TRUE, FALSE = node("pi"), node("undefined"), node("true"), node("false")
INFINITY, MINUS_INFINITY = node("infinity", value=1), node("infinity", value=-1)


def truth(holds: bool) -> Expr:
    return TRUE if holds else FALSE


def bit_size(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def apply(op: str, *operands: Operand, value: Any = None) -> Expr:
    """Apply an operation or a named function, folding what exact constants decide."""
    args = tuple(arg if isinstance(arg, Expr) else number(arg) for arg in operands)
    first = args[0]
    if first is TRUE or first is FALSE:
        holds = first is TRUE
        if op == "if":
            return args[1] if holds else args[2]
        if op in ("and", "or"):
            return args[1] if holds == (op == "and") else first
        if op == "not":
            return truth(not holds)
    if op == "and" and args[1] is TRUE:
        return first
    if all(arg.op == "number" for arg in args):
        folded = _fold_numbers(op, [arg.value for arg in args])
        if folded is not None:
            return folded
    return node(op, args, value)


def _fold_numbers(op: str, values: list[Fraction]) -> Expr | None:
    if op in COMPARISONS:
        return truth(COMPARISONS[op](*values))
    if op == "is_integer":
        return truth(values[0].denominator == 1)
    if op in ARITHMETIC and (op != "div" or values[1]) and sum(map(bit_size, values)) <= MAX_EXACT_BITS:
        return number(ARITHMETIC[op](*values))
    if op == "pow":
        base, power = values
        if power.denominator == 1 and (base or power >= 0) and bit_size(base) * abs(power) <= MAX_EXACT_BITS:
            return number(base**power.numerator)
    return None


def rebuild(expr: Expr, args: tuple[Expr, ...]) -> Expr:
    """The same operation on other arguments."""
    return expr if args == expr.args else apply(expr.op, *args, value=expr.value)


def walk(*roots: Expr, descend: Callable[[Expr], bool] = lambda _: True) -> Iterator[Expr]:
    """Each distinct node once, arguments first. A node that fails ``descend`` counts as a leaf."""
    seen: set[Expr] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        expr, ready = stack.pop()
        if ready:
            yield expr
        elif expr not in seen:
            seen.add(expr)
            stack.append((expr, True))
            if descend(expr):
                stack.extend((arg, False) for arg in reversed(expr.args))


def fresh_name(name: str, taken: frozenset[str] | set[str]) -> str:
    while name in taken:
        name += "_"
    return name


def substitute(root: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free variables, all at once. A bound variable is renamed rather than capture one."""
    done: dict[Expr, Expr] = {}
    for expr in walk(root, descend=lambda e: e.op not in BINDERS and not e.free.isdisjoint(values)):
        if expr.free.isdisjoint(values):
            done[expr] = expr
        elif expr.op == "variable":
            done[expr] = values[expr.value]
        elif expr.op in BINDERS:
            body, bound, *outer = expr.args
            inner = {name: values[name] for name in body.free - bound.free if name in values}
            taken = (body.free - bound.free).union(*(value.free for value in inner.values()))
            renamed = variable(fresh_name(bound.value, taken))
            body = substitute(body, inner | {bound.value: renamed})
            done[expr] = rebuild(expr, (body, renamed, *(substitute(arg, values) for arg in outer)))
        else:
            done[expr] = rebuild(expr, tuple(done[arg] for arg in expr.args))
    return done[root]


def conjuncts(condition: Expr) -> list[Expr]:
    """The parts of a chain of ``and``, in order and each once."""
    return [part for part in walk(condition, descend=lambda each: each.op == "and") if part.op != "and"]
