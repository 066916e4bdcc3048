"""Ways of spending descent in ball arithmetic on a starting point."""

from __future__ import annotations

from fractions import Fraction
from random import Random

from flint import arb

from truncverify.search.refutation.descent import Descent
from truncverify.search.refutation.exact_trials import try_beside
from truncverify.search.refutation.gauge import Gauge
from truncverify.search.refutation.settling import Settled
from truncverify.search.refutation.short_numbers import power_of_ten, rounded

_COLLAPSE = 10**-12
_MOST_CYCLES = 12


def _collapsed(descent: Descent, before: arb) -> bool:
    return bool(descent.value <= before * _COLLAPSE)


def polish(gauge: Gauge, start: Settled, random: Random) -> Settled:
    """Descend for as long as that pays, then try the exact point that it leads to."""
    descent, names = Descent(gauge, start, random, relative=random.random() < 0.5), list(start.values)
    leaning = descent.lean()
    moving = [name for name in names if name != leaning]
    # With one variable held, a homogeneous claim cannot slide to the origin.
    if len(moving) > 2 and random.random() < 0.5:
        moving.remove(random.choice(moving))
    for cycle in range(_MOST_CYCLES):
        before = descent.value
        descent.newton(moving)
        if not descent.value < before / 4:
            for name in random.sample(moving, len(moving)):
                descent.along(name)
        if descent.value <= 0 or (cycle and not descent.value < before * 0.9):
            break
    descent.snap(names)
    return descent.at


def approach(gauge: Gauge, start: Settled, random: Random) -> None:
    """Close in on a hazard, and test the claim on both sides of it."""
    reached = polish(gauge, start, random)
    gauge.judge.test(reached)
    name = random.choice(sorted(gauge.aim.margin.free))
    try_beside(gauge.judge, reached, name, reached.values[name])


def _push(descent: Descent, name: str, decades: int, random: Random) -> Settled | None:
    """The point with one variable sent far out, or very close to an end, a simple number or another variable."""
    value, centres = descent.at.values[name], descent.centres(name)
    sign = random.choice([1, -1])
    if random.random() < 0.25 or not centres:
        wish = sign * rounded(value or Fraction(1), 2) * power_of_ten(decades)
    else:
        centre = random.choice(centres[:3])
        wish = centre + sign * rounded(min(abs(centre), abs(1 - centre)) or Fraction(1), 2) * power_of_ten(-decades)
    return descent.moved({name: wish}, decades)


def wander(gauge: Gauge, start: Settled, random: Random) -> None:
    """Push some variables to extremes, then descend in the others while those are held still.

    A sharp constant is usually approached in such a limit, where descent in all variables would end at a trivial tie.
    """
    if gauge.aim.breaks_at_zero and random.random() < 0.5:
        # A tie can be written down only if the variables that are held have simple values.
        start = gauge.judge.settle({name: Fraction(round(value)) for name, value in start.values.items()}, 0) or start
    descent, names = Descent(gauge, start, random, relative=random.random() < 0.7), list(start.values)
    if not descent.admissible:
        polish(gauge, start, random)
        return
    random.shuffle(names)
    held = random.choice([0, 1, 1, 1, 2, 2]) if len(names) > 1 else random.choice([0, 1])
    decades = round(3 * 20 ** random.random())
    for name in names[:held]:
        if (pushed := _push(descent, name, decades, random)) is None:
            return
        descent = Descent(gauge, pushed, random, relative=random.random() < 0.7)
    for name in (names[held:] or names)[:3]:
        before = descent.value
        if before <= 0:
            return
        if len(names) > 1 and random.random() < 0.3:
            descent.together([name, *(other for other in names if other != name and random.random() < 0.7)])
        else:
            descent.along(name)
        if _collapsed(descent, before):
            if gauge.aim.breaks_at_zero or not descent.admissible:
                descent.snap([name])
            descent.probe(name, descent.at.values[name])
            return
