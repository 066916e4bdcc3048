"""An expression as a careful user would write it for each peer: its own functions, and shared parts computed once.

A quantity is its textbook definition, which is quick and loses digits in the tails.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import jax
import jax.scipy.special
import mpmath
import numba
import numexpr
import numpy as np
import scipy.special

from truncverify.expression.definitions import definition
from truncverify.expression.graph import Expr, rebuild, walk

jax.config.update("jax_enable_x64", True)

_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "pow": "**", "lt": "<", "le": "<=", "and": "&", "or": "|"}
_OPERATORS = {op: f"({{0}} {symbol} {{1}})" for op, symbol in _SYMBOLS.items()} | {"neg": "(-{0})", "abs": "abs({0})"}
_PLAIN = ("exp", "log", "log1p", "expm1", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh")
_INVERSES = ("sin", "cos", "tan", "sinh", "tanh")


class Lacking(Exception):
    """The peer has no such function."""


def _calls(prefix: str, *names: str) -> dict[str, str]:
    return {name: f"{prefix}{name}({{0}})" for name in names}


def _scalars(prefix: str) -> dict[str, str]:
    own = _calls(prefix, *_PLAIN, *(f"a{name}" for name in _INVERSES), "erf", "erfc", "gamma")
    return _OPERATORS | own | {"if": "({1} if {0} else {2})", "min": "min({0}, {1})", "max": "max({0}, {1})"}


def _arrays(prefix: str) -> dict[str, str]:
    own = _calls(prefix, *_PLAIN, "log2") | {f"a{name}": f"{prefix}arc{name}({{0}})" for name in _INVERSES}
    return _OPERATORS | own | {"if": prefix + "where({0}, {1}, {2})"}


_NORMAL_CDF = f"(0.5*{{module}}.erfc({-math.sqrt(0.5)}*{{{{0}}}}))"
ARRAYS = _arrays("xp.") | _calls("special.", "erf", "erfc", "gamma", "digamma")
ARRAYS |= {"min": "xp.minimum({0}, {1})", "max": "xp.maximum({0}, {1})", "loggamma": "special.gammaln({0})"}
ARRAYS |= {"normal_cdf": _NORMAL_CDF.format(module="special")}
_NUMBA = _scalars("math.") | {"log2": "math.log2({0})", "loggamma": "math.lgamma({0})"}
_NUMBA |= {"normal_cdf": _NORMAL_CDF.format(module="math")}
_MPMATH = _scalars("mp.") | _calls("mp.", "loggamma", "digamma") | {"normal_cdf": "mp.ncdf({0})"}


@dataclass
class _Writer:
    spellings: dict[str, str]

    def __post_init__(self) -> None:
        self.names: dict[Expr, str] = {}
        self.unfold = cache(self._unfold)

    def _unfold(self, expr: Expr) -> Expr:
        if not expr.args:
            return expr
        expr = rebuild(expr, tuple(map(self.unfold, expr.args)))
        if expr.op in self.spellings or not expr.args:
            return expr
        if (unfolded := definition(expr)) is None:
            raise Lacking(expr.op)
        return self.unfold(unfolded)

    def text(self, expr: Expr) -> str:
        if expr in self.names or expr.op == "variable":
            return self.names.get(expr, expr.value)
        return self.spellings[expr.op].format(*map(self.text, expr.args))

    def lines(self, expr: Expr, constant: Callable[[Expr], str]) -> tuple[list[str], str]:
        """Assignments, and the text of the result. A branch that can be skipped stays inside its conditional."""
        root, lines = self.unfold(expr), []
        self.names = {part: constant(part) for part in walk(root, descend=lambda e: bool(e.free)) if not part.free}
        lazy = self.spellings["if"].startswith("(")
        for part in walk(root, descend=lambda e: bool(e.free) and not (lazy and e.op == "if")):
            if part.free and part.args:
                lines.append(f"v{len(lines)} = {self.text(part)}")
                self.names[part] = f"v{len(lines) - 1}"
        return lines, self.text(root)


def _exactly(expr: Expr):
    if expr.op in ("number", "pi"):
        return +mpmath.pi if expr.op == "pi" else mpmath.mpf(expr.value.numerator) / expr.value.denominator
    return eval(
        _MPMATH[expr.op].format(*"abc"), {"mp": mpmath, **dict(zip("abc", map(_exactly, expr.args), strict=False))}
    )


def _is_whole(expr: Expr) -> bool:
    return expr.op == "number" and expr.value.denominator == 1


def _literal(expr: Expr) -> str:
    return f"({expr.value if _is_whole(expr) else float(_exactly(expr))})"


def _define(parameters: Sequence[str], body: Sequence[str], **names: object) -> Callable:
    exec("\n    ".join([f"def peer({', '.join(parameters)}):", *body]), names)
    return names["peer"]


def on_arrays(expr: Expr, parameters: Sequence[str], xp=np, special=scipy.special) -> Callable:
    lines, result = _Writer(ARRAYS).lines(expr, _literal)
    if xp is np:
        # Temporaries are freed as they would be in one long formula.
        uses = {
            f"v{k}": max(j for j, line in enumerate([*lines, result]) if f"v{k}" in _words(line))
            for k in range(len(lines))
        }
        lines = [
            "; ".join([line, *(f"del {name}" for name in uses if uses[name] == j)]) for j, line in enumerate(lines)
        ]
    return _define(parameters, [*lines, f"return {result}"], xp=xp, special=special)


def _words(line: str) -> list[str]:
    return "".join(letter if letter.isalnum() else " " for letter in line).split()


def on_jax(expr: Expr, parameters: Sequence[str]) -> Callable:
    """It takes arrays that are already JAX's own, and waits for the result."""
    compiled = jax.jit(on_arrays(expr, parameters, jax.numpy, jax.scipy.special))
    return lambda *arrays: compiled(*arrays).block_until_ready()


def on_numexpr(expr: Expr, parameters: Sequence[str]) -> Callable:
    writer = _Writer(_arrays(""))
    root = writer.unfold(expr)
    writer.names = {part: _literal(part) for part in walk(root) if not part.free}
    text = writer.text(root)
    return lambda *arrays: numexpr.evaluate(text, dict(zip(parameters, arrays, strict=True)))


def on_numba(expr: Expr, parameters: Sequence[str]) -> Callable:
    lines, result = _Writer(_NUMBA).lines(expr, _literal)
    loop = [*(f"{name} = {name}_[i]" for name in parameters), *lines, f"out[i] = {result}"]
    body = [f"out = np.empty(len({parameters[0]}_))", "for i in prange(len(out)):", *(f"    {line}" for line in loop)]
    function = _define(
        [f"{name}_" for name in parameters], [*body, "return out"], np=np, math=math, prange=numba.prange
    )
    return numba.njit(function, parallel=True, error_model="numpy")


def on_mpmath(expr: Expr, parameters: Sequence[str]) -> Callable:
    """At the working precision of this call. It takes floats, and its constants are worked out beforehand."""
    constants: dict[str, object] = {}

    def constant(part: Expr) -> str:
        constants[name := f"c{len(constants)}"] = int(part.value) if _is_whole(part) else _exactly(part)
        return name

    lines, result = _Writer(_MPMATH).lines(expr, constant)
    conversions = [f"{name} = mp.mpf({name})" for name in parameters]
    return _define(parameters, [*conversions, *lines, f"return {result}"], mp=mpmath, **constants)
