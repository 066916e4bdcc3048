"""A syntax tree to MathML, with a bracket wherever a reader needs one to get the same tree back."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from truncverify.expression.syntax import Syntax
from truncverify.formulas import FORMULAS
from truncverify.report.html.notation import Notation, Symbol


class Level(IntEnum):
    """How firmly a piece of typeset mathematics holds together."""

    CASES = 0
    CONNECTIVE = 1
    NOT = 2
    COMPARISON = 3
    SUM = 4
    SIGN = 5
    DERIVATIVE = 6
    """An operator that would also take in any factor after it."""
    PRODUCT = 7
    FRACTION = 8
    POWER = 9
    ATOM = 10


class Box(NamedTuple):
    xml: str
    """A run of elements. Outside any element it may hold the two marks where a line may break."""
    level: Level = Level.ATOM


_RELATIONS = {"<=": "≤", ">=": "≥", "<": "&lt;", ">": "&gt;", "==": "=", "!=": "≠"}
_CLAUSE_BREAK, _TERM_BREAK = "\x01", "\x02"
_E = Symbol("e", upright=True)
_CONSTANTS = {"pi": Symbol("π"), "e": _E, "E": _E, "oo": Symbol("∞", upright=True), "inf": Symbol("∞", upright=True)}
_TALL = re.compile("<mfrac|<mtable|<msqrt|∫")
_STARTS_WITH_DIGIT = re.compile(r"(<m(row|sup)>)*<mn>")
_WORD = re.compile(r"<mi>[^<]{2,}</mi>")
_MINUS, _PLUS = '<mo form="infix">−</mo>', '<mo form="infix">+</mo>'
_DOT, _THIN = '<mo lspace=".12em" rspace=".12em">⋅</mo>', '<mspace width=".13em"></mspace>'
_PARTIAL = "<mi>∂</mi>"
_LONGEST_EXPONENT_OF_E = 150


def subtrees(*trees: Syntax) -> Iterator[Syntax]:
    stack = list(trees)
    while stack:
        tree = stack.pop()
        stack.extend(tree.children)
        yield tree


def _row(xml: str) -> str:
    xml = xml.replace(_CLAUSE_BREAK, "").replace(_TERM_BREAK, "")
    return xml if xml.count("</") == 1 else f"<mrow>{xml}</mrow>"


def _fenced(xml: str, opening: str = "(", closing: str = ")") -> str:
    # Around one line of text, a bracket that stretches jumps to a size that is too large.
    size = "" if _TALL.search(xml) or "|" in xml else ' stretchy="false"'
    spacing = ' lspace="0" rspace="0"' if opening == "|" else ""
    return _row(f"<mo{size}{spacing}>{opening}</mo>{_row(xml)}<mo{size}{spacing}>{closing}</mo>")


def _within(box: Box, level: Level) -> str:
    return box.xml if box.level >= level else _fenced(box.xml)


def _word(text: str) -> str:
    return f"<mtext>{text.replace(' ', '&#160;')}</mtext>"


def _relation(relation: str) -> str:
    return f"<mo>{_RELATIONS[relation]}</mo>"


def _negated(box: Box) -> Box:
    sign = '<mo form="prefix">−</mo>'
    return Box(_row(sign + _within(box, Level.DERIVATIVE)), Level.SIGN)


def _raised(base: Box, exponent: Box) -> Box:
    return Box(f"<msup>{_row(_within(base, Level.ATOM))}{_row(exponent.xml)}</msup>", Level.POWER)


def as_html(box: Box, *, display: bool, after: str = "") -> Markup:
    """Browsers do not break lines inside ``<math>``, so each clause and term gets its own element.

    ``after`` is a relation to put in front.
    """
    xml = _relation(after) + box.xml if after else box.xml
    opening = '<math displaystyle="true">' if display else "<math>"
    clauses = (
        "<wbr>".join(f"{opening}{term}</math>" for term in clause.split(_TERM_BREAK))
        for clause in xml.split(_CLAUSE_BREAK)
    )
    return Markup("".join(f"<span>{clause}</span>" for clause in clauses))


class Typesetter:
    """Sets the formulas of one claim, which share their notation."""

    def __init__(
        self,
        trees: Sequence[Syntax],
        values: Collection[str] = (),
        functions: Collection[str] = (),
        builtins_used: set[str] | None = None,
    ) -> None:
        """``values`` and ``functions`` are the names that the claim defines. They hide built-in ones."""
        self._values, self._functions = values, functions
        self._names = {tree.text for tree in subtrees(*trees) if tree.kind == "name" and tree.text not in _CONSTANTS}
        self._names.update(values, functions)
        self.notation = Notation(self._names)
        self.builtins_used = set() if builtins_used is None else builtins_used

    def box(self, tree: Syntax) -> Box:
        box: Box = getattr(self, f"_{tree.kind}")(tree)
        return box

    def _number(self, tree: Syntax) -> Box:
        digits, _, exponent = tree.text.replace("_", "").lower().partition("e")
        digits = re.sub(r"^\.", "0.", digits).removesuffix(".")
        if not exponent:
            return Box(f"<mn>{digits}</mn>")
        size = Box(f"<mn>{exponent.lstrip('+-').lstrip('0') or 0}</mn>")
        power = _raised(Box("<mn>10</mn>"), _negated(size) if "-" in exponent else size)
        return power if digits == "1" else Box(f"<mn>{digits}</mn><mo>×</mo>{power.xml}", Level.PRODUCT)

    def _symbol(self, name: str) -> Symbol:
        if name in _CONSTANTS and name not in self._values:
            return _CONSTANTS[name]
        return self.notation.name(name)

    def _name(self, tree: Syntax) -> Box:
        symbol = self._symbol(tree.text)
        return Box(symbol.xml(), Level.POWER if symbol.mark else Level.ATOM)

    def _negate(self, tree: Syntax) -> Box:
        return _negated(self.box(tree.children[0]))

    def _power(self, tree: Syntax) -> Box:
        base, exponent = tree.children
        if base.kind == "name" and not (symbol := self._symbol(base.text)).mark:
            return Box(symbol.xml(self._exponent(exponent)), Level.POWER)
        return _raised(self.box(base), Box(self._exponent(exponent)))

    def _exponent(self, tree: Syntax) -> str:
        if tree.operators == ("/",) and all(child.text.isdigit() for child in tree.children):
            return _row('<mo lspace="0" rspace="0">/</mo>'.join(self.box(child).xml for child in tree.children))
        return _row(self.box(tree).xml)

    def _sum(self, tree: Syntax) -> Box:
        # A sum within a sum keeps its brackets even where they change nothing: regrouping is often the whole step.
        first, *rest = map(self.box, tree.children)
        terms = [
            (_PLUS if operator == "+" else _MINUS) + _within(term, Level.DERIVATIVE)
            for operator, term in zip(tree.operators, rest, strict=True)
        ]
        return Box(_TERM_BREAK.join([_within(first, Level.SIGN), *terms]), Level.SUM)

    def _product(self, tree: Syntax) -> Box:
        """Each run of factors and the divisors after it make one fraction: ``a*b/c*d`` is ab over c, times d."""
        first, *rest = tree.children
        negative = first.kind == "negate"
        groups: list[tuple[list[Box], list[Box]]] = [([self.box(first.children[0] if negative else first)], [])]
        for operator, child in zip(tree.operators, rest, strict=True):
            if operator == "*" and groups[-1][1]:
                groups.append(([], []))
            groups[-1][operator == "/"].append(self.box(child))
        factors: list[Box] = []
        for above, below in groups:
            if below:
                fraction = f"<mfrac>{_row(self._factors(above).xml)}{_row(self._factors(below).xml)}</mfrac>"
                factors.append(Box(fraction, Level.FRACTION))
            else:
                factors += above
        return _negated(self._factors(factors)) if negative else self._factors(factors)

    def _factors(self, factors: list[Box]) -> Box:
        if len(factors) == 1:
            return factors[0]
        parts = [_within(factor, Level.PRODUCT) for factor in factors[:-1]] + [_within(factors[-1], Level.DERIVATIVE)]
        xml = parts[0] + "".join(self._times(left, right) + right for left, right in pairwise(parts))
        return Box(xml, Level.DERIVATIVE if factors[-1].level is Level.DERIVATIVE else Level.PRODUCT)

    def _times(self, left: str, right: str) -> str:
        """A dot where factors side by side would read as one number, a mixed fraction, one word or a call."""
        ends_in_number = left.endswith("</mn>")
        ends_in_word = any(match.end() == len(left) for match in _WORD.finditer(left))
        ends_in_function = any(left.endswith(self.notation.name(name).xml()) for name in self._functions)
        if _STARTS_WITH_DIGIT.match(right) or ends_in_word or ends_in_function or left.endswith("|</mo></mrow>"):
            return _DOT
        if ends_in_number:
            return _DOT if right.startswith("<mfrac>") else _THIN
        return _DOT if _WORD.match(right) else _THIN

    def _compare(self, tree: Syntax) -> Box:
        *sides, last = map(self.box, tree.children)
        open_ended = last.level is Level.CASES and tree.children[-1].kind == "conditional"
        parts = [*(_within(side, Level.SUM) for side in sides), last.xml if open_ended else _within(last, Level.SUM)]
        links = (_relation(relation) + part for relation, part in zip(tree.operators, parts[1:], strict=True))
        return Box(_CLAUSE_BREAK.join([parts[0], *links]), Level.CASES if open_ended else Level.COMPARISON)

    def _and(self, tree: Syntax) -> Box:
        parts = (_within(self.box(child), Level.NOT) for child in tree.children)
        return Box((_word(f"  {tree.kind}  ") + _CLAUSE_BREAK).join(parts), Level.CONNECTIVE)

    _or = _and

    def _not(self, tree: Syntax) -> Box:
        return Box(_word("not ") + _fenced(self.box(tree.children[0]).xml), Level.NOT)

    def _conditional(self, tree: Syntax) -> Box:
        rows: list[tuple[str, str]] = []
        while tree.kind == "conditional":
            value, condition, tree = tree.children
            # The first condition that holds wins, and later ones may overlap it.
            rows.append((self.box(value).xml, _word("else if " if rows else "if ") + self.box(condition).xml))
        rows.append((self.box(tree).xml, _word("otherwise")))
        table = "".join(f"<mtr><mtd>{_row(value)}</mtd><mtd>{_row(when)}</mtd></mtr>" for value, when in rows)
        return Box(f"<mrow><mo>{{</mo><mtable>{table}</mtable></mrow>", Level.CASES)

    def _call(self, tree: Syntax) -> Box:
        name, arguments = tree.text, [self.box(child) for child in tree.children]
        if name in self._functions:
            return _applied(self.notation.name(name), arguments)
        if special := self._special(tree, arguments):
            return special
        if name not in FORMULAS:
            return _applied(self.notation.name(name), arguments)
        self.builtins_used.add(name)
        return _applied(self.notation.builtin(name), arguments)

    def _special(self, tree: Syntax, arguments: list[Box]) -> Box | None:
        """The built-in functions that are not written as a name and a list of arguments."""
        match tree.text, arguments:
            case "sqrt", [radicand]:
                return Box(f"<msqrt>{_row(radicand.xml)}</msqrt>", Level.POWER)
            case "abs", [inner]:
                return Box(_fenced(inner.xml, "|", "|"))
            case "factorial", [inner]:
                return Box(_row(_within(inner, Level.ATOM) + "<mo>!</mo>"), Level.POWER)
            case "exp", [exponent]:
                return self._exponential(exponent)
            case "expm1", [exponent]:
                return Box(f"{self._exponential(exponent).xml}{_MINUS}<mn>1</mn>", Level.SUM)
            case "log1p", [inner]:
                return _applied(Symbol("log"), [Box(f"<mn>1</mn>{_PLUS}{_within(inner, Level.DERIVATIVE)}")])
            case "is_integer", [inner]:
                return Box(f"{_within(inner, Level.SUM)}<mo>∈</mo>{Symbol('ℤ', upright=True).xml()}", Level.COMPARISON)
            case "diff", [body, variable, *order] if len(order) <= 1:
                above = _raised(Box(_PARTIAL), order[0]).xml if order else _PARTIAL
                below = _row(_PARTIAL + (_raised(variable, order[0]).xml if order else _within(variable, Level.ATOM)))
                if tree.children[0].kind == "name":
                    return Box(f"<mfrac>{_row(above + body.xml)}{below}</mfrac>", Level.FRACTION)
                return Box(f"<mfrac>{above}{below}</mfrac>{_THIN}{_within(body, Level.FRACTION)}", Level.DERIVATIVE)
            case "integral", [body, variable, low, high]:
                sign = f"<msubsup><mo>∫</mo>{_row(low.xml)}{_row(high.xml)}</msubsup>"
                element = _THIN + Symbol("d", upright=True).xml() + _within(variable, Level.ATOM)
                return Box(_row(sign + _within(body, Level.PRODUCT) + element), Level.PRODUCT)
        return None

    def _exponential(self, exponent: Box) -> Box:
        small = len(exponent.xml) <= _LONGEST_EXPONENT_OF_E and not _TALL.search(exponent.xml)
        if small and self.notation.is_free(_E):
            return _raised(Box(_E.xml()), exponent)
        return _applied(Symbol("exp"), [exponent])


def _applied(function: Symbol, arguments: list[Box]) -> Box:
    listed = (_within(argument, Level.CONNECTIVE) for argument in arguments[:-1])
    last = [argument.xml for argument in arguments[-1:]]
    return Box(_row(function.xml() + _fenced("<mo>,</mo>".join([*listed, *(_row(xml) for xml in last)]))))
