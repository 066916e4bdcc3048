"""Where TeX's groups and arguments begin and end."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from truncverify.expression.syntax import MAX_NESTING
from truncverify.reading.latex import vocabulary as known
from truncverify.reading.latex.tokens import Source

COMMAND = r"\\(?:[A-Za-z]+|.)"
TOO_DEEP = f"nested more than {MAX_NESTING} deep"
Span = tuple[int, int]

_PIECE = re.compile(rf"{COMMAND}|.", re.DOTALL)
_BLANK = re.compile(r"\s*")
_FONTS = known.TEXT_FONTS | known.NAME_FONTS
_ARGUMENTS = dict.fromkeys([*_FONTS, *known.ACCENTS, r"\sqrt", r"\mathbb"], 1) | dict.fromkeys(known.FRACTIONS, 2)
_FONT = re.compile(rf"(?:{'|'.join(map(re.escape, _FONTS))})\s*\{{([^{{}}]*)\}}|\\(?:rm|it|tiny|scriptsize)\b")


class Spans:
    def __init__(self, source: Source) -> None:
        self.source, self.text, self.depth = source, source.text, 0
        self.closing: dict[int, int] = {}
        opened: list[int] = []
        for match in re.finditer(r"\\.|%[^\n]*|[{}]", self.text, re.DOTALL):
            if match[0] == "{":
                opened.append(match.start())
            elif match[0] == "}" and not opened:
                raise source.error("this '}' closes nothing", match.start())
            elif match[0] == "}":
                self.closing[opened.pop()] = match.start()
        if opened:
            raise source.error("an unclosed brace: this '{' is never closed", opened[-1])

    @contextmanager
    def nested(self, at: int) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.source.error(TOO_DEEP, at)
        yield
        self.depth -= 1

    def skip(self, at: int, end: int) -> int:
        blank = _BLANK.match(self.text, at, end)
        return blank.end() if blank else at

    def piece(self, at: int, end: int, pattern: re.Pattern[str] = _PIECE) -> str:
        match = pattern.match(self.text, at, end)
        return match[0] if match else ""

    def argument(self, at: int, end: int) -> tuple[Span, int]:
        """An argument without its braces, and where the text goes on."""
        at = self.skip(at, end)
        if self.closing.get(at, end) < end:
            return (at + 1, self.closing[at]), self.closing[at] + 1
        piece = self.piece(at, end)
        if not piece or piece in "{}()[]|^_&$=<>,.%":
            raise self.source.error("an argument in braces is needed here", at)
        after = at + len(piece)
        with self.nested(at):
            for _ in range(_ARGUMENTS.get(piece, 0)):
                after = self.argument(after, end)[1]
        return (at, after), after

    def script(self, at: int, end: int) -> tuple[Span, int]:
        """An argument whose author may have meant more than the one character that TeX takes."""
        start = self.skip(at, end)
        if loose := re.compile(r"[0-9]\.?[0-9]+|[-−]\w+").match(self.text, start, end):
            raise self.source.error(f"without braces this may be {loose[0]} or only its first character", start)
        return self.argument(start, end)

    def without_fonts(self, span: Span) -> str:
        return _FONT.sub(lambda match: f" {match[1] or ''} ", self.text[span[0] : span[1]]).strip()
