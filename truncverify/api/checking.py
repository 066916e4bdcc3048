"""``tv.check``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from truncverify.api.citing import Cited, as_citations
from truncverify.api.values import Formula, given_claim
from truncverify.engine.options import Options
from truncverify.engine.run import Run
from truncverify.result import Result


def check(
    statement: Formula,
    *assumptions: Formula | Iterable[Formula],
    integers: str | Iterable[str] = (),
    let: Mapping[str, str | float] | None = None,
    define: Mapping[str, str | float] | None = None,
    latex: bool = False,
    uses: Cited | Iterable[Cited] = (),
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    device: str = Options.device,
    cache: bool = Options.cache,
    memory: float = Options.memory,
    samples: float | None = None,
) -> Result:
    """Decide whether the statement is defined and holds at every real point that satisfies the assumptions.

    Each formula is text or a SymPy expression. With ``latex``, the statement is LaTeX, and the other texts may be.
    ``uses`` takes the results of other checks as lemmas, each alone or paired with values for its variables.

    Text that cannot be read gives the verdict ``error``. A bad option, or any other argument that cannot be read,
    raises InputError.
    """
    options = Options(timeout=timeout, seed=seed, device=device, cache=cache, memory=memory, samples=samples)
    claim = given_claim(statement, assumptions, let, define, integers, latex)
    run = Run([replace(claim, text=replace(claim.text, uses=as_citations(uses)))], options)
    run.execute()
    run.raise_faults()
    return run.results[0]
