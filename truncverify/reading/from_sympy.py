"""SymPy expressions as text in the claim language. The tree is walked; nothing is parsed or evaluated by SymPy."""

from __future__ import annotations

import keyword
import re
from dataclasses import replace
from decimal import Decimal
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from truncverify.errors import InputError
from truncverify.expression.build import CONSTANTS
from truncverify.expression.syntax import plain_name
from truncverify.reading import wording
from truncverify.reading.claim import ClaimText
from truncverify.reading.names import read_definition
from truncverify.reading.wording import ONE, ZERO, Text, call, choice, compare, infix, joined, negation, negative

_SAME = "exp sin cos tan asin acos atan sinh cosh tanh asinh atanh erf erfc gamma loggamma digamma polygamma factorial"
_FUNCTIONS = {getattr(sympy, name): name for name in _SAME.split()}
_FUNCTIONS |= {sympy.Abs: "abs", sympy.Min: "min", sympy.Max: "max"}
_TRIGONOMETRIC = {getattr(sympy, name): name for name in wording.QUOTIENTS}
_TRUE = compare(ZERO, "==", ZERO)
_CONSTANTS = {
    sympy.pi: Text("pi"),
    sympy.E: Text("e"),
    sympy.oo: Text("oo"),
    -sympy.oo: negative(Text("oo")),
    sympy.EulerGamma: negative(call("digamma", ONE)),
    sympy.GoldenRatio: Text("(1 + sqrt(5))/2", wording.PRODUCT),
    sympy.true: _TRUE,
    sympy.false: compare(ZERO, "!=", ZERO),
}
_MOST_TERMS = 200
_SIGNS = {"zero": "== 0", "positive": "> 0", "negative": "< 0", "nonnegative": ">= 0", "nonpositive": "<= 0"}


class SympyReader:
    """Reads the parts of one claim, and collects what their symbols assume."""

    def __init__(self) -> None:
        self._symbols: dict[str, Any] = {}
        self._free: dict[str, Any] = {}
        self._indices: dict[Any, Any] = {}
        """The value of each open sum's index."""
        self._renamed: set[str] = set()
        """The symbols whose own names mean something else in the claim language."""

    def read(self, expr: Any, place: str) -> str:
        try:
            text = self._text(expr).text
        except InputError as error:
            raise error.within(place) from None
        except RecursionError:
            raise InputError("the expression is nested too deeply", place=place) from None
        self._free |= {self._name(symbol): symbol for symbol in expr.free_symbols}
        return text

    def complete(self, text: ClaimText, typed: list[str]) -> ClaimText:
        """Add what the symbols assume. ``typed`` are the parts of the claim that came as text."""
        if clashes := self._renamed.intersection(re.findall(r"\w+", " ".join(typed))):
            raise InputError(f"'{min(clashes)}' is a symbol in SymPy but means something else in text; rename it")
        defined = [read_definition(*entry, "let") for entry in (*text.define.items(), *text.let.items())]
        given = {name for entry in defined for name in (entry.name, *(entry.parameters or ()))}
        assume, integers = [condition for condition in text.assume if condition != _TRUE.text], list(text.integers)
        for name, symbol in sorted(self._free.items()):
            whole = [f"is_integer({name})"] * bool(symbol.is_integer)
            assume += [*whole * (name in given), *_assumed(name, symbol)]
            integers += [name] * bool(whole and name not in given)
        return replace(text, assume=tuple(dict.fromkeys(assume)), integers=tuple(dict.fromkeys(integers)))

    def _name(self, symbol: Any) -> str:
        name = plain_name(re.sub(r"[\\{}]", "", symbol.name).replace("'", "_prime"))
        if not name.isidentifier():
            raise InputError(f"the symbol '{symbol.name}' needs a name made of letters, digits and underscores")
        if name in CONSTANTS or name == "π" or (keyword.iskeyword(name) and name != "lambda"):
            self._renamed.add(name)
            name += "_"
        if self._symbols.setdefault(name, symbol) != symbol:
            raise InputError(f"two different symbols are called '{name}'; they may differ in their assumptions")
        return name

    def _text(self, expr: Any) -> Text:
        if expr.is_Symbol and isinstance(expr, sympy.Symbol):
            return _number(self._indices[expr]) if expr in self._indices else Text(self._name(expr))
        if expr.is_Rational or expr.is_Float:
            return _number(expr)
        if expr.is_Atom and expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if expr.is_Add and not expr.is_Matrix:
            first, *others = expr.as_ordered_terms()
            return reduce(self._added, others, self._text(first))
        if (expr.is_Mul or expr.is_Pow) and not expr.is_Matrix:
            return self._product(expr.args if expr.is_Mul else [expr])
        if expr.is_Relational:
            return compare(self._text(expr.lhs), expr.rel_op, self._text(expr.rhs))
        return self._calculus(expr) or self._series(expr) or self._logic(expr) or self._function(expr)

    def _added(self, total: Text, term: Any) -> Text:
        text = self._text(term)
        if text.text.startswith("-") and text.level == wording.PRODUCT:
            return infix(total, "-", Text(text.text[1:], text.level))
        return infix(total, "+", text)

    def _product(self, factors: Any) -> Text:
        above, below, minus = [], [], False
        for factor in factors:
            if factor.is_Rational:
                minus ^= factor.p < 0
                above += [_whole(abs(factor.p))] * (abs(factor.p) != 1)
                below += [_whole(factor.q)] * (factor.q != 1)
            elif factor.is_Pow and factor.exp.is_Rational and factor.exp.p < 0:
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self._power(*factor.args) if factor.is_Pow else self._text(factor))
        text = joined("*", above or [ONE])
        text = infix(text, "/", joined("*", below)) if below else text
        return negative(text) if minus else text

    def _power(self, base: Any, exponent: Any) -> Text:
        text = self._text(base)
        if exponent is sympy.S.Half:
            return call("sqrt", text)
        return text if exponent is sympy.S.One else wording.power(text, self._text(exponent))

    def _calculus(self, expr: Any) -> Text | None:
        if not isinstance(expr, sympy.Derivative | sympy.Integral):
            return None
        text = self._text(expr.args[0])
        for limits in expr.args[1:]:
            if isinstance(expr, sympy.Integral) and len(limits) != 3:
                raise InputError("an integral needs a lower and an upper limit")
            text = call("integral" if isinstance(expr, sympy.Integral) else "diff", text, *map(self._text, limits))
        return text

    def _series(self, expr: Any) -> Text | None:
        if not isinstance(expr, sympy.Sum | sympy.Product):
            return None
        *inner, (index, *ends) = expr.limits
        first, last = (end.xreplace(self._indices) for end in ends)
        # SymPy counts a range that runs backwards as negative.
        if not (first.is_Integer and last.is_Integer and 0 <= last - first < _MOST_TERMS):
            raise InputError(f"a sum or product is read only between two whole numbers, with 1 to {_MOST_TERMS} terms")
        body = expr.func(expr.function, *inner) if inner else expr.function
        outer, terms = dict(self._indices), []
        # Substituting would let SymPy simplify, and 0*log(x) has no value at 0.
        for self._indices[index] in sympy.Range(first, last + 1):
            terms.append(self._text(body))
        self._indices = outer
        return joined("+" if isinstance(expr, sympy.Sum) else "*", terms)

    def _logic(self, expr: Any) -> Text | None:
        if isinstance(expr, sympy.And | sympy.Or):
            # SymPy forgets the order, and a guard such as x != 0 is likely to be the simpler part.
            parts = sorted(expr.args, key=lambda part: sum(1 for _ in sympy.preorder_traversal(part)))
            return joined("and" if isinstance(expr, sympy.And) else "or", map(self._text, parts))
        if isinstance(expr, sympy.Piecewise):
            text = wording.UNDEFINED
            for value, condition in (piece.args for piece in reversed(expr.args)):
                branch = self._text(value)
                text = branch if condition is sympy.true else choice(branch, self._text(condition), text)
            return text
        if isinstance(expr, sympy.Contains) and isinstance(domain := expr.args[1], sympy.Interval):
            low, high = ("<" if is_open else "<=" for is_open in (domain.left_open, domain.right_open))
            return compare(self._text(domain.start), low, self._text(expr.args[0]), high, self._text(domain.end))
        if isinstance(expr, sympy.Contains) and expr.args[1] is sympy.S.Integers:
            return call("is_integer", self._text(expr.args[0]))
        if isinstance(expr, sympy.Contains) and isinstance(expr.args[1], sympy.FiniteSet):
            return joined("or", (compare(self._text(expr.args[0]), "==", self._text(x)) for x in expr.args[1].args))
        return None

    def _function(self, expr: Any) -> Text:
        kind = expr.func
        rules = {
            sympy.Not: negation,
            sympy.Implies: lambda premise, conclusion: infix(negation(premise), "or", conclusion),
            sympy.ITE: lambda condition, chosen, otherwise: choice(chosen, condition, otherwise),
            sympy.Equivalent: lambda first, *others: joined("and", (wording.equivalence(first, x) for x in others)),
            sympy.UnevaluatedExpr: lambda value: value,
            sympy.log: lambda *values: joined("/", (call("log", value) for value in values)),
            sympy.sign: wording.sign,
            sympy.re: lambda x: x,
            sympy.im: lambda x: infix(ZERO, "*", x),
            sympy.sinc: lambda x: choice(infix(call("sin", x), "/", x), compare(x, "!=", ZERO), ONE),
            sympy.beta: lambda a, b: infix(
                infix(call("gamma", a), "*", call("gamma", b)), "/", call("gamma", infix(a, "+", b))
            ),
            sympy.binomial: wording.binomial,
            sympy.Heaviside: lambda x, at_zero: choice(
                ONE, compare(x, ">", ZERO), choice(ZERO, compare(x, "<", ZERO), at_zero)
            ),
        }
        if kind in rules:
            text: Text = rules[kind](*map(self._text, expr.args))  # type: ignore[operator]
            return text
        if kind in _TRIGONOMETRIC:
            return wording.quotient(_TRIGONOMETRIC[kind], self._text(expr.args[0]))
        if kind in _FUNCTIONS or (isinstance(expr, AppliedUndef) and expr.name.isidentifier()):
            return call(_FUNCTIONS.get(kind) or expr.name, *map(self._text, expr.args))
        raise InputError(f"SymPy's {type(expr).__name__} has no counterpart in a claim about real numbers")


def _whole(value: int) -> Text:
    # Decimal, because str() refuses very long integers.
    return Text(str(Decimal(value)))


def _number(number: Any) -> Text:
    if number.is_Float:
        # As it prints, so that 0.1 is 1/10 here as it is in a claim.
        double = float(abs(number))
        size = Text(repr(double) if sympy.Float(double) == abs(number) else str(abs(number)))
    else:
        size = _whole(abs(number.p)) if number.q == 1 else infix(_whole(abs(number.p)), "/", _whole(number.q))
    return negative(size) if number.is_negative else size


def _assumed(name: str, symbol: Any) -> list[str]:
    """Refuses a symbol of which SymPy knows more than the conditions say, since the rest would be dropped."""
    stated = {"real": True} | ({"integer": True} if symbol.is_integer else {})
    conditions = []
    if symbol.is_integer is False:
        stated["integer"], conditions = False, [f"not is_integer({name})"]
    elif symbol.is_integer and symbol.is_even is not None:
        stated["even"], conditions = symbol.is_even, [f"{'not ' * symbol.is_odd}is_integer({name}/2)"]
    facts = symbol.assumptions0
    if (
        facts.get("real") is False
        or facts.get("extended_real") is False
        or (facts.get("complex") and "real" not in facts)
    ):
        raise InputError(f"the symbol '{symbol.name}' is not declared real, and a claim is about real numbers")
    real = sympy.Symbol(name, **facts | {"real": True})
    if sign := next((sign for sign in (*_SIGNS, "nonzero") if getattr(real, f"is_{sign}")), None):
        stated[sign] = True
        conditions.append(f"{name} {_SIGNS.get(sign, '!= 0')}")
    implied = sympy.Symbol(name, **stated).assumptions0
    if lost := sorted(fact for fact, holds in real.assumptions0.items() if implied.get(fact) != holds):
        raise InputError(
            f"a claim cannot state what the symbol '{symbol.name}' assumes about being {' or '.join(lost)}"
        )
    return conditions
