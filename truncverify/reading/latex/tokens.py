"""The tokens that LaTeX is cut into, and the trees that the grammar makes of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from truncverify.errors import InputError


class Space(IntEnum):
    """What stands before a token."""

    NONE = 0
    BLANK = 1
    THIN = 2
    LINE = 3
    WIDE = 4
    GAP = 5


@dataclass(frozen=True)
class Source:
    text: str
    place: str

    def error(self, cause: str, offset: int) -> InputError:
        return InputError(cause, self.text, offset, self.place)


@dataclass(frozen=True)
class Symbol:
    """A letter or an upright word, with all that belongs to its name."""

    base: str
    accent: str = ""
    index: str = ""
    star: str = ""
    """``^`` or ``_``, where it stands."""
    primes: int = 0
    font: str = ""
    label: str = ""
    """A superscript such as ``(1)`` or ``h``, which is part of the name only where a definition makes it so."""


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    source: Source
    offset: int
    space: Space = Space.NONE
    symbol: Symbol = Symbol("")
    continues: bool = False
    """Whether it carries a formula over from the row above."""
    role: str = ""
    """For a JOINT between the parts of a sentence: the kind that it had before."""

    def error(self, cause: str) -> InputError:
        return self.source.error(cause, self.offset)


@dataclass(frozen=True)
class Node:
    """A rule of the grammar with its children, or a token. ``token`` is the first one in it."""

    kind: str
    token: Token
    children: tuple[Node, ...] = ()

    def error(self, cause: str) -> InputError:
        return self.token.error(cause)

    def tokens(self) -> Iterator[Token]:
        stack = [self]
        while stack:
            node = stack.pop()
            stack.extend(reversed(node.children))
            if not node.children:
                yield node.token

    @property
    def factors(self) -> tuple[Node, ...]:
        """Those of a single unsigned term, with the operators between them. Anything else has none."""
        return self.children[0].children if self.kind == "sum" and len(self.children) == 1 else ()

    @property
    def atom(self) -> Node | None:
        """What a sum consists of, if that is one factor without scripts."""
        return self.factors[0].children[0] if len(self.factors) == 1 == len(self.factors[0].children) else None

    @property
    def is_letter(self) -> bool:
        return self.atom is not None and self.atom.kind == "SYMBOL"

    @property
    def is_single(self) -> bool:
        return self.atom is not None and self.atom.kind in ("SYMBOL", "NUMBER")

    @property
    def has_terms(self) -> bool:
        return self.kind == "sum" and sum(child.kind == "term" for child in self.children) > 1

    @property
    def inside(self) -> tuple[Node, ...]:
        """The entries of a bracket, a group or a script."""
        return self.children[1:-1]
