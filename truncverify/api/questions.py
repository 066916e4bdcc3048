"""``tv.sup``, ``tv.inf`` and ``tv.repair``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from truncverify.api.values import claim_text
from truncverify.engine.options import TOLERANCE, Options

if TYPE_CHECKING:
    from truncverify.bracket import Bracket
    from truncverify.repairs import Repairs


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

    text = claim_text(expression, assumptions, let, define, integers)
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

    text = claim_text(expression, assumptions, let, define, integers)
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

    return find_repairs(claim_text(statement, assumptions, let, define, integers), Options(timeout=timeout, seed=seed))
