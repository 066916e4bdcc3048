"""Ways of spending descent in ball arithmetic on a starting point."""

from __future__ import annotations

from random import Random

from flint import arb

from truncverify.search.refutation.descent import Descent
from truncverify.search.refutation.gauge import Gauge
from truncverify.search.refutation.settling import Settled
from truncverify.search.refutation.short_numbers import power_of_ten, rounded

_COLLAPSE = 10**-12
_MOST_CYCLES = 12


def _collapsed(descent: Descent, before: arb) -> bool:
    return bool(descent.value <= before * _COLLAPSE)


def polish(gauge: Gauge, start: Settled, random: Random) -> Settled:
    """Descend in all variables for as long as that pays, then try the exact point that it leads to."""
    descent, names = Descent(gauge, start, random, relative=random.random() < 0.5), list(start.values)
    for cycle in range(_MOST_CYCLES):
        before = descent.value
        descent.newton(names)
        if not descent.value < before / 4:
            for name in random.sample(names, len(names)):
                descent.along(name)
        if descent.value <= 0 or (cycle and not descent.value < before * 0.9):
            break
    descent.snap(names)
    return descent.at


def wander(gauge: Gauge, start: Settled, random: Random) -> None:
    """Push some variables to extremes, then descend in the others while those are held still.

    A sharp constant is usually approached in such a limit, where descent in all variables would end at a trivial tie.
    """
    descent, names = Descent(gauge, start, random, relative=random.random() < 0.7), list(start.values)
    if not descent.admissible:
        polish(gauge, start, random)
        return
    random.shuffle(names)
    held = random.choice([0, 1, 1, 1, 2]) if len(names) > 1 else random.choice([0, 1])
    if held:
        wishes, decades = dict(start.values), round(3 * 20 ** random.random())
        for name in names[:held]:
            centres, offset = (
                descent.centres(name),
                random.choice([1, -1]) * rounded(wishes[name] or power_of_ten(0), 2),
            )
            if random.random() < 0.25 or not centres:
                wishes[name] = offset * power_of_ten(decades)
            else:
                wishes[name] = random.choice(centres[:3]) + offset * power_of_ten(-decades)
        if (pushed := gauge.judge.settle(wishes, decades)) is None:
            return
        descent = Descent(gauge, pushed, random, relative=random.random() < 0.7)
    for name in (names[held:] or names)[:3]:
        before = descent.value
        if before <= 0:
            return
        if held < len(names) > 1 and random.random() < 0.3:
            descent.together([name, *(other for other in names if other != name and random.random() < 0.7)])
        else:
            descent.along(name)
        if _collapsed(descent, before):
            if gauge.aim.breaks_at_zero or not descent.admissible:
                descent.snap([name])
            descent.probe(name, descent.at.values[name])
            return
