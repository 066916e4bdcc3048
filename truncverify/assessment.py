"""What checking a new truncation function returns. In its texts, mathematics stands between backticks."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from numbers import Real
from typing import Any

from truncverify.bracket import Bracket
from truncverify.errors import InputError
from truncverify.result import Result, Verdict
from truncverify.result_text import point_text, printable
from truncverify.solvers.experiment import ExperimentResult

MEANINGS = {
    "M": "`abs(x - phi(x)) <= M*x**2/alpha`",
    "L": "`abs(diff(phi(x), x, 2)) <= L/alpha`",
    "kappa": "`2*x*abs(diff(phi(x), x, 2)) <= kappa`",
    "influence": "`abs(diff(ell(u), u)) <= influence*sqrt(alpha)`",
    "curvature": "`diff(ell(u), u, 2) >= curvature`",
}
"""Each constant is the best one in its inequality. The residual loss is ell(u) = phi(u**2/2)."""

_HEADLINES = {
    Verdict.PROVED: "a truncation function",
    Verdict.REFUTED: "not a truncation function",
    Verdict.UNDECIDED: "neither proved nor refuted to be a truncation function",
}
_UP, _DOWN = Context(4, ROUND_CEILING), Context(4, ROUND_FLOOR)


@dataclass(frozen=True)
class Requirement:
    """One condition of Definition 1."""

    id: str
    label: str
    """Its number in the paper."""
    title: str
    verdict: Verdict = Verdict.UNDECIDED
    reason: str = ""
    witness: Mapping[str, str] | None = None
    """A point at which it fails or, with ``in_the_limit``, one on the way there."""
    results: tuple[Result, ...] = ()
    """The claims that it rests on, besides the constants and the conditions that the reason names."""
    in_the_limit: bool = False

    @property
    def explanation(self) -> str:
        if not self.witness:
            return self.reason
        return f"at {', '.join(f'`{name} == {value}`' for name, value in self.witness.items())}, {self.reason}"


@dataclass(frozen=True, repr=False)
class Assessment:
    expression: str
    """The function that was checked, in x and alpha."""
    scaling: Result
    """If this is proved, alpha is a mere scale, and the other claims are made at alpha = 1."""
    conditions: Mapping[str, Requirement]
    constants: Mapping[str, Bracket]
    remarks: tuple[str, ...] = ()
    """How the text was read, and how else it might be."""
    experiment: ExperimentResult | None = None
    """Statistical evidence. It never changes the verdict."""
    seconds: float = 0.0

    @property
    def verdict(self) -> Verdict:
        verdicts = {each.verdict for each in self.conditions.values()}
        if verdicts & {Verdict.REFUTED, Verdict.UNDEFINED}:
            return Verdict.REFUTED
        return Verdict.PROVED if verdicts == {Verdict.PROVED} else Verdict.UNDECIDED

    @property
    def headline(self) -> str:
        return _HEADLINES[self.verdict]

    @property
    def witness(self) -> Mapping[str, str] | None:
        """That of the first condition which fails at a point or, if none does, in a limit."""
        conditions = sorted(self.conditions.values(), key=lambda each: each.in_the_limit)
        return next((each.witness for each in conditions if each.witness), None)

    @property
    def results(self) -> dict[str, Result]:
        """Every claim that the verdict rests on, by id."""
        every = [self.scaling, *(result for each in self.conditions.values() for result in each.results)]
        return {result.id: result for result in every}

    @property
    def certificates(self) -> dict[str, Mapping[str, Any] | None]:
        """By the id of the claim or the name of the constant."""
        holders: dict[str, Result | Bracket] = {**self.results, **self.constants}
        return {name: holder.certificate for name, holder in holders.items()}

    def safe(self, name: str) -> Decimal:
        """A constant to four digits, rounded so that its inequality still holds. Infinite if none is proved."""
        bracket = self.constants[name]
        if bracket.kind == "sup":
            return _UP.normalize(Decimal(bracket.upper_text))
        return _DOWN.normalize(Decimal(bracket.lower_text))

    def step_size(self, steps: int, radius: float = 1) -> float:
        """The step of Proposition 1, for SGD on inputs of length at most ``radius``."""
        return 1 / (self._smoothness(radius) * math.sqrt(_positive(steps, "steps")))

    def sgd_bound(self, steps: int, gap: float, alpha: float, radius: float = 1) -> float:
        """Bound (7) on the mean squared gradient, from a start that is ``gap`` above the least objective."""
        descent = 2 * self._smoothness(radius) * _positive(gap, "gap")
        variance = float(self.safe("influence")) ** 2 * _positive(alpha, "alpha") * radius**2
        return (descent + variance) / math.sqrt(_positive(steps, "steps"))

    def _smoothness(self, radius: float) -> float:
        if self.verdict is not Verdict.PROVED or not self.safe("kappa").is_finite():
            raise ValueError("the SGD bound needs a proved truncation function with a finite kappa")
        return float(self.safe("kappa") + 1) * _positive(radius, "radius") ** 2

    @property
    def consequences(self) -> dict[str, str]:
        """The paper's results with these constants put in. They rest on its proofs, and are not checked again."""
        return dict(self._consequences()) if self.verdict is Verdict.PROVED else {}

    def _consequences(self) -> Iterator[tuple[str, str]]:
        M, L, kappa, influence, curvature = map(self.safe, MEANINGS)
        if kappa.is_finite():
            step = f"1/({_times(kappa + 1)}R**2*sqrt(T))"
            yield "step_size", f"Take the step `{step}` for `T` steps on inputs of length at most `R`."
            variance, remark = f"{_times(influence**2)}alpha*R**2", ""
            if not influence.is_finite():
                variance, remark = "sigma_alpha", " and `sigma_alpha` bounds the variance of a sample's gradient"
            bound = f"({_times(2 * _UP.plus(kappa + 1))}R**2*D + {variance})/sqrt(T)"
            gap = f"`D` is the initial gap to the least objective{remark}"
            yield "sgd_bound", f"The mean squared gradient is then at most `{bound}`, where {gap}."
        if curvature.is_finite():
            yield "smoothness", f"The objective's Hessian has norm at most `{_times(max(Decimal(1), -curvature))}R**2`."
        if M.is_finite():
            yield "bias", f"The bias in Theorem 2 is at most `{_times(2 * M)}sigma**2/alpha`."
        if L.is_finite():
            modulus = f"{_times(L)}G**2/alpha"
            yield "weak_convexity", f"For a convex `G`-Lipschitz loss, the objective is `{modulus}` weakly convex."

    def __bool__(self) -> bool:
        if self.verdict is Verdict.UNDECIDED:
            raise ValueError("the verdict is 'undecided', which is neither true nor false; look at .conditions")
        return self.verdict is Verdict.PROVED

    def __repr__(self) -> str:
        return f"<Assessment: {self.headline}{f'; fails at {point_text(self.witness)}' if self.witness else ''}>"

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.expression} is {self.headline}", *(f"  {text}" for text in self.remarks)]
        lines += ["", "Definition 1"]
        for each in self.conditions.values():
            lines.append(f"  {each.verdict:<9}  {each.label:<5}  {each.title}")
            lines += [f"{'':20}{each.explanation}"] * (each.verdict is not Verdict.PROVED)
        lines += ["", "Sharp constants, with ell(u) = phi(u**2/2)"]
        for name, bracket in self.constants.items():
            lines += [f"  {name:<9}  {bracket.summary}", f"{'':13}{'; '.join([MEANINGS[name], *bracket.remarks])}"]
        if self.consequences:
            lines += ["", "What follows", *(f"  {text}" for text in self.consequences.values())]
        if self.experiment:
            lines += ["", f"Experiment (statistical evidence, not proof): {self.experiment.outcome}"]
            lines += [f"  {line}" for line in self.experiment.details()]
        return "\n".join(printable(line.replace("`", "").replace(" == ", " = ")) for line in lines)


def _times(factor: Decimal) -> str:
    """Rounded up, to stand before a product."""
    return "" if factor == 1 else f"{_UP.normalize(factor):f}*"


def _positive(value: object, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"must be a positive number, not {value!r}", place=name)
    return float(value)
