"""The key ``uses``: which claims a claim cites, and at which values."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from truncverify.errors import InputError, suggestion
from truncverify.expression.graph import Expr
from truncverify.expression.syntax import parse
from truncverify.reading.claim import Citation, Claim, ClaimText
from truncverify.reading.names import Names

MAX_DEPTH = 30
_NEXT_VALUE = re.compile(r",(?=\s*\w+\s*=(?!=))")

Shelf = Mapping[str, tuple[Path, Claim]]
"""The claims that one file may cite, by id, each with its own file."""


class Resolver:
    """Puts the text of each cited claim into the claim that cites it, so that a claim can be checked alone."""

    def __init__(self, shelf: Callable[[Path], Shelf]) -> None:
        self._shelf = shelf
        self._done: dict[tuple[Path, str], tuple[Claim, int]] = {}
        self._open: list[tuple[Path, str]] = []

    def resolved(self, path: Path, claim: Claim) -> Claim:
        """A citation that cannot be followed is the claim's error."""
        try:
            return self._resolve(path, claim)[0] if claim.uses and not claim.error else claim
        except InputError as error:
            return replace(claim, error=error.within("uses").within(claim.place))

    def _resolve(self, path: Path, claim: Claim) -> tuple[Claim, int]:
        """With the length of its longest chain of citations."""
        key = path, claim.id
        if key in self._open:
            circle = [name for _, name in self._open[self._open.index(key) :]]
            raise InputError(f"the citations go in a circle: {' uses '.join(map(repr, [*circle, claim.id]))}")
        if claim.error:
            raise InputError(f"the claim '{claim.id}' cannot be read")
        if key not in self._done and len(self._open) <= MAX_DEPTH:
            self._open.append(key)
            try:
                cited = [self._follow(entry, self._shelf(path)) for entry in claim.uses]
            finally:
                self._open.pop()
            text = replace(claim.text, uses=tuple(citation for citation, _ in cited))
            self._done[key] = replace(claim, text=text), max((depth + 1 for _, depth in cited), default=0)
        if key not in self._done or self._done[key][1] > MAX_DEPTH:
            raise InputError(f"a chain of citations may have at most {MAX_DEPTH} links")
        return self._done[key]

    def _follow(self, entry: str, shelf: Shelf) -> tuple[Citation, int]:
        name, *values = [entry] if entry in shelf else re.split(r"\s+with\b", entry.strip(), maxsplit=1)
        if name not in shelf:
            hint = suggestion(name, list(shelf)) or "; list the file that has it in 'lemma_files'"
            raise InputError(f"no claim has the id '{name}'{hint}")
        claim, depth = self._resolve(*shelf[name])
        return Citation(name, claim.text, _read_values(*values) if values else {}), depth


def _read_values(text: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for part in _NEXT_VALUE.split(text):
        name, _, value = (piece.strip() for piece in part.partition("="))
        if not name or not value:
            raise InputError("after 'with', give values as in 'r = a - mu, x = 0'")
        if name in values:
            raise InputError(f"'{name}' is given two values")
        values[name] = value
    return values


def cited_values(text: ClaimText, citation: Citation) -> dict[str, Expr]:
    """The values of the cited claim's variables, read with the names of the claim that cites it."""
    names, values = Names(text.define, text.let), {}
    try:
        theirs, ours = citation.text.problem.variables, text.problem.variables
        for name, value in citation.values.items():
            _require_variables([variable := parse(name).text], theirs, "that claim")
            values[variable] = names.read(value, f"the value of '{name}'", condition=False)
            _require_variables(sorted(values[variable].free), ours, "the claim that cites it")
    except InputError as error:
        raise error.within(f"uses '{citation.id}'") from None
    return values


def _require_variables(names: Sequence[str], known: Sequence[str], owner: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"'{name}' is not a variable of {owner}{suggestion(name, list(known))}")


def cited_claims(text: ClaimText) -> list[Citation]:
    """Every claim that is cited, directly or not, once and after those that it cites. Raises InputError."""
    found: dict[int, Citation] = {}

    def visit(citing: ClaimText) -> None:
        for citation in citing.uses:
            cited_values(citing, citation)
            if id(citation.text) not in found:
                visit(citation.text)
                found[id(citation.text)] = citation

    visit(text)
    return list(found.values())
