"""``tv.check``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from truncverify.api.citing import Cited, as_citations
from truncverify.api.values import claim_text
from truncverify.engine.options import Options
from truncverify.engine.run import Run
from truncverify.reading.claim import Claim
from truncverify.result import Result

if TYPE_CHECKING:
    pass


def check(
    statement: str,
    *assumptions: str | Iterable[str],
    integers: str | Iterable[str] = (),
    let: Mapping[str, str | float] | None = None,
    define: Mapping[str, str | float] | None = None,
    uses: Cited | Iterable[Cited] = (),
    timeout: float = Options.timeout,
    seed: int = Options.seed,
    device: str = Options.device,
    cache: bool = Options.cache,
    memory: float = Options.memory,
    samples: float | None = None,
) -> Result:
    """Decide whether the statement is defined and holds at every real point that satisfies the assumptions.

    ``uses`` takes the results of other checks as lemmas, each alone or paired with values for its variables.

    Text that cannot be read gives the verdict ``error``. A bad option, or an argument that is not text, raises
    InputError.
    """
    options = Options(timeout=timeout, seed=seed, device=device, cache=cache, memory=memory, samples=samples)
    text = replace(claim_text(statement, assumptions, let, define, integers), uses=as_citations(uses))
    run = Run([Claim(text)], options)
    run.execute()
    run.raise_faults()
    return run.results[0]
