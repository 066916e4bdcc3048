"""From checked claims and brackets to a verdict on each condition of Definition 1. All the reasoning is here."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from truncverify.assessment import Requirement
from truncverify.bracket import Bracket
from truncverify.engine.losses.candidate import Candidate
from truncverify.reading.claim import ClaimText
from truncverify.result import Result, Verdict

PROVED, REFUTED, UNDEFINED, UNDECIDED = Verdict.PROVED, Verdict.REFUTED, Verdict.UNDEFINED, Verdict.UNDECIDED
# The definition lets L, and the pace at which the slope dies, depend on alpha in any way.
_ROOM = "1e6*(alpha**4 + 1/alpha**4)"


def first_claims(candidate: Candidate) -> dict[str, ClaimText]:
    """Those that every candidate needs."""
    a, claim = candidate.level, candidate.claim
    return {
        "non-negative": claim(f"phi(x, {a}) >= 0", "x >= 0"),
        "zero-at-zero": claim(f"phi(0, {a}) == 0"),
        "concave": claim(f"bend(x, {a}) <= 0", "x > 0", *candidate.smooth_part()),
    } | ({"even": candidate.evenness} if candidate.evenness else {})


@dataclass(frozen=True)
class Reasoner:
    candidate: Candidate
    constants: Mapping[str, Bracket]
    decided: Callable[[str, ClaimText | None], Result]
    """The result of a claim by its name. The text is needed only for one that has not been decided yet."""

    def requirements(self) -> list[Requirement]:
        near, start = self.near_the_loss(), self.slope_at_zero()
        # A slope that is not 1 is a slope all the same.
        has_start = start.verdict in (PROVED, REFUTED)
        concave = self.concave(has_start)
        ending, level = self.slope_at_infinity(start), self.rises_with_level(concave, start)
        return [*self.even(), self.non_negative(), self.smooth(has_start), start, ending, concave, near, level]

    def advice(self, conditions: Mapping[str, Requirement]) -> Iterator[str]:
        starts_flat = any(
            result.comparison and result.comparison.left_value == "0" for result in conditions["slope-at-zero"].results
        )
        if starts_flat and not self.candidate.evenness:
            yield "Its slope at 0 is 0. For a loss of the residual, such as Huber's, use --residual (residual=True)."

    def known(self, name: str) -> Result:
        return self.decided(name, None)

    def is_finite(self, name: str) -> bool:
        return self.constants[name].upper < math.inf

    def by(self, blank: Requirement, verdict: Verdict, reason: str, *results: Result) -> Requirement:
        """A failure's witness is that of its first result."""
        witness = None
        if verdict in (REFUTED, UNDEFINED) and results and results[0].witness is not None:
            witness = {"alpha": "1", "x": "0"} | dict(results[0].witness)
        return replace(blank, verdict=verdict, reason=reason, results=results, witness=witness)

    def by_growth(self, blank: Requirement, name: str, subject: str) -> Requirement:
        bracket = self.constants[name]
        reason = f"{subject} is large, and it {bracket.where} without bound, so no `{name}` will do"
        return replace(blank, verdict=REFUTED, reason=reason, witness=self.at_level(bracket), in_the_limit=True)

    def even(self) -> Iterator[Requirement]:
        if self.candidate.evenness:
            result = self.known("even")
            reason = {PROVED: "", UNDECIDED: "no proof was found"}.get(result.verdict, "it differs at `-u`")
            yield Requirement("even", "Form", "`ell(-u) == ell(u)`", result.verdict, reason, result.witness, (result,))

    def non_negative(self) -> Requirement:
        blank = Requirement("range", "Range", "`phi(x) >= 0` for all `x >= 0`")
        result = self.known("non-negative")
        reasons = {REFUTED: "it is negative", UNDEFINED: "it has no value", UNDECIDED: "no proof was found"}
        return self.by(blank, result.verdict, reasons.get(result.verdict, ""), result)

    def smooth(self, has_start: bool) -> Requirement:
        """A slope that exists everywhere cannot jump, so a bound on its derivative may skip finitely many points."""
        blank = Requirement("smooth", "(i)", "The slope is Lipschitz")
        slope = self.known("differentiable")
        if slope.verdict is UNDEFINED:
            return self.by(blank, REFUTED, "there is no slope", slope)
        if self.candidate.scales and self.constants["L"].status == "unbounded":
            return self.by_growth(blank, "L", "the second derivative")
        if slope.verdict is not PROVED or not has_start:
            return self.by(blank, UNDECIDED, "it was not proved to have a slope everywhere", slope)
        if self.is_finite("L"):
            return self.by(blank, PROVED, "it exists everywhere, and `L` is finite", slope)
        text = self.candidate.claim(f"abs(bend(x, alpha)) <= {_ROOM}", "x > 0")
        if not self.candidate.scales and (bounded := self.decided("bounded-bend", text)).verdict is PROVED:
            return self.by(blank, PROVED, "it exists everywhere, and its derivative is bounded", slope, bounded)
        return self.by(blank, UNDECIDED, "no bound on the second derivative was proved")

    def slope_at_zero(self) -> Requirement:
        blank = Requirement("slope-at-zero", "(ii)", "The slope is 1 at 0")
        if self.near_the_loss().verdict is PROVED:
            return self.by(blank, PROVED, "it follows from the bound on `abs(x - phi(x))`")
        text = self.candidate.claim(f"slope(x, {self.candidate.level}) == 1", "x == 0")
        result = self.decided("slope-at-zero", text)
        # A formula with a corner at 0 may still have a slope from the right, so "undefined" settles nothing.
        verdict = result.verdict if result.verdict in (PROVED, REFUTED) else UNDECIDED
        found = f"it is `{result.comparison.left_value}`" if result.comparison else "it is not"
        return self.by(blank, verdict, {PROVED: "", REFUTED: found}.get(verdict, "no proof was found"), result)

    def slope_at_infinity(self, start: Requirement) -> Requirement:
        blank = Requirement("slope-at-infinity", "(ii)", "The slope tends to 0")
        if self.is_finite("influence"):
            return self.by(blank, PROVED, "the influence is bounded, so it falls at least like `1/sqrt(x)`")
        candidate, claim = self.candidate, self.candidate.claim
        stays = self.decided("slope-stays", claim("abs(slope(x, 1)) >= 1e-6", "x >= 1e6"))
        if stays.verdict is PROVED:
            failure = self.by(blank, REFUTED, "and for every larger `x`, it is at least `1e-6` in size", stays)
            return replace(failure, witness={"alpha": "1", "x": "1e6"}, in_the_limit=True)
        for number, period in enumerate(candidate.periods() if start.verdict is PROVED else (), 1):
            repeats = self.decided(f"slope-repeats-{number}", claim(f"slope(x + {period}, 1) == slope(x, 1)", "x >= 0"))
            if repeats.verdict is PROVED:
                failure = self.by(blank, REFUTED, "and at each multiple of that, it is 1 again", repeats)
                return replace(failure, witness={"alpha": "1", "x": period}, in_the_limit=True)
        room = "1e6" if candidate.scales else _ROOM
        for name, growth in (("root", "x**(1/8)"), ("log", "log(x)")):
            statement = f"abs(slope(x, {candidate.level})) <= {room}/{growth}"
            falls = self.decided(f"slope-falls-{name}", claim(statement, "x >= 10", *candidate.smooth_part()))
            if falls.verdict is PROVED:
                return self.by(blank, PROVED, f"it falls at least like `1/{growth}`", falls)
        return self.by(blank, UNDECIDED, "no bound on its decay was proved")

    def concave(self, has_start: bool) -> Requirement:
        blank = Requirement("concave", "(iii)", "The slope never rises with `x`")
        result, slope = self.known("concave"), self.known("differentiable")
        if result.verdict is REFUTED:
            return self.by(blank, REFUTED, "the second derivative is positive", result)
        if slope.verdict is UNDEFINED:
            return self.by(blank, UNDEFINED, "there is no slope", slope)
        if result.verdict is PROVED and slope.verdict is PROVED and has_start:
            return self.by(blank, PROVED, "the second derivative is never positive", result)
        reason = "it was not proved to have a slope everywhere" if result.verdict is PROVED else "no proof was found"
        return self.by(blank, UNDECIDED, reason, result)

    def near_the_loss(self) -> Requirement:
        blank = Requirement("near-the-loss", "(iv)", "`abs(x - phi(x)) <= M*x**2/alpha` for some `M`")
        zero = self.known("zero-at-zero")
        if zero.verdict in (REFUTED, UNDEFINED):
            return self.by(blank, zero.verdict, "it is not 0" if zero.verdict is REFUTED else "it has no value", zero)
        if self.constants["M"].status == "unbounded":
            return self.by_growth(blank, "M", "the ratio")
        if self.constants["M"].status == "undefined":
            return replace(self.by(blank, UNDEFINED, "it has no value"), witness=self.at_level(self.constants["M"]))
        if zero.verdict is PROVED and self.is_finite("M"):
            return self.by(blank, PROVED, "`phi(0) == 0`, and `M` is finite", zero)
        return self.by(blank, UNDECIDED, "no bound was proved")

    def at_level(self, bracket: Bracket) -> dict[str, str]:
        return {"alpha": "1", **(bracket.point or {})}

    def rises_with_level(self, concave: Requirement, start: Requirement) -> Requirement:
        blank = Requirement("level", "(iv)", "The slope never falls as `alpha` grows")
        if self.candidate.scales:
            reason = "it is a function of `x/alpha`, so this is (iii) again"
            return replace(blank, verdict=concave.verdict, reason=reason, witness=concave.witness)
        result = self.decided("level", self.candidate.claim("diff(slope(x, alpha), alpha) >= 0", "x > 0"))
        if result.verdict is REFUTED:
            return self.by(blank, REFUTED, "its derivative in `alpha` is negative", result)
        if result.verdict is PROVED and start.verdict is PROVED:
            return self.by(blank, PROVED, "its derivative in `alpha` is never negative", result)
        return self.by(blank, UNDECIDED, "no proof was found", result)
