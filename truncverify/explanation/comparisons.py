"""Finds, in a statement as it was written, the comparison that the checker reports."""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise

from truncverify.errors import InputError
from truncverify.evaluate.precise.outcomes import short_text
from truncverify.expression.build import build_part
from truncverify.expression.infinity import fold_infinities
from truncverify.expression.syntax import Syntax, parse, subtrees
from truncverify.reading.claim import ClaimText
from truncverify.reading.names import Names
from truncverify.result import Comparison

_MIRRORED = {">=": "<=", ">": "<", "<=": ">=", "<": ">"}
_LONGEST_STATEMENT = 4_000


def as_written(claim: ClaimText, comparison: Comparison) -> tuple[Comparison, Syntax | None]:
    """The comparison in the statement's direction, and its place there. Unchanged if it has no single place."""
    if len(claim.statement) > _LONGEST_STATEMENT:
        return comparison, None
    names, forms, found = Names(claim.define, claim.let), [comparison], []
    if mirrored := _MIRRORED.get(comparison.relation):
        forms.append(
            Comparison(comparison.right, mirrored, comparison.left, comparison.right_value, comparison.left_value)
        )
    for chain in (tree for tree in subtrees(parse(claim.statement)) if tree.kind == "compare"):
        for relation, pair in zip(chain.operators, pairwise(chain.children), strict=True):
            for form in (form for form in forms if form.relation == relation):
                with suppress(InputError):
                    texts = [short_text(fold_infinities(build_part(claim.statement, side, names))) for side in pair]
                    if texts == [form.left, form.right]:
                        found.append((form, Syntax("compare", 0, children=pair, operators=(relation,))))
    # Long sides are reported in outline, so two different comparisons can match.
    return found[0] if len(found) == 1 else (comparison, None)
