"""Guesses a closed form for a number, and the path along which a climb was running off."""

from __future__ import annotations

from fractions import Fraction
from math import prod

from flint import arb, fmpz_mat

from truncverify.algebra.balls import WorkingPrecision
from truncverify.evaluate.precise import Evaluator
from truncverify.expression.build import build
from truncverify.expression.printing import number_text, to_text
from truncverify.search.refutation.settling import Settled
from truncverify.search.refutation.short_numbers import as_ball, as_fraction, decade, recognise, rounded

_DIGITS, _PRIMES = 24, (2, 3, 5, 7)
_LARGEST_ROOT, _LARGEST_POWER = 4, 16

Path = dict[str, tuple[str, str]]
"""For each variable, its limit and its value on a path along which a parameter grows."""


def closed_form(value: Fraction, *, allow_zero: bool = True) -> str | None:
    """A short constant that agrees with the value to 24 digits."""
    if allow_zero and abs(value) < Fraction(1, 10**_DIGITS):
        return "0"
    known = recognise(value)
    with WorkingPrecision(256):
        guesses = filter(
            None,
            [_product_of_powers(value), None if known is None else to_text(known), number_text(rounded(value, 12))],
        )
        errors = {text: abs(Evaluator({}, 256).ball(build(text)) / as_ball(value) - 1) for text in guesses}
    return min((text for text, error in errors.items() if error < 10.0**-_DIGITS), key=len, default=None)


def _product_of_powers(value: Fraction) -> str | None:
    """Of small primes, pi and E, from a whole-number relation among their logarithms."""
    logarithms = [as_ball(abs(value)).log(), *(arb(prime).log() for prime in _PRIMES), arb.pi().log(), arb(1)]
    size = len(logarithms)
    rows = [
        [*(int(i == j) for j in range(size)), round(as_fraction(x) * 10**_DIGITS)] for i, x in enumerate(logarithms)
    ]
    root, *others, _ = map(int, fmpz_mat(rows).lll().tolist()[0])
    if not 0 < abs(root) <= _LARGEST_ROOT or max(map(abs, others)) > _LARGEST_POWER:
        return None
    *powers, of_pi, of_e = (Fraction(-other, root) for other in others)
    pairs = list(zip(_PRIMES, powers, strict=True))
    whole = prod(Fraction(prime) ** (power // 1) for prime, power in pairs)
    under_root = prod(prime ** int(power % 1 * abs(root)) for prime, power in pairs)
    above = [_power(str(under_root), Fraction(under_root > 1, abs(root))), _power("pi", max(of_pi, Fraction()))]
    above = [str(whole.numerator)] * (whole.numerator != 1) + [*filter(None, above), *[f"exp({of_e})"] * bool(of_e)]
    below = filter(None, [_power("pi", max(-of_pi, Fraction())), str(whole.denominator) * (whole.denominator != 1)])
    return "-" * (value < 0) + "/".join(["*".join(above) or "1", *below])


def _power(base: str, power: Fraction) -> str:
    if power in (0, 1):
        return base if power else ""
    return f"sqrt({base})" if power == Fraction(1, 2) else f"{base}**({power})"


def escape_path(at: Settled, parameter: str, far: int, *, curved: bool = False) -> Path | None:
    """None if no variable runs off.

    A variable runs off if it is beyond ``far``, or within the inverse of that from a simple value. On a
    ``curved`` path, each goes at the power of the parameter that fits how far it has got.
    """
    path: Path = {}
    decades: dict[str, int] = {}
    for name, value in at.values.items():
        known, sign = recognise(value), "-" * (value < 0)
        simple = value.limit_denominator(min(far // 4, 100))
        centre = min([simple, *at.ends[name]], key=lambda near: abs(near - value))
        if abs(value) > far and not any(end * value > 0 and abs(end) >= abs(value) for end in at.ends[name]):
            path[name], decades[name] = (f"{sign}oo", f"{sign}{parameter}"), decade(value)
        # A simple value that the climb hugs without taking must be an open end, a hole or a jump.
        elif at.point[name].op == "number" and 0 < abs(value - centre) * far < 1:
            limit = number_text(centre) if known is None else to_text(known)
            path[name] = limit, f"{limit} {'+' if value > centre else '-'} 1/{parameter}"
            decades[name] = -decade(value - centre)
        else:
            place = to_text(at.point[name]) if known is None else to_text(known)
            path[name] = place, place
    for name in decades if curved else ():
        pace = Fraction(decades[name], max(1, min(decades.values()))).limit_denominator(2)
        path[name] = path[name][0], f"{path[name][1]}**{min(round(2 * pace), _LARGEST_POWER)}"
    return path if decades else None
