"""Sets of signs, and their arithmetic. A set is written as the relation to zero that it allows."""

from __future__ import annotations

from functools import cache
from typing import TypeAlias

Signs: TypeAlias = frozenset[int]

NONE: Signs = frozenset()
NEGATIVE, NULL, POSITIVE = frozenset([-1]), frozenset([0]), frozenset([1])
NONPOSITIVE, NONNEGATIVE, NONZERO = NEGATIVE | NULL, NULL | POSITIVE, NEGATIVE | POSITIVE
ANY = NONZERO | NULL

RELATIONS = {"<": NEGATIVE, "<=": NONPOSITIVE, "==": NULL, "!=": NONZERO, ">=": NONNEGATIVE, ">": POSITIVE, "any": ANY}
OF_COMPARISON = {"lt": POSITIVE, "le": NONNEGATIVE, "eq": NULL, "ne": NONZERO}
"""What a comparison says of its right side less its left."""
RELATION_OF = {signs: relation for relation, signs in RELATIONS.items()}


@cache
def times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


@cache
def plus(left: Signs, right: Signs) -> Signs:
    return NONE.union(*(ANY if a * b < 0 else {a or b} for a in left for b in right))


def opposite(signs: Signs) -> Signs:
    return times(signs, NEGATIVE)
