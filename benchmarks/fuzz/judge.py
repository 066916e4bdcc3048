"""What a claim does at one point, by Python's parser, Fraction and mpmath. It shares no code with truncverify.

A claim is a dict with ``statement``, ``assume`` and ``integers``, and a point maps names to text. Whatever depends on
rounding is "unknown": each sign that is looked at must come from the same value at two precisions.
"""

import ast
import math
import operator
import re
from fractions import Fraction
from functools import lru_cache

from mpmath import mp

RELATIONS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
RELATIONS |= {ast.Eq: operator.eq, ast.NotEq: operator.ne}
ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}

_ODD = ("sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh", "erf", "log1p", "expm1")
_EXACT = {(name, 0): 0 for name in _ODD} | {(name, 0): 1 for name in ("exp", "cos", "cosh", "erfc")}
_EXACT |= {("log", 1): 0, ("acos", 1): 0, ("normal_cdf", 0): 0.5, ("loggamma", 1): 0, ("loggamma", 2): 0}
_EXACT |= {("gamma", n + 1): math.factorial(n) for n in range(20)}
_FUNCTIONS = {name: getattr(mp, name) for name, _ in _EXACT if name != "normal_cdf"}
_FUNCTIONS |= {"digamma": mp.digamma, "normal_cdf": mp.ncdf, "normal_pdf": mp.npdf}
_DEFINED = {
    "sqrt": "u**(1/2)",
    "abs": "u if u >= 0 else -u",
    "log2": "log(u)/log(2)",
    "sigmoid": "1/(1 + exp(-u))",
    "softplus": "log1p(exp(u))",
    "factorial": "gamma(u + 1)",
}
_DOMAINS = {"log": "u > 0", "loggamma": "u > 0", "log1p": "u > -1", "atanh": "-1 < u < 1", "tan": "cos(u) != 0"}
_DOMAINS |= dict.fromkeys(("asin", "acos"), "-1 <= u <= 1")
_DOMAINS |= dict.fromkeys(("gamma", "digamma"), "u > 0 or not is_integer(u)")
_SLOW_GROWING = ("log", "log1p", "atan", "asinh", "loggamma", "digamma")
FUNCTIONS = (*_FUNCTIONS, *_DEFINED)
CONSTANTS = {"pi": mp.pi, "E": mp.e, "e": mp.e, "oo": mp.inf}
_DECIMAL = re.compile(r"(?<![\w.])(?:\d+\.\d*|\.\d+|\d+(?=e[-+]?\d))(?:e[-+]?\d+)?")


class Undefined(Exception):
    pass


class Unknown(Exception):
    pass


def exact_text(text: str) -> str:
    """Python would round a decimal."""
    return _DECIMAL.sub(lambda match: f"({Fraction(match[0])})", text).replace("^", "**")


@lru_cache(maxsize=4096)
def parse(text: str) -> ast.expr:
    return ast.parse(exact_text(text), mode="eval").body


def variables(claim: dict) -> list[str]:
    def free(node: ast.AST) -> set[str]:
        match node:
            case ast.Name(name):
                return {name} - CONSTANTS.keys()
            case ast.Call(ast.Name("integral"), [body, bound, low, high]):
                return free(body) - free(bound) | free(low) | free(high)
        return set().union(*map(free, node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)))

    return sorted(set().union(*(free(parse(text)) for text in (claim["statement"], *claim["assume"]))))


def real(value):
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def combined(operation, left, right):
    exact = isinstance(left, Fraction) and isinstance(right, Fraction)
    return operation(left, right) if exact else operation(real(left), real(right))


class Reading:
    """One evaluation at mpmath's current precision."""

    def __init__(self) -> None:
        self.looked_at = []
        """The rounded numbers whose signs were used."""

    def sign(self, value) -> int:
        if not isinstance(value, Fraction):
            if not value or mp.isnan(value):
                raise Unknown
            self.looked_at.append(value)
        return (value > 0) - (value < 0)

    def is_integer(self, value) -> bool:
        return value.denominator == 1 if isinstance(value, Fraction) else not self.sign(value - mp.nint(value))

    def holds(self, node: ast.expr, point: dict) -> bool:
        match node:
            case ast.BoolOp(op, parts):
                return (all if isinstance(op, ast.And) else any)(self.holds(part, point) for part in parts)
            case ast.UnaryOp(ast.Not(), inner):
                return not self.holds(inner, point)
            case ast.Call(ast.Name("is_integer"), [inner]):
                return self.is_integer(self.value(inner, point))
            case ast.Compare(first, ops, others):
                for op, sides in zip(ops, zip([first, *others], others, strict=False), strict=True):
                    gap = self.sum(operator.sub, *(self.value(side, point) for side in sides))
                    if not RELATIONS[type(op)](self.sign(gap), 0):
                        return False
                return True
        raise Unknown

    def value(self, node: ast.expr, point: dict):
        match node:
            case ast.Constant(number):
                return Fraction(number)
            case ast.Name(name):
                return point[name] if name in point else +CONSTANTS[name]
            case ast.UnaryOp(ast.USub(), inner):
                return -self.value(inner, point)
            case ast.BinOp(left, op, right):
                return self.arithmetic(type(op), self.value(left, point), self.value(right, point))
            case ast.IfExp(test, then, otherwise):
                return self.value(then if self.holds(test, point) else otherwise, point)
            case ast.Call(ast.Name("diff"), [body, ast.Name(name), *order]):
                return self.derivative(body, name, order[0].value if order else 1, point)
            case ast.Call(ast.Name("integral"), [body, ast.Name(name), low, high]):
                return self.integral(body, name, [real(self.value(end, point)) for end in (low, high)], point)
            case ast.Call(ast.Name("min" | "max" as name), arguments):
                values = [self.value(argument, point) for argument in arguments]
                exact = all(isinstance(value, Fraction) for value in values)
                return (min if name == "min" else max)(values, key=None if exact else real)
            case ast.Call(ast.Name(name), [argument]) if name in FUNCTIONS:
                return self.function(name, self.value(argument, point))
        raise Unknown

    def sum(self, operation, left, right):
        total = combined(operation, left, right)
        if not isinstance(total, Fraction) and left and not abs(total) >= abs(real(left)) * mp.eps**0.75:
            raise Unknown
        return total

    def arithmetic(self, op: type, left, right):
        if op is ast.Pow:
            return self.power(left, right)
        if op in (ast.Add, ast.Sub):
            return self.sum(ARITHMETIC[op], left, right)
        if op is ast.Div and not self.sign(right):
            raise Undefined
        if any(isinstance(factor, Fraction) and not factor for factor in (left, right)):
            return Fraction(0)
        return combined(ARITHMETIC[op], left, right)

    def power(self, base, exponent):
        if not (sign := self.sign(base)):
            if self.sign(exponent) < 0:
                raise Undefined
            return Fraction(not exponent)
        if sign < 0 and not self.is_integer(exponent):
            raise Undefined
        if abs(exponent) > 10**6:
            raise Unknown
        rounded = real(base) ** real(exponent)
        if isinstance(exponent, Fraction) and (not exponent or (isinstance(base, Fraction) and abs(exponent) < 50)):
            if exponent.denominator == 1:
                return base**exponent.numerator if exponent else Fraction(1)
            if exponent.denominator < 10:
                parts = (int(mp.nint(mp.root(part, exponent.denominator))) for part in base.as_integer_ratio())
                if (root := Fraction(*parts)) ** exponent.denominator == base:
                    return root**exponent.numerator
        return base if isinstance(base, Fraction) and base == 1 else rounded

    def function(self, name: str, argument):
        if name in _DEFINED:
            return self.value(parse(_DEFINED[name]), {"u": argument})
        if name in _DOMAINS and not self.holds(parse(_DOMAINS[name]), {"u": argument}):
            raise Undefined
        if isinstance(argument, Fraction) and (name, argument) in _EXACT:
            return Fraction(_EXACT[name, argument])
        if not -(10**40 if name == "exp" else 10**6) < argument < (math.inf if name in _SLOW_GROWING else 10**6):
            raise Unknown
        if not (value := _FUNCTIONS[name](real(argument))):
            raise Unknown
        return value

    def derivative(self, body: ast.expr, name: str, order: int, point: dict):
        """Difference quotients from each side on which the body is defined. They must settle, and agree."""
        if not isinstance(point[name], Fraction):
            raise Unknown
        self.value(body, point)
        step, sides = Fraction(1, 10 ** (mp.dps // (2 * order + 2))), []
        for side in (step, -step):
            try:
                fine, coarse = (self.quotients(body, name, order, point, size) for size in (side, side * 10**4))
            except Undefined:
                continue
            if any(abs(a) > 20 * abs(b) + 1 for a, b in zip(fine, coarse, strict=True)):
                raise Undefined
            sides.append(fine)
        if not sides:
            raise Unknown
        for right, left in zip(sides[0], sides[-1], strict=True):
            if abs(right - left) > real(step) ** 0.5 * (1 + abs(right)) and self.sign(right - left):
                raise Undefined
        return sides[0][-1]

    def quotients(self, body: ast.expr, name: str, order: int, point: dict, step: Fraction) -> list:
        values = [real(Reading().value(body, point | {name: point[name] + k * step})) for k in range(order + 1)]
        return [mp.difference(values, n) / real(step) ** n for n in range(1, order + 1)]

    def integral(self, body: ast.expr, name: str, ends: list, point: dict):
        """It never tells that one diverges."""

        def integrand(t):
            with mp.workdps(3 * mp.dps):
                return real(Reading().value(body, point | {name: t}))

        # Quadrature misses, without a warning, what happens on a far smaller or larger scale.
        if any(value and not 1 / 30 < abs(value) < 30 for value in point.values()):
            raise Unknown
        digits = 12 + mp.dps // 20
        try:
            with mp.workdps(digits):
                value, error = mp.quad(integrand, ends, error=True, maxdegree=4)
        except Undefined:
            raise Unknown from None
        # mpmath never estimates an error above 1, even where the integral diverges.
        if not value or not error < min(abs(value), 1000) * 1e-9:
            raise Unknown
        # So that a tie gives different numbers at the two precisions, even if mpmath understates its error.
        return value + abs(value) * 1e-8 * mp.cos(mp.dps)

    def status(self, claim: dict, point: dict[str, str]) -> str:
        try:
            values = {name: self.value(parse(text), {}) for name, text in point.items()}
            whole = all(self.is_integer(values[name]) for name in claim["integers"])
            if not (whole and all(self.holds(parse(text), values) for text in claim["assume"])):
                return "inadmissible"
        except Undefined:
            return "inadmissible"
        try:
            return "holds" if self.holds(parse(claim["statement"]), values) else "fails"
        except Undefined:
            return "undefined"


def status(claim: dict, point: dict[str, str], *, hasty: bool = False) -> str:
    """One of "holds", "fails", "undefined", "inadmissible" and "unknown". A ``hasty`` "holds" is not confirmed."""
    # A witness leaves out a variable that occurs only in a branch that is never taken.
    point = dict.fromkeys(variables(claim), "1") | point
    rough, fine = Reading(), Reading()
    try:
        digits = min(60 + 4 * max((len(exact_text(text)) for text in point.values()), default=0), 1000)
        with mp.workdps(digits):
            first = rough.status(claim, point)
        if hasty and first == "holds":
            return first
        with mp.workdps(2 * digits):
            second = fine.status(claim, point)
    except (Unknown, OverflowError, ValueError):
        return "unknown"
    agree = first == second and len(rough.looked_at) == len(fine.looked_at)
    pairs = zip(rough.looked_at, fine.looked_at, strict=False)
    return first if agree and all(a == b or abs(a - b) < abs(b) / 1000 for a, b in pairs) else "unknown"
