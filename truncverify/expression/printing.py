"""A graph as text in the claim language."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from truncverify.expression.graph import Expr, rebuild, substitute
from truncverify.formulas import FORMULAS

_CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(10)
# Each operator's spelling and level, and the levels that its two operands need to go without brackets.
_INFIX = {
    "or": (" or ", _OR, _OR, _OR),
    "and": (" and ", _AND, _AND, _AND),
    "lt": (" < ", _COMPARISON, _SUM, _SUM),
    "le": (" <= ", _COMPARISON, _SUM, _SUM),
    "eq": (" == ", _COMPARISON, _SUM, _SUM),
    "ne": (" != ", _COMPARISON, _SUM, _SUM),
    "add": (" + ", _SUM, _SUM, _PRODUCT),
    "sub": (" - ", _SUM, _SUM, _PRODUCT),
    "mul": ("*", _PRODUCT, _PRODUCT, _POWER),
    "div": ("/", _PRODUCT, _PRODUCT, _POWER),
    "pow": ("**", _POWER, _ATOM, _POWER),
}
_LEAVES = {
    "pi": ("pi", _ATOM),
    "undefined": ("0/0", _PRODUCT),
    "true": ("0 == 0", _COMPARISON),
    "false": ("0 != 0", _COMPARISON),
}


def number_text(value: Fraction) -> str:
    """The exact value, briefly: ``3/2``, ``0.7312`` or ``1e-31``."""
    # Decimal, because str() refuses very long integers.
    numerator, denominator = value.numerator, value.denominator
    ratio = f"{Decimal(numerator)}/{Decimal(denominator)}".removesuffix("/1")
    places = denominator.bit_length()
    scaled, remainder = divmod(abs(numerator) * 10**places, denominator)
    if remainder or len(ratio) <= 4:
        return ratio
    digits = str(Decimal(scaled))
    short = digits.rstrip("0")
    decimal = Decimal(f"{'-' * (value < 0)}{short}e{len(digits) - len(short) - places}")
    return min([f"{decimal:f}", ratio, f"{decimal:e}".replace("e+", "e")], key=lambda t: len(t) + 2 * ("e" in t))


def to_text(expr: Expr) -> str:
    return _text(expr, _CONDITIONAL)


def _text(expr: Expr, needed: int) -> str:
    text, level = _spell(expr)
    return text if level >= needed else f"({text})"


def _spell(expr: Expr) -> tuple[str, int]:
    op, args = expr.op, expr.args
    if op in _INFIX:
        symbol, level, left, right = _INFIX[op]
        return _text(args[0], left) + symbol + _text(args[1], right), level
    match op:
        case "number":
            text = number_text(expr.value)
            return text, _PRODUCT if "/" in text else _SIGN if expr.value < 0 else _ATOM
        case "variable":
            return expr.value, _ATOM
        case "infinity":
            return ("oo", _ATOM) if expr.value > 0 else ("-oo", _SIGN)
        case "neg":
            return "-" + _text(args[0], _PRODUCT), _PRODUCT
        case "not":
            return "not " + _text(args[0], _NOT), _NOT
        case "defined":
            return f"{_text(args[0], _SUM)} < oo", _COMPARISON
        case "if":
            return f"{_text(args[1], _OR)} if {_text(args[0], _OR)} else {to_text(args[2])}", _CONDITIONAL
        case "diff" if args[2] is not args[1] and args[2].op == "variable" and args[2].value not in args[0].free:
            return _spell(rebuild(expr, (substitute(args[0], {args[1].value: args[2]}), args[2], args[2])))
        case "diff":
            order = f", {expr.value}" if expr.value > 1 else ""
            text = f"diff({to_text(args[0])}, {args[1].value}{order})"
            return (text, _ATOM) if args[2] is args[1] else (f"{text} at {args[1].value} = {to_text(args[2])}", 0)
    if not args:
        return _LEAVES[op]
    parts = [to_text(arg) for arg in args]
    if op in FORMULAS and parts[-1] == list(FORMULAS[op].defaults.values())[-1]:
        parts.pop()
    return f"{op}({', '.join(parts)})", _ATOM
