"""The public functions, and the steps that they share with the command line."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truncverify.engine.options import TOLERANCE, Options
from truncverify.engine.run import Run
from truncverify.errors import InputError, suggestion
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import Result

if TYPE_CHECKING:
    from truncverify.bracket import Bracket
    from truncverify.engine.replays import Replay
    from truncverify.reading.claim_file import ClaimFile
    from truncverify.repairs import Repairs
    from truncverify.solvers.experiment import Experiment, ExperimentResult

FilePath = str | os.PathLike[str]


class Results(list[Result]):
    """The claims' results, in file order. The papers' experiments are not claims, and are kept in ``experiments``."""

    def __init__(self, results: Iterable[Result] = (), experiments: Iterable[ExperimentResult] = ()) -> None:
        super().__init__(results)
        self.experiments = list(experiments)

    @property
    def as_expected(self) -> bool:
        """Whether every claim and every experiment is."""
        return all(result.as_expected for result in self) and all(result.as_expected for result in self.experiments)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during ``verify``. ``results`` holds what had finished, in file order."""

    def __init__(self, results: Results) -> None:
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
    samples: float | None = None,
) -> Result:
    """Decide whether the statement is defined and holds at every real point that satisfies the assumptions.

    Text that cannot be read gives the verdict ``error``. A bad option, or an argument that is not text, raises
    InputError.
    """
    options = Options(timeout=timeout, seed=seed, device=device, cache=cache, memory=memory, samples=samples)
    text = _claim_text(statement, assumptions, let, define, integers)
    run = Run([Claim(text)], options)
    run.execute()
    run.raise_faults()
    return run.results[0]


def verify(
    *paths: FilePath | Iterable[FilePath],
    only: str | Iterable[str] | None = None,
    report: FilePath | None = None,
    certificates: FilePath | None = None,
    jobs: int | None = None,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    device: str = Options.device,
    cache: bool = Options.cache,
    memory: float = Options.memory,
    samples: float | None = None,
    full: bool = False,
) -> Results:
    """Decide the claims in these files and folders, or in the two papers if none is given. Results are in file order.

    ``only`` keeps the ids that match a glob. ``report`` is a folder for ``index.html``, and ``certificates`` one for
    ``<id>.json``. An unreadable file raises InputError. An unreadable claim gets the verdict ``error``.
    With no path the papers' experiments run too, at full size if ``full``.
    """
    from truncverify.reading.claim_file import read_claim_files

    options = Options(
        timeout=timeout,
        seed=seed,
        device=device,
        jobs=jobs,
        cache=cache,
        memory=memory,
        samples=samples,
        cross_check=True,
        full=full,
    )
    files = read_claim_files(claim_paths(paths))
    patterns = () if only is None else _texts(only, "only")
    claims, experiments = select(files, patterns, options, papers=not paths)
    run = Run(claims, options, experiments=experiments)
    report, certificates = output_folder(report, "report"), output_folder(certificates, "certificates")
    try:
        run.execute()
    except KeyboardInterrupt:
        raise Interrupted(Results(run.results, run.experiment_results)) from None
    finally:
        failures = save_certificates(files, run, certificates)
    run.raise_faults()
    if report is not None:
        save_report(files, run, report)
    if failures:
        raise failures[0]
    return Results(run.results, run.experiment_results)


def replay(
    certificate: FilePath | Mapping[str, Any], *, timeout: float = Options.timeout, memory: float = Options.memory
) -> Replay:
    """Check a certificate, given as a file or as data, with no search. The result is true if it is accepted.

    A file that is missing or is not JSON raises InputError.
    """
    import json

    from truncverify.engine.replays import as_replay, read_certificate, replay_run

    options = Options(timeout=timeout, memory=memory, device="cpu")
    if isinstance(certificate, Mapping):
        try:
            named = "certificate", json.dumps(dict(certificate)).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"not JSON data: {error}", place="certificate") from None
    else:
        path = as_path(certificate, "certificate")
        named = str(path), read_certificate(path)
    run = replay_run([named], options)
    run.execute()
    run.raise_faults()
    return as_replay(run.results[0])


def sup(
    expression: str,
    *assumptions: str | Iterable[str],
    integers: str | Iterable[str] = (),
    let: Mapping[str, str | float] | None = None,
    define: Mapping[str, str | float] | None = None,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    tolerance: float = TOLERANCE,
) -> Bracket:
    """Bracket the supremum over the admissible points. Text that cannot be read raises InputError."""
    from truncverify.engine.questions import find_bracket

    text = _claim_text(expression, assumptions, let, define, integers)
    return find_bracket("sup", text, tolerance, Options(timeout=timeout, seed=seed))


def inf(
    expression: str,
    *assumptions: str | Iterable[str],
    integers: str | Iterable[str] = (),
    let: Mapping[str, str | float] | None = None,
    define: Mapping[str, str | float] | None = None,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    tolerance: float = TOLERANCE,
) -> Bracket:
    """Bracket the infimum over the admissible points. Text that cannot be read raises InputError."""
    from truncverify.engine.questions import find_bracket

    text = _claim_text(expression, assumptions, let, define, integers)
    return find_bracket("inf", text, tolerance, Options(timeout=timeout, seed=seed))


def repair(
    statement: str,
    *assumptions: str | Iterable[str],
    integers: str | Iterable[str] = (),
    let: Mapping[str, str | float] | None = None,
    define: Mapping[str, str | float] | None = None,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
) -> Repairs:
    """Find proved statements near a refuted one. Text that cannot be read raises InputError."""
    from truncverify.engine.questions import find_repairs

    return find_repairs(_claim_text(statement, assumptions, let, define, integers), Options(timeout=timeout, seed=seed))


def _claim_text(
    statement: str, assumptions: Iterable[object], let: object, define: object, integers: object
) -> ClaimText:
    return ClaimText(
        _text(statement, "statement"),
        tuple(text for group in assumptions for text in _texts(group, "assumptions")),
        _table(let, "let"),
        _table(define, "define"),
        _texts(integers, "integers"),
    )


def claim_paths(paths: Sequence[FilePath | Iterable[FilePath]]) -> list[Path]:
    if paths:
        return [as_path(path, "file") for group in paths for path in _items(group)]
    from proofs_checks import FOLDERS

    return list(FOLDERS)


def _paper_experiments() -> dict[Path, tuple[Experiment, ...]]:
    """The only source of experiments. They are code, so no file or folder that a user names can bring any."""
    from proofs_checks import experiments

    return experiments()


def select(
    files: Sequence[ClaimFile], patterns: Sequence[str], options: Options, *, papers: bool
) -> tuple[list[Claim], list[Experiment]]:
    """The claims, and with ``papers`` the experiments, whose id matches. Checking nothing must not pass for success."""
    claims = [claim for file in files for claim in file.claims]
    if not claims:
        raise InputError("there are no claims to check")
    experiments = [each for group in _paper_experiments().values() for each in group] if papers else []
    ids = [*(claim.id for claim in claims), *(experiment.id for experiment in experiments)]
    chosen = set() if patterns else set(ids)
    for pattern in patterns:
        matches = {name for name in ids if name == pattern or fnmatchcase(name, pattern)}
        if not matches:
            raise InputError(f"no claim's id matches '{pattern}'{suggestion(pattern, ids)}", place="only")
        chosen |= matches
    experiments = [experiment for experiment in experiments if experiment.id in chosen]
    if options.full and not experiments:
        raise InputError("it applies to the papers' experiments, and this run has none", place="full")
    return [claim for claim in claims if claim.id in chosen], experiments


def output_folder(path: FilePath | None, content: str) -> Path | None:
    """Make the folder and try writing in it, so that a long run does not end with nowhere to put its output."""
    if path is None:
        return None
    from tempfile import TemporaryFile

    folder = as_path(path, content)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(folder, content, error) from None
    return folder


def save_report(files: Sequence[ClaimFile], run: Run, folder: Path, unread: Sequence[InputError] = ()) -> Path:
    """``files`` keep the claims that were not selected, or a paper's result would be judged by a part of it."""
    from truncverify.report.html import write_report

    ran = run.experiment_results
    papers = _paper_experiments() if ran else {}
    experiments = {paper: [each for each in ran if each.experiment in group] for paper, group in papers.items()}
    try:
        return write_report(files, run.results, folder, run.options, unread, experiments)
    except OSError as error:
        raise _unwritable(folder, "report", error) from None


def save_certificates(files: Sequence[ClaimFile], run: Run, folder: Path | None) -> list[InputError]:
    """Bring the folder up to date for the claims that have finished. Returns what could not be done."""
    if folder is None:
        return []
    from truncverify.report.certificates import write_certificates

    # Of two claims with one id, the second is an error and must not remove the first one's certificate.
    current = dict.fromkeys(claim.id for index, claim in enumerate(run.claims) if index in run.outcomes)
    current |= {result.id: result.certificate for result in run.results if result.certificate}
    ids = [*current, *(claim.id for file in files for claim in file.claims)]
    return write_certificates(current, ids, folder)


def _unwritable(folder: Path, content: str, error: OSError) -> InputError:
    cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
    return InputError(f"cannot write the {content} here: {cause}", place=str(folder))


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


def as_path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in str(value):
        raise InputError(f"expected a path, not {value!r}", place=name)
    return Path(value)
