"""Finds, in a statement as it was written, the comparison that the checker reports."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from truncverify.chains import ChainLink
from truncverify.errors import InputError
from truncverify.evaluate.precise.outcomes import short_text
from truncverify.expression.build import build_part
from truncverify.expression.graph import FALSE, Expr
from truncverify.expression.infinity import fold_infinities
from truncverify.expression.syntax import Syntax, parse, subtrees
from truncverify.reading.claim import ClaimText
from truncverify.reading.names import Names
from truncverify.result import Comparison, Result, Verdict

_MIRRORED = {">=": "<=", ">": "<", "<=": ">=", "<": ">"}
_LONGEST_STATEMENT = 4_000


@dataclass(frozen=True, eq=False)
class _Written:
    tree: Syntax
    sides: tuple[Expr, ...]
    link: int
    links: int

    def describe(self, left_value: str, right_value: str) -> Comparison:
        left, right = map(short_text, self.sides)
        parts = left, self.tree.operators[0], right, left_value, right_value
        return ChainLink(*parts, self.link, self.links) if self.links > 1 else Comparison(*parts)


def _written(claim: ClaimText, names: Names, *trees: Syntax) -> Iterator[_Written]:
    for chain in (tree for tree in trees if tree.kind == "compare"):
        for link, (relation, pair) in enumerate(zip(chain.operators, pairwise(chain.children), strict=True), 1):
            with suppress(InputError):
                sides = tuple(fold_infinities(build_part(claim.statement, side, names)) for side in pair)
                tree = Syntax("compare", 0, children=pair, operators=(relation,))
                yield _Written(tree, sides, link, len(chain.operators))


def as_written(claim: ClaimText, comparison: Comparison) -> tuple[Comparison, Syntax | None]:
    """The comparison in the statement's direction, and its place there. Unchanged if it has no single place."""
    if len(claim.statement) > _LONGEST_STATEMENT:
        return comparison, None
    values = comparison.left_value, comparison.right_value
    forms = {
        (comparison.right, _MIRRORED.get(comparison.relation), comparison.left): values[::-1],
        (comparison.left, comparison.relation, comparison.right): values,
    }
    found = []
    for each in _written(claim, Names(claim.define, claim.let), *subtrees(parse(claim.statement))):
        if form := forms.get((short_text(each.sides[0]), each.tree.operators[0], short_text(each.sides[1]))):
            found.append((each.describe(*form), each.tree))
    # Long sides are reported in outline, so two different comparisons can match.
    return found[0] if len(found) == 1 else (comparison, None)


def with_comparison_as_written(result: Result) -> Result:
    claim = result.claim.text
    if result.comparison:
        return replace(result, comparison=as_written(claim, result.comparison)[0])
    if result.verdict is Verdict.REFUTED and len(claim.statement) <= _LONGEST_STATEMENT:
        # A false link between two numbers is folded away before the checker sees it.
        names = Names(claim.define, claim.let)
        for each in _written(claim, names, parse(claim.statement)):
            if each.links > 1 and build_part(claim.statement, each.tree, names) is FALSE:
                return replace(result, comparison=each.describe(*map(short_text, each.sides)))
    return result
