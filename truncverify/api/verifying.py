"""``tv.verify``."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from truncverify.api.outputs import Given, output_folder, save_certificates, save_report
from truncverify.api.selection import claim_paths, select
from truncverify.api.values import FilePath, as_texts
from truncverify.engine.options import Options
from truncverify.engine.run import Run
from truncverify.errors import InputError
from truncverify.result import Result
from truncverify.typeset import Typeset

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from truncverify.solvers.experiment import ExperimentResult


class Results(list[Result], Typeset):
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
        super().__init__(
            f"{len(results)} finished; see this exception's .results (in a notebook, sys.last_value.results)"
        )
        self.results = results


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
    executor: Executor | None = None,
) -> Results:
    """Decide the claims in these files and folders, or in the two papers if none is given. Results are in file order.

    ``only`` keeps the ids that match a glob. ``report`` is a folder for ``index.html``, and ``certificates`` one for
    ``<id>.json``. An unreadable file raises InputError. An unreadable claim gets the verdict ``error``.
    With no path the papers' experiments run too, at full size if ``full``. An ``executor`` does the work in place
    of local processes, under the same limits, and is left running.
    """
    from concurrent.futures import Executor

    from truncverify.reading.claim_file import read_claim_files

    if executor is not None and not isinstance(executor, Executor):
        cause = f"expected a concurrent.futures.Executor, not {type(executor).__name__}"
        raise InputError(f"{cause}; for Dask, pass client.get_executor()", place="executor")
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
    files = read_claim_files(found := claim_paths(paths))
    patterns = () if only is None else as_texts(only, "only")
    claims, experiments = select(files, patterns, options, papers=not paths)
    run = Run(claims, options, experiments=experiments, executor=executor)
    report, certificates = output_folder(report, "report"), output_folder(certificates, "certificates")
    try:
        run.execute()
    except KeyboardInterrupt:
        raise Interrupted(Results(run.results, run.experiment_results)) from None
    finally:
        failures = save_certificates(files, run, certificates)
    run.raise_faults()
    if report is not None:
        save_report(files, run, report, Given(found if paths else (), patterns))
    if failures:
        raise failures[0]
    return Results(run.results, run.experiment_results)
