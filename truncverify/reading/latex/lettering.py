"""Letters with their accents, subscripts, stars and primes."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace

from truncverify.reading.latex import vocabulary as known
from truncverify.reading.latex.spans import Span, Spans
from truncverify.reading.latex.symbols import LETTERS, VARIANTS
from truncverify.reading.latex.tokens import Symbol

_WORD = re.compile(r"[^\W\d](?:\\_|[^\W_])*|(?:\\_)(?:\\_|[^\W_])*")
_OLD_FONT = re.compile(r"\s*\\(rm|it|cal)\b")
_PRIMES = re.compile(r"(?:\s*(?:\\prime(?![A-Za-z])|'))+\s*")
_TYPED_PRIMES = {"'": 1, "′": 1, "’": 1, "″": 2}
_STARS = ("*", r"\ast", r"\star", "∗")
_STARRED_POWER = re.compile(r"\s*(?:\*|\\ast|\\star)(?:\s|\\,)*([0-9]+)\s*")
_INDEX = re.compile(r"[^\W_]+|\S")
_IN_INDEX = {"+": "plus", "-": "minus", "/": "over", "*": "star", "'": "prime"} | dict.fromkeys("\\{}()_,", "")
_SUBSCRIPT_DIGITS = re.compile("[₀-₉]+")


def _is_plain_letter(letter: str) -> bool:
    """Text copied from a PDF has italic letters. Bold or raised ones mean something else."""
    styled = re.search("<su|<font", unicodedata.decomposition(letter))
    return not styled or unicodedata.name(letter).startswith("MATHEMATICAL ITALIC")


class Lettering:
    def __init__(self, spans: Spans) -> None:
        self.spans, self.text = spans, spans.text

    def symbol(self, at: int, end: int) -> tuple[Symbol, Span | None, int] | None:
        """The symbol that starts here, its exponent, and where the text goes on."""
        with self.spans.nested(at):
            found = self._letter(at, end)
        if not found:
            return None
        (symbol, after), power = found, None
        while mark := self.spans.piece(at := self.spans.skip(after, end), end):
            if mark in _TYPED_PRIMES:
                symbol, after = replace(symbol, primes=symbol.primes + _TYPED_PRIMES[mark]), at + 1
            elif digits := _SUBSCRIPT_DIGITS.match(self.text, at, end):
                symbol, after = self._indexed(symbol, digits.span()), digits.end()
            elif mark == "_":
                span, after = self.spans.script(at + 1, end)
                symbol = self._indexed(symbol, span)
            elif mark == "^" and not power:
                span, after = self.spans.script(at + 1, end)
                symbol, power = self._raised(symbol, span)
            else:
                break
        return symbol, power, after

    def marks(self, after: int, end: int) -> tuple[int, list[str]]:
        """The scripts of a set such as ``\\mathbb{R}_{\\ge 0}``, without spaces."""
        marks = []
        while (mark := self.spans.piece(at := self.spans.skip(after, end), end)) in ("_", "^"):
            span, after = self.spans.argument(at + 1, end)
            marks.append(mark + re.sub(r"\s", "", self.text[span[0] : span[1]]))
        return after, marks

    def _letter(self, at: int, end: int) -> tuple[Symbol, int] | None:
        piece = self.spans.piece(at, end)
        after, name = at + len(piece), piece.removeprefix("\\")
        if len(piece) == 1 and piece.isalpha() and _is_plain_letter(piece):
            name = unicodedata.normalize("NFKC", piece)
            return (Symbol(LETTERS.get(name, name)), after) if name.isascii() or name in LETTERS else None
        if piece == "ℓ" or name in VARIANTS or name in LETTERS.values():
            return Symbol(LETTERS.get(name, name)), after
        if piece in (r"\partial", "∂"):
            return Symbol("d", font="upright"), after
        if piece in known.ACCENTS:
            span, after = self.spans.argument(after, end)
            inner = self._alone(span)
            if not inner or inner.accent:
                raise self.spans.source.error(f"{piece} is read only on a single letter", at)
            return replace(inner, accent=known.ACCENTS[piece]), after
        if piece in known.NAME_FONTS or piece in known.TEXT_FONTS:
            span, after = self.spans.argument(after + self.text.startswith("*", after), end)
            inner = self._word(span, "italic" if piece == r"\mathit" else "upright")
        elif piece == "{":
            span, after = self.spans.argument(at, end)
            old = _OLD_FONT.match(self.text, *span)
            inner = self._word((old.end(), span[1]), "upright") if old and old[1] == "rm" else self._alone(span)
        else:
            return None
        return (inner, after) if inner else None

    def _alone(self, span: Span) -> Symbol | None:
        found = self.symbol(self.spans.skip(*span), span[1])
        return found[0] if found and not found[1] and self.spans.skip(found[2], span[1]) == span[1] else None

    def _word(self, span: Span, font: str) -> Symbol | None:
        written = self.text[span[0] : span[1]]
        word = written.strip()
        if not _WORD.fullmatch(word) or (word.lower() in known.PHRASES and font != "italic"):
            return None
        if font != "italic" and (word.lower() in known.REFUSALS or (len(word) > 1 and written.endswith(" "))):
            return None
        return Symbol(word.replace("\\_", "_"), font=font)

    def _indexed(self, symbol: Symbol, span: Span) -> Symbol:
        written = unicodedata.normalize("NFKC", self.spans.without_fonts(span))
        if written in _STARS and not symbol.star:
            return replace(symbol, star="_")
        self._refuse_sign(written, span)
        pieces = _INDEX.findall(re.sub(r"\\[,;! ]", "", written))
        parts = list(filter(None, (_IN_INDEX.get(piece, LETTERS.get(piece, piece)) for piece in pieces)))
        if symbol.index or not parts or not all(part.isalnum() and part.isascii() for part in parts):
            raise self.spans.source.error("cannot read this subscript as part of a name", span[0])
        if re.search(r"\\(?:[lg]eq?|in|to|sim|ne|neq)(?![A-Za-z])", written):
            raise self.spans.source.error("a condition in a subscript cannot be read as part of a name", span[0])
        # TeX ignores the space in x_{i j}.
        index = "".join(parts) if re.fullmatch(r"[A-Za-z0-9 ]+", written) else "_".join(parts)
        return replace(symbol, index=index)

    def _raised(self, symbol: Symbol, span: Span) -> tuple[Symbol, Span | None]:
        if primes := _PRIMES.match(self.text, *span):
            symbol = replace(symbol, primes=symbol.primes + primes[0].count("'") + primes[0].count("\\"))
            span = (primes.end(), span[1])
        if not symbol.star and (starred := _STARRED_POWER.fullmatch(self.text, *span)):
            return replace(symbol, star="^"), starred.span(1)
        written = self.text[span[0] : span[1]].strip()
        if written in _STARS and not symbol.star:
            return replace(symbol, star="^"), None
        self._refuse_sign(written, span)
        label = written.replace(" ", "") if re.fullmatch(r"\(\s*\w+\s*\)|[A-Za-z]", written, re.ASCII) else ""
        return replace(symbol, label=label), span if written or not primes else None

    def _refuse_sign(self, written: str, span: Span) -> None:
        if written in ("+", "-"):
            raise self.spans.source.error(r"this sign may be part of a name or a positive part; write \max", span[0])
