"""How many points to draw, in order to test a given number of admissible ones."""

from __future__ import annotations

import math

GRAIN = 1 << 18
"""A multiple of this many points, or a power of two, fills the streams of every device exactly."""
# Drawing a little too many costs less than another pass.
_SURPLUS = 1.005
_MOST_DRAWS_PER_POINT = 4


def draws_needed(wanted: int, admissible: int, drawn: int) -> int:
    """How many more, at the rate seen so far. Zero if there are enough, or admissible points are too rare."""
    estimate = _SURPLUS * ((wanted - admissible) * drawn / (admissible or 1))
    return max(0, min(math.ceil(estimate), _MOST_DRAWS_PER_POINT * wanted - drawn))
