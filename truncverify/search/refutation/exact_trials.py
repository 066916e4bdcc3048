"""Exact points that are worth trying before, or whatever, floats say."""

from __future__ import annotations

from fractions import Fraction
from random import Random

from truncverify.expression.graph import substitute
from truncverify.search.refutation.gauge import Gauge
from truncverify.search.refutation.judge import Judge
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.settling import Settled, approximate
from truncverify.search.refutation.short_numbers import SIMPLE, power_of_ten

_BESIDE_DECADES = (3, 9, 20, 45, 110)
_TAIL_DECADES = (20, 60, 200, 600, 2000, 6000, 20_000)


def try_simple_points(judge: Judge, random: Random, count: int) -> None:
    """Small integers and fractions, which make the most readable witnesses."""
    names = judge.region.names
    for index in range(count):
        alike = index < 3 or len(names) <= 1
        wishes = {name: SIMPLE[index % len(SIMPLE)] if alike else random.choice(SIMPLE[: index + 3]) for name in names}
        judge.try_wishes(wishes, digits=0)


def try_landmarks(judge: Judge, landmarks: Landmarks, base: Settled, beside: bool) -> None:
    """Move one variable onto each pole, jump or zero, and perhaps to just beside it."""
    for name, roots in landmarks.roots.items():
        for root in roots:
            exact = substitute(root, base.point)
            if (value := approximate(exact)) is None:
                continue
            judge.try_wishes({**base.point, name: exact})
            if beside:
                try_beside(judge, base, name, value)


def try_beside(judge: Judge, base: Settled, name: str, centre: Fraction) -> None:
    for decades in _BESIDE_DECADES:
        for side in (1, -1):
            judge.try_wishes({**base.point, name: centre + side * power_of_ten(-decades)})


def try_tails(gauge: Gauge, base: Settled) -> None:
    """Send one variable far out, or very close to an end or to zero, beyond the range of float64."""
    for decades in _TAIL_DECADES:
        for name, ends in base.ends.items():
            far, near = power_of_ten(decades), power_of_ten(-decades)
            for wish in (
                far,
                -far,
                *(centre + side * near for centre in sorted({Fraction(0), *ends}) for side in (1, -1)),
            ):
                settled = gauge.judge.settle({**base.point, name: wish})
                if settled is not None and name not in settled.pins:
                    # The gauge spares the checker's exact test for ties, which is slow on such long numbers.
                    gauge.height(settled, relative=False)
