"""Text to a syntax tree. The grammar is Python's for arithmetic and conditions; nothing is executed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from truncverify.errors import InputError
from truncverify.formulas import FORMULAS

MAX_LENGTH = 200_000
MAX_NESTING = 60

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FROM_SUPERSCRIPT = str.maketrans(_SUPERSCRIPTS + "⁻", "0123456789-")
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\u200e\u200f\u2060\ufeff]+|\#[^\n]*)
    |(?P<number>(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+−–‐‑‒]?{_DIGITS})?)
    |(?P<superscript>⁻?[{_SUPERSCRIPTS}]+)
    |(?P<name>[^\W\d](?:(?![{_SUPERSCRIPTS}])\w)*|∞)
    |(?P<symbol>\*\*|//|[<>=!]=|=[<>]|.)""",
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "·": "*", "⋅": "*", "×": "*", "^": "**", "π": "pi", "∞": "oo"}
_SPELLINGS |= {"⩽": "<=", "⩾": ">=", "≦": "<=", "≧": ">=", "∗": "*", "÷": "/", "∙": "*", "•": "*", "∕": "/"}
_SPELLINGS |= dict.fromkeys(["Inf", "INF", "infty", "infinity", "Infinity"], "oo")
_DASHES = str.maketrans(dict.fromkeys("−–‐‑‒", "-"))
_POWER_NEXT = re.compile(rf"\s*(\*\*|[\^⁻{_SUPERSCRIPTS}])")
_VARIANTS = set("ϵϕϑϱϰϖ")
_KEYWORDS = ("and", "or", "not", "if", "else")
_RELATIONS = ("<=", "<", ">=", ">", "==", "!=")
_ADVICE = {
    "=": "write '==' for equality; arguments are given by position",
    "=<": "write '<='",
    "=>": "write '>=', or put a hypothesis among the assumptions",
    "|": "write abs(x) for an absolute value, and 'or' between conditions",
    "&": "write 'and'",
    "!": "write factorial(n), or '!=' for 'not equal'",
    "[": "use round brackets",
    "{": "use round brackets",
    "\\": "this is not LaTeX; write log(x), sqrt(x), alpha, or ask for LaTeX with --latex or the key 'latex'",
    "$": "this is not LaTeX; ask for that with --latex or the key 'latex'",
    "√": "write sqrt(x)",
    "∈": "write an interval as in '0 <= x < 1'",
    "∧": "write 'and'",
    "∨": "write 'or'",
    "%": "write a percentage as a number; there is no remainder operator",
    "—": "this is a long dash; write '-'",
    ",": "a decimal takes a point, and conditions are joined by 'and'",
    "'": "write diff(f, x) for a derivative",
}


@dataclass(frozen=True)
class Syntax:
    """A piece of text as it was written.

    ``kind`` is number, name or call (with ``text``); negate, not, power, and, or; conditional (value, condition,
    otherwise); or sum, product or compare, where ``operators`` stand between the children.
    """

    kind: str
    offset: int
    text: str = ""
    children: tuple[Syntax, ...] = ()
    operators: tuple[str, ...] = ()


def subtrees(*trees: Syntax) -> Iterator[Syntax]:
    stack = list(trees)
    while stack:
        tree = stack.pop()
        stack.extend(tree.children)
        yield tree


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    offset: int


def plain_name(word: str) -> str:
    """Without the styles that text copied from a PDF has. A paper's ℓ is not its l."""
    return "ℓ".join(unicodedata.normalize("NFKC", part) for part in word.split("ℓ"))


def _tokens(text: str) -> list[_Token]:
    tokens = []
    spelled: dict[str, str] = {}
    for match in _TOKEN.finditer(text):
        kind, word, offset = str(match.lastgroup), match.group(), match.start()
        if kind == "superscript":
            if _POWER_NEXT.match(text, match.end()):
                raise InputError("a power of a power needs brackets", text, match.end())
            power = word.translate(_FROM_SUPERSCRIPT)
            tokens += [_Token("symbol", symbol, offset) for symbol in (["**", "-"] if "-" in power else ["**"])]
            tokens.append(_Token("number", power.lstrip("-"), offset))
        elif kind == "name":
            word = plain_name(word)
            if (other := spelled.setdefault(word, match.group())) != match.group() and _VARIANTS & {*other, *match[0]}:
                raise InputError(f"'{match[0]}' and '{other}' may be one name or two; spell them alike", text, offset)
            word = _SPELLINGS.get(word, word)
            # Modifier letters such as the x in eˣ would silently become part of a name.
            if not word.isidentifier() or any("<super>" in unicodedata.decomposition(c) for c in match.group()):
                raise InputError(f"cannot read '{match.group()}' as a name; write powers with '**'", text, offset)
            tokens.append(_Token("symbol" if word in _KEYWORDS else "name", word, offset))
        elif kind != "space":
            tokens.append(_Token(kind, _SPELLINGS.get(word, word).translate(_DASHES), offset))
    return [*tokens, _Token("end", "", len(text))]


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.index, self.nesting = text, _tokens(text), 0, 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.index]

    def take(self, *symbols: str) -> str | None:
        token = self.next
        if token.kind != "symbol" or token.text not in symbols:
            return None
        self.index += 1
        return token.text

    def unexpected(self, wanted: str) -> InputError:
        token = self.next
        if token.kind == "end":
            return InputError(f"the text ends where {wanted} should follow", self.text, token.offset)
        advice = _ADVICE.get(token.text, f"expected {wanted}")
        earlier = [before.text for before in self.tokens[max(0, self.index - 3) : self.index]]
        function = next((name for name in earlier[::-2] if name in FORMULAS or name == "ln"), None)
        if token.kind != "symbol" or token.text == "(":
            called = function and (function == earlier[-1] or earlier[-2] == "**")
            advice += f"; write {function}(x), with any power after it" if called else "; a product needs '*'"
        elif not token.text.isascii() and token.text not in _ADVICE:
            advice += f", not {unicodedata.name(token.text[0], 'this character')}"
        return InputError(f"unexpected {token.text!r}: {advice}", self.text, token.offset)

    def nested(self, rule: Callable[[], Syntax]) -> Syntax:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise InputError(f"nested more than {MAX_NESTING} deep", self.text, self.next.offset)
        tree = rule()
        self.nesting -= 1
        return tree

    def chain(self, kind: str, symbols: tuple[str, ...], first: Syntax, operand: Callable[[], Syntax]) -> Syntax:
        children, operators = [first], []
        while symbol := self.take(*symbols):
            operators.append(symbol)
            children.append(operand())
        return Syntax(kind, first.offset, "", tuple(children), tuple(operators)) if operators else first

    def conditional(self) -> Syntax:
        value = self.disjunction()
        if not self.take("if"):
            return value
        condition = self.disjunction()
        if not self.take("else"):
            raise self.unexpected("'else'")
        return Syntax("conditional", value.offset, children=(value, condition, self.nested(self.conditional)))

    def disjunction(self) -> Syntax:
        return self.chain("or", ("or",), self.conjunction(), self.conjunction)

    def conjunction(self) -> Syntax:
        return self.chain("and", ("and",), self.comparison(), self.comparison)

    def comparison(self) -> Syntax:
        offset = self.next.offset
        if self.take("not"):
            return Syntax("not", offset, children=(self.nested(self.comparison),))
        return self.chain("compare", _RELATIONS, self.sum(), self.sum)

    def sum(self) -> Syntax:
        return self.chain("sum", ("+", "-"), self.product(), self.product)

    def product(self) -> Syntax:
        return self.chain("product", ("*", "/"), self.factor(), self.factor)

    def factor(self) -> Syntax:
        offset = self.next.offset
        if sign := self.take("-", "+"):
            operand = self.nested(self.factor)
            return Syntax("negate", offset, children=(operand,)) if sign == "-" else operand
        base = self.primary()
        return Syntax("power", offset, children=(base, self.nested(self.factor))) if self.take("**") else base

    def primary(self) -> Syntax:
        token = self.next
        if self.take("("):
            inner = self.nested(self.conditional)
            self.close(token)
            return inner
        if token.kind not in ("number", "name"):
            raise self.unexpected("a number, a name or '('")
        self.index += 1
        opening = self.next
        if token.kind == "number" or not self.take("("):
            return Syntax(token.kind, token.offset, token.text)
        arguments = []
        while self.next.text not in (")", ""):
            arguments.append(self.nested(self.conditional))
            if not self.take(","):
                break
        self.close(opening)
        return Syntax("call", token.offset, token.text, tuple(arguments))

    def close(self, opening: _Token) -> None:
        if self.next.kind == "end":
            raise InputError("this '(' is never closed", self.text, opening.offset)
        if not self.take(")"):
            raise self.unexpected("')'")


@lru_cache(maxsize=4096)
def parse(text: str) -> Syntax:
    """The syntax tree of an expression or a condition."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"the text is longer than {MAX_LENGTH:,} characters")
    parser = _Parser(text)
    tree = parser.conditional()
    if parser.next.kind != "end":
        raise parser.unexpected("an operator")
    return tree
