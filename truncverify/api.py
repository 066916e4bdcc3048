"""``check`` and ``verify``, and the steps that they share with the command line."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truncverify.engine.options import Options
from truncverify.engine.run import Run
from truncverify.errors import InputError, suggestion
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import Result

if TYPE_CHECKING:
    from truncverify.reading.claim_file import ClaimFile

FilePath = str | os.PathLike[str]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during ``verify``. ``results`` holds what had finished, in file order."""

    def __init__(self, results: list[Result]) -> None:
        super().__init__(f"{len(results)} finished; they are in this exception's .results")
        self.results = results


def check(
    statement: str,
    *assumptions: str | Iterable[str],
    integers: str | Iterable[str] = (),
    let: Mapping[str, str | float] | None = None,
    define: Mapping[str, str | float] | None = None,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    device: str = Options.device,
    cache: bool = Options.cache,
    memory: float = Options.memory,
) -> Result:
    """Decide whether the statement is defined and holds at every real point that satisfies the assumptions.

    Text that cannot be read gives the verdict ``error``. A bad option, or an argument that is not text, raises
    InputError.
    """
    options = Options(timeout=timeout, seed=seed, device=device, cache=cache, memory=memory)
    text = ClaimText(
        _text(statement, "statement"),
        tuple(text for group in assumptions for text in _texts(group, "assumptions")),
        _table(let, "let"),
        _table(define, "define"),
        _texts(integers, "integers"),
    )
    run = Run([Claim(text)], options)
    run.execute()
    run.raise_faults()
    return run.results[0]


def verify(
    *paths: FilePath | Iterable[FilePath],
    only: str | Iterable[str] | None = None,
    report: FilePath | None = None,
    jobs: int | None = None,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    device: str = Options.device,
    cache: bool = Options.cache,
    memory: float = Options.memory,
) -> list[Result]:
    """Decide the claims in these files and folders, or in the two papers if none is given. Results are in file order.

    ``only`` keeps the ids that match a glob, and ``report`` is a folder to write ``index.html`` in. An unreadable file
    raises InputError. An unreadable claim gets the verdict ``error``.
    """
    from truncverify.reading.claim_file import read_claim_files

    options = Options(timeout=timeout, seed=seed, device=device, jobs=jobs, cache=cache, memory=memory, cross_check=True)
    files = select(read_claim_files(claim_paths(paths)), () if only is None else _texts(only, "only"))
    folder = None if report is None else report_folder(report)
    run = Run([claim for file in files for claim in file.claims], options)
    try:
        run.execute()
    except KeyboardInterrupt:
        raise Interrupted(run.results) from None
    run.raise_faults()
    if folder is not None:
        save_report(files, run, folder)
    return run.results


def claim_paths(paths: Sequence[FilePath | Iterable[FilePath]]) -> list[Path]:
    if paths:
        return [_path(path, "file") for group in paths for path in _items(group)]
    from proofs_checks import FOLDERS

    return list(FOLDERS)


def select(files: Sequence[ClaimFile], patterns: Sequence[str]) -> list[ClaimFile]:
    """The files, cut down to the claims whose id matches a pattern. Checking nothing must not pass for success."""
    ids = [claim.id for file in files for claim in file.claims]
    if not ids:
        raise InputError("there are no claims to check")
    chosen = set() if patterns else set(ids)
    for pattern in patterns:
        matches = {name for name in ids if name == pattern or fnmatchcase(name, pattern)}
        if not matches:
            raise InputError(f"no claim's id matches '{pattern}'{suggestion(pattern, ids)}", place="only")
        chosen |= matches
    kept = (replace(file, claims=tuple(claim for claim in file.claims if claim.id in chosen)) for file in files)
    return [file for file in kept if file.claims]


def report_folder(path: FilePath) -> Path:
    """Make the folder and try writing in it, so that a long run does not end with nowhere to put its report."""
    from tempfile import TemporaryFile

    folder = _path(path, "report")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(folder, error) from None
    return folder


def save_report(files: Sequence[ClaimFile], run: Run, folder: Path) -> Path:
    from truncverify.report.html import write_report

    try:
        return write_report(files, run.results, folder, run.options)
    except OSError as error:
        raise _unwritable(folder, error) from None


def _unwritable(folder: Path, error: OSError) -> InputError:
    cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
    return InputError(f"cannot write the report here: {cause}", place=str(folder))


def _items(value: object) -> list[Any]:
    """One item stands for a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"expected text, not {type(value).__name__}", place=name)
    return str(value)


def _texts(value: object, name: str) -> tuple[str, ...]:
    return tuple(_text(item, name) for item in _items(value))


def _table(table: object, name: str) -> dict[str, str]:
    if table is None:
        return {}
    if not isinstance(table, Mapping):
        raise InputError(f"expected a dict such as {{'y': 'x/2'}}, not {type(table).__name__}", place=name)
    # A number is read as it prints, so 0.1 is 1/10 here as it is in a claim.
    return {
        _text(key, name): str(value) if type(value) is not bool and isinstance(value, Real) else _text(value, name)
        for key, value in table.items()
    }


def _path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in str(value):
        raise InputError(f"expected a path, not {value!r}", place=name)
    return Path(value)
