"""``tv.sup``, ``tv.inf``, ``tv.repair`` and ``tv.loss``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truncverify.api.outputs import output_folder
from truncverify.api.values import FilePath, Formula, as_text, claim_text
from truncverify.engine.options import TOLERANCE, Options
from truncverify.errors import InputError

if TYPE_CHECKING:
    from truncverify.assessment import Assessment
    from truncverify.bracket import Bracket
    from truncverify.repairs import Repairs


def sup(
    expression: Formula,
    *assumptions: Formula | Iterable[Formula],
    integers: str | Iterable[str] = (),
    let: Mapping[str, str | float] | None = None,
    define: Mapping[str, str | float] | None = None,
    latex: bool = False,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    device: str = Options.device,
    cache: bool = Options.cache,
    memory: float = Options.memory,
    tolerance: float = TOLERANCE,
) -> Bracket:
    """Bracket the supremum over the admissible points. Text that cannot be read raises InputError."""
    from truncverify.engine.questions import find_bracket

    text = claim_text(expression, assumptions, let, define, integers, latex)
    return find_bracket("sup", text, tolerance, Options(timeout, seed, device, cache=cache, memory=memory))


def inf(
    expression: Formula,
    *assumptions: Formula | Iterable[Formula],
    integers: str | Iterable[str] = (),
    let: Mapping[str, str | float] | None = None,
    define: Mapping[str, str | float] | None = None,
    latex: bool = False,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    device: str = Options.device,
    cache: bool = Options.cache,
    memory: float = Options.memory,
    tolerance: float = TOLERANCE,
) -> Bracket:
    """Bracket the infimum over the admissible points. Text that cannot be read raises InputError."""
    from truncverify.engine.questions import find_bracket

    text = claim_text(expression, assumptions, let, define, integers, latex)
    return find_bracket("inf", text, tolerance, Options(timeout, seed, device, cache=cache, memory=memory))


def repair(
    statement: Formula,
    *assumptions: Formula | Iterable[Formula],
    integers: str | Iterable[str] = (),
    let: Mapping[str, str | float] | None = None,
    define: Mapping[str, str | float] | None = None,
    latex: bool = False,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    device: str = Options.device,
    cache: bool = Options.cache,
    memory: float = Options.memory,
) -> Repairs:
    """Find proved statements near a refuted one. Text that cannot be read raises InputError."""
    from truncverify.engine.questions import find_repairs

    return find_repairs(
        claim_text(statement, assumptions, let, define, integers, latex),
        Options(timeout, seed, device, cache=cache, memory=memory),
    )


def loss(
    expression: str,
    *,
    variable: str | None = None,
    residual: bool = False,
    report: FilePath | None = None,
    certificates: FilePath | None = None,
    jobs: int | None = None,
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    device: str = Options.device,
    cache: bool = Options.cache,
    memory: float = Options.memory,
) -> Assessment:
    """Check a function of x and alpha against Definition 1 of Xu et al., and find its sharp constants.

    With ``residual``, the expression is a loss of the residual, ell(u) = phi(u**2/2). ``variable`` names its argument,
    if that is not plain. ``report`` is a folder for ``index.html``, and ``certificates`` one for ``<id>.json``.
    ``timeout`` is the most for one claim or constant. Text that cannot be read raises InputError.
    """
    from truncverify.engine.losses.assessing import assess
    from truncverify.engine.losses.reading import readings

    options = Options(timeout, seed, device, jobs=jobs, cache=cache, memory=memory)
    name = None if variable is None else as_text(variable, "variable")
    candidates = readings(as_text(expression, "expression"), name, residual)
    folders = output_folder(report, "report"), output_folder(certificates, "certificates")
    assessment = assess(candidates, options)
    save_assessment(assessment, options, *folders)
    return assessment


def save_assessment(
    assessment: Assessment, options: Options, report: Path | None, certificates: Path | None
) -> Path | None:
    """Returns the path of the page, if one was wanted."""
    page = None
    if report is not None:
        from truncverify.report.html.loss_page import write_loss_report

        try:
            page = write_loss_report(assessment, report, options)
        except OSError as error:
            raise InputError(f"cannot write the report here: {error.strerror}", place=str(report)) from None
    keep_certificates(assessment.certificates, certificates)
    return page


def keep_certificates(certificates: Mapping[str, Mapping[str, Any] | None], folder: Path | None) -> None:
    """Write each one as ``<id>.json``, and remove the old one of an id that has None."""
    if folder is not None:
        from truncverify.report.certificates import write_certificates

        if failures := write_certificates(certificates, certificates, folder):
            raise failures[0]
