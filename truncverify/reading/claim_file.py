"""Claim files in TOML, and the paper files that they may name."""

from __future__ import annotations

import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from truncverify.errors import InputError
from truncverify.reading.citations import Resolver, Shelf
from truncverify.reading.claim import Claim, ClaimText
from truncverify.reading.latex import from_latex
from truncverify.reading.names import read_definition
from truncverify.reading.table import Table

EXPECTATIONS = ("true", "false", "undefined", "vacuous", "unrefuted")
ORIGINS = ("printed", "reading", "addition")
FINDINGS = ("slip", "gap", "text-copy", "our-reading", "our-addition")
PAPER_FILE = "paper.toml"

_DESCRIPTIONS = ("title", "source", "note", "states", "supports", "repair")
_CONTENT = ("statement", "latex", "assume", "let", "integers", "uses")
_CLAIM_KEYS = ("id", *_CONTENT, "expect", "tags", "witness", "origin", "finding")
_CLAIM_HEADER = re.compile(r"\s*\[\[\s*claim\s*\]\]")


@dataclass(frozen=True)
class PaperResult:
    """A lemma, proposition or derivation that claims state or support."""

    id: str
    title: str
    summary: str = ""
    source: str = ""
    note: str = ""


@dataclass(frozen=True)
class Paper:
    title: str
    authors: str = ""
    venue: str = ""
    note: str = ""
    results: tuple[PaperResult, ...] = ()
    define: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ClaimFile:
    path: Path
    title: str = ""
    paper: Paper | None = None
    claims: tuple[Claim, ...] = ()
    lemma_files: tuple[Path, ...] = ()
    """Other files whose claims these may cite."""


def _raise(error: InputError) -> None:
    raise error


def read_claim_files(
    paths: Iterable[str | PathLike[str]], on_error: Callable[[InputError], None] = _raise
) -> list[ClaimFile]:
    """Read files, and the claim files under folders.

    An unreadable file goes to ``on_error``. An unreadable claim is kept, with its ``error`` set.
    """
    found: dict[str, Path] = {}
    paths = [Path(path) for path in paths]
    for path in paths:
        # Unlike Path.is_dir, this does not raise on a name that the system refuses.
        candidates = sorted(path.rglob("*.[tT][oO][mM][lL]")) if os.path.isdir(path) else [path]
        if os.path.isdir(path) and all(file.name == PAPER_FILE for file in candidates):
            on_error(InputError("no claim files here", place=str(path)))
        for file in candidates:
            if file.name != PAPER_FILE or set(paths) == {file}:
                found.setdefault(os.path.realpath(file), file)
    places: dict[str, str] = {}
    files = []
    for file in found.values():
        try:
            files.append(_with_citations(_read_claim_file(file, places)))
        except InputError as error:
            on_error(error)
    return files


def _with_citations(file: ClaimFile) -> ClaimFile:
    here = Path(os.path.realpath(file.path))

    @cache
    def read(path: Path) -> ClaimFile:
        return file if path == here else _read_claim_file(path, {})

    @cache
    def shelf(path: Path) -> Shelf:
        """An id in the file itself hides one in a file that it lists."""
        paths = [Path(os.path.realpath(each)) for each in (path, *read(path).lemma_files)]
        return {claim.id: (each, claim) for each in reversed(paths) for claim in reversed(read(each).claims)}

    try:
        shelf(here)
    except InputError as error:
        raise error.within("lemma_files").within(str(file.path)) from None
    resolver = Resolver(shelf)
    return replace(file, claims=tuple(resolver.resolved(here, claim) for claim in file.claims))


def _load(path: Path) -> tuple[str, dict[str, Any]]:
    text = ""
    try:
        text = path.read_text(encoding="utf-8-sig")
        # Floats stay text, so that 0.1 is exactly 1/10. As text, nan would pass for a variable.
        return text, tomllib.loads(text, parse_float=lambda word: float(word) if "nan" in word else word)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"the file is not UTF-8 (byte {error.start + 1}); save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}{_toml_hint(text, str(error))}") from None


def _toml_hint(text: str, message: str) -> str:
    """What stands where tomllib stopped. A no-break space or a curly quote is hard to see in an editor."""
    place = re.search(r"line (\d+), column (\d+)", message)
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :] if place else ""
    if found and not found[0].isascii():
        return f"; found {unicodedata.name(found[0], ascii(found[0]))} there"
    if "'\\'" in message:
        return "; put text that has backslashes in single quotes"
    return f"; found {found[:30]!r} there" if found else ""


def _read_claim_file(path: Path, places: dict[str, str]) -> ClaimFile:
    try:
        text, data = _load(path)
        top = Table(data, ("title", "paper", "lemma_files", "define", "claim"))
        paper = _read_paper(path.parent / top.text("paper")) if "paper" in data else None
        define = _overriding(paper.define if paper else {}, _read_define(top))
        entries, title = top.tables("claim"), top.text("title")
        lemma_files = tuple(path.parent / name for name in top.texts("lemma_files"))
        if any("\0" in str(each) for each in lemma_files):
            raise InputError("a text with a null character is not a file's name", place="lemma_files")
        if not entries:
            raise InputError("the file has no [[claim]]")
    except InputError as error:
        raise error.within(str(path)) from None
    lines = [number for number, line in enumerate(text.split("\n"), 1) if _CLAIM_HEADER.match(line)]
    claims = []
    for index, entry in enumerate(entries):
        where = f"{path}:{lines[index]}" if len(lines) == len(entries) else str(path)
        name = str(entry.get("id", "")) or f"{path.stem}-{index + 1}"
        claim = Claim(
            ClaimText(str(entry.get("statement", entry.get("latex", "")))), name, place=f"{where}, claim '{name}'"
        )
        try:
            if name in places:
                raise InputError(f"duplicate id; it is first used at {places[name]}")
            places[name] = where
            claim = _read_claim(claim, Table(entry, _CLAIM_KEYS + _DESCRIPTIONS), define, paper)
        except InputError as error:
            claim = replace(claim, error=error.within(claim.place))
        claims.append(claim)
    return ClaimFile(path, title, paper, tuple(claims), lemma_files)


def _read_define(table: Table) -> dict[str, str]:
    define = _names(table, "define")
    for head, text in define.items():
        read_definition(head, text, "define")
    return define


def _names(table: Table, key: str) -> dict[str, str]:
    """TOML puts every line below a table's header into that table, where an assumption would pass for a name."""
    names = table.mapping(key)
    if strays := sorted(names.keys() & {"statement", "latex", "assume", "integers", "expect"}):
        raise InputError(f"'{strays[0]}' has landed in the table '{key}'; move it up, under its [[claim]]")
    return names


def _overriding(inherited: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    """A file's own definition replaces the paper's, whatever it calls the parameters."""

    def key(head: str, text: str) -> tuple[str, bool]:
        entry = read_definition(head, text, "define")
        return entry.name, entry.parameters is None

    replaced = {key(*entry) for entry in own.items()}
    return {**{head: text for head, text in inherited.items() if key(head, text) not in replaced}, **own}


def _read_claim(blank: Claim, table: Table, define: Mapping[str, str], paper: Paper | None) -> Claim:
    table.text("id")
    if "latex" in table and "statement" in table:
        raise InputError("give 'statement' or 'latex', not both; 'latex' holds the statement, in single quotes")
    statement = table.text("latex" if "latex" in table else "statement", required=True)
    text = ClaimText(statement, table.texts("assume"), _names(table, "let"), define, table.texts("integers"))
    for key in ("states", "supports"):
        table.choice(key, [result.id for result in paper.results] if paper else [])
    descriptions: dict[str, Any] = {key: table.text(key) for key in _DESCRIPTIONS}
    claim = replace(
        blank,
        text=text,
        expect=table.choice("expect", EXPECTATIONS) or "true",
        origin=table.choice("origin", ORIGINS) or "printed",
        finding=table.choice("finding", FINDINGS),
        uses=table.texts("uses"),
        tags=table.texts("tags"),
        witness=table.mapping("witness"),
        **descriptions,
    )
    return from_latex(claim) if "latex" in table else claim


def _read_paper(path: Path) -> Paper:
    try:
        top = Table(_load(path)[1], ("title", "authors", "venue", "note", "define", "result"))
        results = tuple(_read_result(Table(entry, PaperResult.__dataclass_fields__)) for entry in top.tables("result"))
        about = [top.text(key) for key in ("authors", "venue", "note")]
        return Paper(top.text("title", required=True), about[0], about[1], about[2], results, _read_define(top))
    except InputError as error:
        raise error.within(f"paper {path}") from None


def _read_result(table: Table) -> PaperResult:
    return PaperResult(*(table.text(key, required=key in ("id", "title")) for key in PaperResult.__dataclass_fields__))
