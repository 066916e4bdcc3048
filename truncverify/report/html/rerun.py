"""What a reader needs in order to repeat the run, or to take one claim elsewhere."""

from __future__ import annotations

import json
import platform
import shlex
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from truncverify.engine.options import Options
from truncverify.reading.claim import Claim
from truncverify.reading.latex.printing import claim_latex
from truncverify.reading.names import read_definition
from truncverify.report.html.sheet import MAX_SHOWN_LENGTH

_LIBRARIES = ("python-flint", "numpy", "scipy", "llvmlite", "hypothesis")


class Copies(NamedTuple):
    latex: str
    claim_file: str


def verify_command(paths: Sequence[Path], only: Sequence[str], options: Options, *, on_gpu: bool) -> str:
    """``paths`` is empty for the papers. Where the work was done changes no verdict, so jobs are left out."""
    words = ["truncverify", "verify", *_shown_paths(paths), *(f"--only={pattern}" for pattern in only)]
    words += ["--seed", str(options.seed), "--device", "gpu" if on_gpu else "cpu", "--timeout", f"{options.timeout:g}"]
    words += ["--memory", f"{options.memory:g}"] * (options.memory != Options.memory)
    words += ["--samples", str(options.samples)] * bool(options.samples) + ["--full"] * options.full
    return shlex.join([*words, "--report", "out"])


def _shown_paths(paths: Sequence[Path]) -> list[str]:
    """The page gets sent to others, so it does not say where on this machine the files are."""
    whole = [path.absolute() if path.is_symlink() else path.resolve() for path in paths]
    if not whole:
        return []
    bases = (up for up in (Path.cwd(), *whole[0].parents) if up != up.parent)
    base = next((up for up in bases if all(path.is_relative_to(up) for path in whole)), None)
    shown = (path.relative_to(base).as_posix() if base else path.name for path in whole)
    return [f"./{text}" if text.startswith("-") else text for text in shown]


def software() -> str:
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)
    return f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, with {versions}"


def copies(claim: Claim) -> Copies | None:
    """Of a claim that can be read. None if it is too long to show, since a part of it would be another claim."""
    claim_file = _claim_file(claim)
    return Copies(claim_latex(claim.text), claim_file) if len(claim_file) <= MAX_SHOWN_LENGTH else None


def _claim_file(claim: Claim) -> str:
    text = claim.text

    def used(table: Mapping[str, str], name: str) -> list[str]:
        entries = (entry for entry in table.items() if read_definition(*entry, name) in text.definitions)
        return [f"{_toml(head)} = {_toml(body)}" for head, body in entries]

    define, let = used(text.define, "define"), used(text.let, "let")
    keys = {"id": claim.id, "statement": text.statement, "assume": text.assume}
    keys |= {"integers": sorted(text.problem.integers), "expect": claim.expect * (claim.expect != "true")}
    lines = ["[define]", *define, ""] * bool(define)
    if cited := list(dict.fromkeys(citation.id for citation in text.uses)):
        lines.append(f"# It may stay undecided without the claims that it cites: {_toml(cited)}")
    lines += ["[[claim]]", *(f"{key} = {_toml(value)}" for key, value in keys.items() if value)]
    return "\n".join(lines + [f"let = {{ {', '.join(let)} }}"] * bool(let))


def _toml(value: Sequence[str]) -> str:
    # TOML's strings are JSON's, except that it forbids a bare DEL.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
