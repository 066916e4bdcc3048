"""A candidate truncation function, and the claims and questions that the theory asks of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from truncverify.engine.questions import BoundQuestion
from truncverify.expression.derivative import derivative
from truncverify.expression.graph import COMPARISONS, ONE, PI, ZERO, apply, substitute, variable, walk
from truncverify.expression.printing import to_text
from truncverify.reading.claim import ClaimText
from truncverify.reading.names import Names

_MOST_PERIODS = 2


@dataclass(frozen=True)
class Candidate:
    expression: str
    """In x and alpha."""
    remarks: tuple[str, ...] = ()
    """How it was got from the user's text."""
    evenness: ClaimText | None = None
    """For one that was given as a loss of the residual: the claim that the sign of the residual does not matter."""
    scales: bool = False
    """Whether phi(x, alpha) == alpha*phi(x/alpha, 1) is proved, so that everything can be asked at alpha = 1."""
    kinks: tuple[str, ...] = ()
    """Finitely many values of x to leave out, because the second derivative may not exist there."""

    @property
    def level(self) -> str:
        return "1" if self.scales else "alpha"

    def claim(self, statement: str, *assume: str) -> ClaimText:
        define = {
            "phi(x, alpha)": self.expression,
            "slope(x, alpha)": "diff(phi(x, alpha), x)",
            "bend(x, alpha)": "diff(phi(x, alpha), x, 2)",
        }
        # Only what it uses, since a certificate shows all of a claim's definitions.
        used = {entry.name for entry in ClaimText(statement, assume, define=define).definitions}
        define = {head: text for head, text in define.items() if head.partition("(")[0] in used}
        return ClaimText(statement, (*assume, *["alpha > 0"] * ("alpha" in statement)), define=define)

    def smooth_part(self, x: str = "x") -> list[str]:
        return [f"{x} != {kink}" for kink in self.kinks]

    def constants(self) -> dict[str, BoundQuestion]:
        """The extremes that are the sharp constants. Each has the power of alpha that makes it a pure number."""
        a = self.level
        times, over = ("", "") if self.scales else ("alpha*", "/sqrt(alpha)")
        in_x, in_u = ["x > 0", *self.smooth_part()], ["u > 0", *self.smooth_part("u**2/2")]
        return {
            "M": self._question("sup", f"{times}abs(x - phi(x, {a}))/x**2", "x > 0"),
            "L": self._question("sup", f"{times}abs(bend(x, {a}))", *in_x),
            "kappa": self._question("sup", f"2*x*abs(bend(x, {a}))", *in_x),
            "influence": self._question("sup", f"u*abs(slope(u**2/2, {a})){over}", *in_u),
            "curvature": self._question("inf", f"slope(u**2/2, {a}) + u**2*bend(u**2/2, {a})", *in_u),
        }

    def _question(self, kind: Literal["sup", "inf"], expression: str, *assume: str) -> BoundQuestion:
        text = self.claim(f"{expression} < oo", *assume)
        return BoundQuestion.of(kind, ClaimText(expression, text.assume, define=text.define))

    def seams(self) -> list[str]:
        """The values that its cases compare x with."""
        parts, x = walk(Names({}, {}).read(self.expression, "expression")), variable("x")
        pairs = [part.args for part in parts if part.op in (*COMPARISONS, "min", "max")]
        sides = [side for pair in pairs if x in pair or apply("abs", x) in pair for side in pair]
        return [f"({to_text(side)})" for side in dict.fromkeys(sides) if side.free <= {"alpha"}]

    def periods(self) -> list[str]:
        """Guesses at a period of the slope, at level 1."""
        phi = substitute(Names({}, {}).read(self.expression, "expression"), {"alpha": ONE})
        speeds = dict.fromkeys(derivative(part.args[0], "x") for part in walk(phi) if part.op in ("sin", "cos"))
        steady = [speed for speed in speeds if not speed.free and speed is not ZERO]
        return [to_text(2 * PI if speed is ONE else 2 * PI / apply("abs", speed)) for speed in steady[:_MOST_PERIODS]]
