"""The errors of bad input and of faults in truncverify itself."""

from __future__ import annotations

_EXCERPT_RADIUS = 50


class InputError(ValueError):
    """Input that cannot be read, with its cause and its place."""

    def __init__(self, cause: str, text: str = "", offset: int | None = None, place: str = "") -> None:
        super().__init__(cause, text, offset, place)
        self.cause, self.text, self.offset, self.place = cause, text, offset, place

    def within(self, place: str) -> InputError:
        """The same error, placed inside a key, a claim or a file."""
        return InputError(self.cause, self.text, self.offset, ", ".join(filter(None, [place, self.place])))

    def __str__(self) -> str:
        if self.offset is None:
            return f"{self.place}: {self.cause}" if self.place else self.cause
        place = ", ".join(filter(None, [self.place, f"column {self.offset + 1}"]))
        start = max(0, self.offset - _EXCERPT_RADIUS)
        excerpt = "".join(c if c.isprintable() else " " for c in self.text[start : self.offset + _EXCERPT_RADIUS])
        return f"{place}: {self.cause}\n    {excerpt}\n    {' ' * (self.offset - start)}^"


class InternalError(RuntimeError):
    """A fault in truncverify itself. It says nothing about the claim."""

    def __init__(self, details: str, place: str = "") -> None:
        super().__init__(details, place)
        self.details, self.place = details, place

    def __str__(self) -> str:
        where = f" at {self.place}" if self.place else ""
        return f"internal error{where}; this is a fault in truncverify, not a verdict\n{self.details.rstrip()}"


def suggestion(word: str, known: list[str]) -> str:
    """A hint naming the nearest known word, to append to a message."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, known, n=1) or get_close_matches(word.lower(), known, n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""
