"""The printed constants beside the sharp ones, which are found as for any new truncation function."""

from collections.abc import Iterator, Mapping

from numpy.random import Generator

from proofs_checks.truncated_losses.experiments.constants import CURVATURE, INFLUENCE, KAPPA, NAMES, SMOOTHNESS, M
from truncverify import Bracket
from truncverify.assessment import MEANINGS
from truncverify.engine.losses.assessing import assess_here
from truncverify.engine.options import TOLERANCE
from truncverify.solvers.experiment import Part
from truncverify.solvers.findings import Check, Condition, Table

_PRINTED: dict[str, Mapping[str, float]] = {
    "M": M,
    "L": SMOOTHNESS,
    "kappa": dict.fromkeys(NAMES, KAPPA),
    "influence": INFLUENCE,
    "curvature": CURVATURE,
}


def sharp_constants(rng: Generator, full: bool) -> Iterator[Part]:
    found = {name: assess_here(name) for name in NAMES}
    entries = [
        (name, constant, _PRINTED[constant].get(name), bracket)
        for name, assessment in found.items()
        for constant, bracket in assessment.constants.items()
    ]

    def suffice(factor: float) -> Condition:
        held = [_slack(factor * value, bracket) > -TOLERANCE for *_, value, bracket in entries if value is not None]
        return Condition(all(held), f"{sum(held)} of {len(held)} lie on the safe side of their bracket")

    yield f"With `ell(u) == phi(u**2/2)`, each is the best constant in one of these: {', '.join(MEANINGS.values())}."
    yield Table(
        "Printed against sharp constants",
        ["Function", "Constant", "Printed", "Sharp", "Exactly", "The printed one is"],
        [[NAMES[name], f"`{constant}`", *_cells(value, bracket)] for name, constant, value, bracket in entries],
    )
    verdicts = ", ".join(f"{NAMES[name]}: {assessment.verdict}" for name, assessment in found.items())
    yield f"The conditions of Definition 1, checked in the same run. {verdicts}."
    yield Check("Every printed constant suffices", suffice(1), {"nine tenths of each": suffice(0.9)})


def _slack(value: float, bracket: Bracket) -> float:
    return value - bracket.upper if bracket.kind == "sup" else bracket.lower - value


def _cells(value: float | None, bracket: Bracket) -> list[str]:
    sharp = f"{bracket.upper:.8g}" if bracket.status == "bracketed" else bracket.summary
    exact = f"`{bracket.closed_form}`" if bracket.closed_form_proved else ""
    if value is None:
        return ["none", sharp, exact, ""]
    slack = _slack(value, bracket)
    if slack <= -TOLERANCE:
        return [f"{value:.8g}", sharp, exact, "not confirmed"]
    is_sharp = slack < TOLERANCE and bracket.status == "bracketed"
    return [f"{value:.8g}", sharp, exact, "sharp" if is_sharp else f"{value / bracket.upper:.3g} times the sharp one"]
