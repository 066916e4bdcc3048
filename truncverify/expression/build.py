"""A syntax tree to a graph: names are looked up, and numbers and conditions are told apart."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import partial, reduce
from math import log10

from truncverify.errors import InputError, suggestion
from truncverify.expression.graph import INFINITY, ONE, PI, Expr, apply, number, variable
from truncverify.expression.syntax import Syntax, parse
from truncverify.formulas import FORMULAS

MAX_DECIMAL_EXPONENT = 30_000
MAX_DERIVATIVE_ORDER = 30
MAX_DEPTH = 250

CONSTANTS = {"pi": PI, "E": apply("exp", ONE), "e": apply("exp", ONE), "oo": INFINITY, "inf": INFINITY}
_ALIASES = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
_OTHER_NAMES = {"log10": "log(x)/log(10)", "Φ": "normal_cdf(x)", "Phi": "normal_cdf(x)", "Γ": "gamma(x)"}
_SPECIAL_FORMS = ("diff", "integral", "is_integer")
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "<": "lt", "<=": "le", "==": "eq", "!=": "ne"}
_CONDITIONS = {"lt", "le", "eq", "ne", "and", "or", "not", "true", "false", "is_integer", "defined"}
_LONGEST_UNBALANCED_CHAIN = 24


class Scope:
    """The names that a user has given. This one has none."""

    def value(self, name: str) -> Expr | None:
        return None

    def function(self, name: str) -> tuple[int, Callable[[list[Expr]], Expr]] | None:
        """How many arguments a user's function takes, and how to apply it."""
        return None

    def function_names(self) -> list[str]:
        return []


def is_condition(expr: Expr) -> bool:
    return expr.op in _CONDITIONS


def is_function(name: str) -> bool:
    return name in FORMULAS or name in _ALIASES or name in _SPECIAL_FORMS


def build(text: str, scope: Scope | None = None, *, condition: bool | None = None) -> Expr:
    """The graph of a text. ``condition`` says whether it must be a condition or a value; None takes either."""
    builder, tree = _Builder(text, scope or Scope()), parse(text)
    return builder.any(tree) if condition is None else builder.condition(tree) if condition else builder.value(tree)


def build_part(text: str, part: Syntax, scope: Scope) -> Expr:
    """The graph of one subtree of a text."""
    return _Builder(text, scope).any(part)


def _join(op: str, parts: Sequence[Expr]) -> Expr:
    """Join parts with an associative operation. Long chains are halved, to keep the graph shallow."""
    if len(parts) <= _LONGEST_UNBALANCED_CHAIN:
        return reduce(partial(apply, op), parts)
    middle = len(parts) // 2
    return apply(op, _join(op, parts[:middle]), _join(op, parts[middle:]))


def _digits(expr: Expr) -> float:
    """About how many digits a number or a tower of numbers has before its point. For anything else, 0."""
    if expr.op == "neg":
        return _digits(expr.args[0])
    if expr.op == "number":
        return log10(abs(expr.value.numerator)) - log10(expr.value.denominator) if expr.value else 0
    if expr.op != "pow":
        return 0
    base, exponent = expr.args
    grows = exponent.op == "pow" or (exponent.op == "number" and exponent.value > 0)
    return _digits(base) * 10 ** min(_digits(exponent), 100) if grows and not expr.free else 0


class _Builder:
    def __init__(self, text: str, scope: Scope) -> None:
        self.text, self.scope = text, scope

    def error(self, tree: Syntax, cause: str) -> InputError:
        return InputError(cause, self.text, tree.offset)

    def value(self, tree: Syntax) -> Expr:
        expr = self.any(tree)
        if is_condition(expr):
            raise self.error(tree, "a number is needed here, not a condition; write '1 if condition else 0'")
        return expr

    def condition(self, tree: Syntax) -> Expr:
        expr = self.any(tree)
        if not is_condition(expr):
            raise self.error(tree, "a comparison is needed here, such as 'x >= 0'")
        return expr

    def any(self, tree: Syntax) -> Expr:
        expr: Expr = getattr(self, f"_{tree.kind}")(tree)
        if expr.depth > MAX_DEPTH:
            raise self.error(tree, f"with its names written out, this is nested more than {MAX_DEPTH} deep")
        return expr

    def _number(self, tree: Syntax) -> Expr:
        try:
            decimal = Decimal(tree.text)
            if max(abs(decimal.adjusted()), len(tree.text)) <= MAX_DECIMAL_EXPONENT:
                return number(Fraction(decimal))
        except InvalidOperation:
            pass
        raise self.error(tree, f"a number's length and exponent are limited to {MAX_DECIMAL_EXPONENT:,}")

    def _name(self, tree: Syntax) -> Expr:
        given = self.scope.value(tree.text)
        if given is None and self.scope.function(tree.text):
            raise self.error(tree, f"'{tree.text}' is defined as a function, so it needs arguments")
        return given if given is not None else CONSTANTS.get(tree.text, variable(tree.text))

    def _negate(self, tree: Syntax) -> Expr:
        return -self.value(tree.children[0])

    def _power(self, tree: Syntax) -> Expr:
        base, exponent = map(self.value, tree.children)
        if _digits(exponent) > MAX_DECIMAL_EXPONENT:
            raise self.error(tree.children[1], f"an exponent is limited to {MAX_DECIMAL_EXPONENT:,} digits")
        return apply("exp", exponent) if base is CONSTANTS["E"] else base**exponent

    def _sum(self, tree: Syntax) -> Expr:
        result, *rest = map(self.value, tree.children)
        steps = list(zip(tree.operators, rest, strict=True))
        if len(steps) > _LONGEST_UNBALANCED_CHAIN:
            parts = [-part if symbol == "-" else 1 / part if symbol == "/" else part for symbol, part in steps]
            return _join("add" if tree.kind == "sum" else "mul", [result, *parts])
        for symbol, part in steps:
            result = apply(_OPERATORS[symbol], result, part)
        return result

    _product = _sum

    def _compare(self, tree: Syntax) -> Expr:
        sides = [self.value(child) for child in tree.children]
        links = [
            apply(_OPERATORS[symbol.replace(">", "<")], *((right, left) if ">" in symbol else (left, right)))
            for symbol, left, right in zip(tree.operators, sides, sides[1:], strict=False)
        ]
        return _join("and", links)

    def _and(self, tree: Syntax) -> Expr:
        return _join(tree.kind, [self.condition(child) for child in tree.children])

    _or = _and

    def _not(self, tree: Syntax) -> Expr:
        return apply("not", self.condition(tree.children[0]))

    def _conditional(self, tree: Syntax) -> Expr:
        chosen, condition = self.any(tree.children[0]), self.condition(tree.children[1])
        if not is_condition(chosen):
            return apply("if", condition, chosen, self.value(tree.children[2]))
        otherwise = apply("and", apply("not", condition), self.condition(tree.children[2]))
        return apply("or", apply("and", condition, chosen), otherwise)

    def _call(self, tree: Syntax) -> Expr:
        if function := self.scope.function(tree.text):
            count, call = function
            return call(self.arguments(tree, count, count))
        name = _ALIASES.get(tree.text, tree.text)
        if name == "diff":
            body, _, *order = self.arguments(tree, 2, 3)
            bound = self.bound(tree.children[1])
            count = self.whole(tree.children[2], MAX_DERIVATIVE_ORDER) if order else 1
            return apply("diff", body, bound, bound, value=count) if count else body
        if name == "integral":
            body, _, low, high = self.arguments(tree, 4, 4)
            return apply("integral", body, self.bound(tree.children[1]), low, high)
        if name in ("min", "max"):
            return _join(name, self.arguments(tree, 2, None))
        if name == "is_integer":
            return apply(name, *self.arguments(tree, 1, 1))
        if name not in FORMULAS:
            known = [*FORMULAS, *_SPECIAL_FORMS, *self.scope.function_names()]
            nearest = f"; did you mean '{_OTHER_NAMES[name]}'?" if name in _OTHER_NAMES else suggestion(name, known)
            hint = nearest or f"; for a product, write '{name}*('"
            raise self.error(tree, f"unknown function '{name}'{hint}")
        defaults = list(FORMULAS[name].defaults.values())
        given = self.arguments(tree, defaults.count(""), len(defaults))
        if name == "polygamma":
            self.whole(tree.children[0], MAX_DERIVATIVE_ORDER)
        return apply(name, *given, *map(build, defaults[len(given) :]))

    def arguments(self, tree: Syntax, least: int, most: int | None) -> list[Expr]:
        count = len(tree.children)
        if count < least or (most is not None and count > most):
            wanted = f"{least} or more" if most is None else f"{least} or {most}" if most > least else str(least)
            raise self.error(tree, f"{tree.text} takes {wanted} argument{'s' * (most != 1)}, not {count}")
        return [self.value(child) for child in tree.children]

    def bound(self, tree: Syntax) -> Expr:
        expr = self.value(tree)
        if tree.kind != "name" or expr.op != "variable":
            raise self.error(tree, "this must be a variable, not an expression or a name that has a value")
        return expr

    def whole(self, tree: Syntax, most: int) -> int:
        expr = self.value(tree)
        if expr.op != "number" or expr.value.denominator != 1 or not 0 <= expr.value <= most:
            raise self.error(tree, f"the order must be a whole number from 0 to {most}")
        return int(expr.value)
