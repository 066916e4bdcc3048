"""A syntax tree to MathML, with a bracket wherever a reader needs one to get the same tree back."""

from __future__ import annotations

import re
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from truncverify.expression.syntax import Syntax, subtrees
from truncverify.formulas import FORMULAS
from truncverify.report.html.notation import E, Notation, Symbol


class Level(IntEnum):
    """How firmly a piece of typeset mathematics holds together."""

    CASES = 0
    CONNECTIVE = 1
    NOT = 2
    COMPARISON = 3
    SUM = 4
    SIGN = 5
    OPEN = 6
    """A derivative or a slash, which would seem to take in any factor after it."""
    PRODUCT = 7
    FRACTION = 8
    POWER = 9
    ATOM = 10


class Box(NamedTuple):
    xml: str
    """A run of elements. Outside any element it may hold the two marks where a line may break."""
    level: Level = Level.ATOM


_RELATIONS = {"<=": "≤", ">=": "≥", "<": "&lt;", ">": "&gt;", "==": "=", "!=": "≠", "~": "≈"}
_CLAUSE_BREAK, _TERM_BREAK = "\x01", "\x02"
_TALL = re.compile("<mfrac|<mtable|<msqrt|∫")
_OPENING = "(<m(row|sup)>)*"
_STARTS_WITH_DIGIT = re.compile(_OPENING + "<mn>")
_STARTS_WITH_FRACTION = re.compile(_OPENING + "<mfrac>")
_STARTS_WITH_BRACKET = re.compile(_OPENING + r"<mo[^>]*>\(")
_STARTS_WITH_WORD = re.compile("<mi>[^<]{2,}</mi>")
_ENDS_IN_WORD_OR_BAR = re.compile(r"([^<>]{2}</mi>|\|</mo></mrow>)$")
_TAIL = 20
_SLASH = '<mo lspace="0" rspace="0">/</mo>'
_MINUS, _PLUS = '<mo form="infix">−</mo>', '<mo form="infix">+</mo>'
_DOT, _THIN = '<mo lspace=".12em" rspace=".12em">⋅</mo>', '<mspace width=".13em"></mspace>'
_FACTOR_THEN_BAR = re.compile(re.escape(_THIN) + rf"(?={_OPENING}<mo[^>]*>\|)")
_PARTIAL, _AFTER_OPERATOR = "<mi>∂</mi>", '<mspace width=".17em"></mspace>'
_LARGEST_EXPONENT_OF_E = 8


def _row(xml: str) -> str:
    xml = xml.replace(_CLAUSE_BREAK, "").replace(_TERM_BREAK, "")
    return xml if xml.count("</") == 1 else f"<mrow>{xml}</mrow>"


def _fenced(xml: str, opening: str = "(", closing: str = ")") -> str:
    # Around one line of text, a bracket that stretches jumps to a size that is too large.
    size = "" if _TALL.search(xml) or (opening == "|" and "|" in xml) else ' stretchy="false"'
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
    return Box(_row(sign + _within(box, Level.OPEN)), Level.SIGN)


def _raised(base: Box, exponent: Box) -> Box:
    return Box(f"<msup>{_row(_within(base, Level.ATOM))}{_row(exponent.xml)}</msup>", Level.POWER)


def _factors(factors: list[Box]) -> Box:
    if len(factors) == 1:
        return factors[0]
    parts = [_within(factor, Level.PRODUCT) for factor in factors[:-1]] + [_within(factors[-1], Level.OPEN)]
    xml = parts[0] + "".join(_times(left, right) + right for left, right in pairwise(parts))
    return Box(xml, Level.OPEN if factors[-1].level is Level.OPEN else Level.PRODUCT)


def _times(left: str, right: str) -> str:
    """A dot where factors side by side would read as one number, a mixed fraction, one word, a call or nested bars."""
    if _STARTS_WITH_DIGIT.match(right) or _ENDS_IN_WORD_OR_BAR.search(left[-_TAIL:]):
        return _DOT
    if left.endswith("</mn>"):
        return _DOT if _STARTS_WITH_FRACTION.match(right) else _THIN
    if _STARTS_WITH_BRACKET.match(right) and left.endswith(("</mi>", "</msub>", "</mi></mrow>", "</msubsup>")):
        return _DOT
    return _DOT if _STARTS_WITH_WORD.match(right) else _THIN


def defined_as(head: Box, body: Box) -> Box:
    condition = Level.CONNECTIVE <= body.level <= Level.COMPARISON
    link = _word("  means  ") + _CLAUSE_BREAK if condition else _CLAUSE_BREAK + _relation("==")
    return Box(head.xml + link + body.xml, Level.CASES)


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
    return Markup("<wbr>".join(f"<span>{clause}</span>" for clause in clauses))


class Typesetter:
    """``builtins_used`` collects the built-in functions that get a symbol. ``compact`` prefers a/b to a fraction."""

    def __init__(self, notation: Notation, builtins_used: set[str], *, compact: bool = False) -> None:
        self._notation, self._builtins_used, self._compact = notation, builtins_used, compact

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

    def _name(self, tree: Syntax) -> Box:
        symbol = self._notation.value(tree.text)
        return Box(symbol.xml(), Level.POWER if symbol.mark else Level.ATOM)

    def _negate(self, tree: Syntax) -> Box:
        return _negated(self.box(tree.children[0]))

    def _power(self, tree: Syntax) -> Box:
        base, exponent = tree.children[0], self._small(tree.children[1])
        if base.kind == "name" and not (symbol := self._notation.value(base.text)).mark:
            return Box(symbol.xml(_row(exponent.xml)), Level.POWER)
        return _raised(self.box(base), exponent)

    def _small(self, tree: Syntax) -> Box:
        xml, level = Typesetter(self._notation, self._builtins_used, compact=True).box(tree)
        return Box(xml.replace('form="infix"', 'lspace="0" rspace="0"'), level)

    def _sum(self, tree: Syntax) -> Box:
        # A sum within a sum keeps its brackets even where they change nothing: regrouping is often the whole step.
        first, *rest = map(self.box, tree.children)
        terms = [
            (_PLUS if operator == "+" else _MINUS) + _within(term, Level.OPEN)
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
            factors += [self._quotient(_factors(above), _factors(below))] if below else above
        return _negated(_factors(factors)) if negative else _factors(factors)

    def _quotient(self, above: Box, below: Box) -> Box:
        if self._compact and above.level >= Level.PRODUCT and below.level >= Level.POWER and "∫" not in above.xml:
            return Box(above.xml + _SLASH + below.xml, Level.OPEN)
        return Box(f"<mfrac>{_row(above.xml)}{_row(below.xml)}</mfrac>", Level.FRACTION)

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
        name, hidden = tree.text, tree.text in self._notation.functions
        if not hidden and name in ("exp", "expm1") and len(tree.children) == 1:
            return self._exponential(name, tree.children[0])
        arguments = [self.box(child) for child in tree.children]
        if not hidden and (special := self._special(tree, arguments)):
            return special
        if hidden or name not in FORMULAS:
            return _applied(self._notation.name(name), arguments)
        self._builtins_used.add(name)
        return _applied(self._notation.builtin(name), arguments)

    def _special(self, tree: Syntax, arguments: list[Box]) -> Box | None:
        """The built-in functions that are not written as a name and a list of arguments."""
        match tree.text, arguments:
            case "sqrt", [radicand]:
                return Box(f"<msqrt>{_row(radicand.xml)}</msqrt>", Level.POWER)
            case "abs", [inner]:
                # Between bars, another bar after a factor could be taken for the closing one.
                return Box(_fenced(_FACTOR_THEN_BAR.sub(_DOT, inner.xml), "|", "|"))
            case "factorial", [inner]:
                return Box(_row(_within(inner, Level.ATOM) + "<mo>!</mo>"), Level.POWER)
            case "log1p", [inner] if "log" not in self._notation.functions:
                return _applied(Symbol("log"), [Box(f"<mn>1</mn>{_PLUS}{_within(inner, Level.OPEN)}")])
            case "is_integer", [inner]:
                return Box(f"{_within(inner, Level.SUM)}<mo>∈</mo>{Symbol('ℤ', upright=True).xml()}", Level.COMPARISON)
            case "diff", [body, variable, *order] if len(order) <= 1:
                above = _raised(Box(_PARTIAL), order[0]).xml if order else _PARTIAL
                below = _row(_PARTIAL + (_raised(variable, order[0]).xml if order else _within(variable, Level.ATOM)))
                if tree.children[0].kind == "name":
                    return Box(f"<mfrac>{_row(above + body.xml)}{below}</mfrac>", Level.FRACTION)
                operand = _within(body, Level.FRACTION)
                return Box(f"<mfrac>{above}{below}</mfrac>{_AFTER_OPERATOR}{operand}", Level.OPEN)
            case "integral", [body, variable, low, high]:
                sign = f"<msubsup><mo>∫</mo>{_row(low.xml)}{_row(high.xml)}</msubsup>"
                element = _THIN + Symbol("d", upright=True).xml() + _within(variable, Level.ATOM)
                return Box(_row(sign + _within(body, Level.PRODUCT) + element), Level.PRODUCT)
        return None

    def _exponential(self, name: str, exponent: Syntax) -> Box:
        nodes = list(subtrees(exponent))
        if len(nodes) <= _LARGEST_EXPONENT_OF_E and all(node.kind != "call" for node in nodes):
            small = self._small(exponent)
            if self._notation.is_free(E) and not _TALL.search(small.xml):
                return _minus_one(name, _raised(Box(E.xml()), small))
        if "exp" in self._notation.functions:
            return _applied(Symbol(name), [self.box(exponent)])
        return _minus_one(name, _applied(Symbol("exp"), [self.box(exponent)]))


def _minus_one(name: str, power: Box) -> Box:
    return Box(f"{power.xml}{_MINUS}<mn>1</mn>", Level.SUM) if name == "expm1" else power


def _applied(function: Symbol, arguments: list[Box]) -> Box:
    listed = (_within(argument, Level.CONNECTIVE) for argument in arguments[:-1])
    last = [argument.xml for argument in arguments[-1:]]
    return Box(_row(function.xml() + _fenced("<mo>,</mo>".join([*listed, *(_row(xml) for xml in last)]))))
