"""The negative log-likelihoods and their derivatives, in terms of the quantities. m is the prediction, y the target."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property, partial

from truncverify.evaluate.batch import Kernel
from truncverify.expression.build import build
from truncverify.expression.graph import Expr, apply, variable

_PARAMETERS = ("m", "y", "a", "b", "sigma")
_VARIANCE = "truncnorm_var(m, a, b, sigma)"


class Term:
    """A function of the first ``arity`` parameters, with those of its derivatives that have a form of their own."""

    def __init__(self, arity: int, formula: str | Expr, **derivatives: Term) -> None:
        self._formula, self._derivatives, self._names = formula, derivatives, _PARAMETERS[:arity]
        self.stated = {self._names.index(name) for name in derivatives}
        """The positions of those derivatives. The rest come from the closed forms, which underflow far in a tail."""

    @cached_property
    def expr(self) -> Expr:
        return build(self._formula) if isinstance(self._formula, str) else self._formula

    def derivative(self, position: int) -> Term:
        name = self._names[position]
        if name not in self._derivatives:
            at = variable(name)
            self._derivatives[name] = Term(len(self._names), apply("diff", self.expr, at, at, value=1))
        return self._derivatives[name]

    # Compiled from the first call on, so that a training run's last bits do not depend on the calls before it.
    @cached_property
    def kernel(self) -> Kernel:
        return Kernel([self.expr], self._names, backend="llvm")

    @cached_property
    def kernel_with_slope(self) -> Kernel:
        """The term and its derivative in the prediction, in one pass."""
        return Kernel([self.expr, self.derivative(0).expr], self._names, backend="llvm")


def _mean_above(z: str) -> str:
    """The truncated mean less z. Measured from z, it keeps its digits where the two are close."""
    lower, upper = ("0" if end == z else f"{end} - {z}" for end in "ab")
    return f"truncnorm_mean(m - {z}, {lower}, {upper}, sigma)"


def _square_above(z: str) -> str:
    """The truncated mean of the squared distance from m, less that of z."""
    return f"({_VARIANCE} + {_mean_above(z)}*({_mean_above(z)} + 2*({z} - m)))"


def _surprise(z: str) -> str:
    """Minus the logarithm of the truncated density at z."""
    usual = f"(({z} - m)/sigma)**2/2 + log(sigma*sqrt(2*pi)) + truncnorm_log_mass(m, a, b, sigma)"
    # Outside the interval those terms cancel. There the density at the nearer end follows from the mean, since
    # mean - m is sigma**2 times the density at a less that at b.
    end = "min(max(m, a), b)"
    fall = "-expm1(-(b - a)/sigma*abs((a - m) + (b - m))/sigma/2)"
    at_end = f"abs({_mean_above(z)} + ({z} - m))/sigma/sigma/{fall}"
    outside = f"({z} - {end})/sigma*(({z} - m) + ({end} - m))/sigma/2 - log({at_end})"
    return f"({outside} if abs({end} - m) > sigma else {usual})"


def _between_ends(weight: Callable[[str], str]) -> str:
    """What integrating by parts leaves: the weighted density at a, less that at b."""
    at_a, at_b = (f"({weight(end)}*exp(-{_surprise(end)}) if abs({end}) < oo else 0)" for end in "ab")
    return f"({at_a} - {at_b})"


def _regression() -> Term:
    term, excess, square = partial(Term, 5), _mean_above("y"), _square_above("y")
    # Derivatives in sigma are covariances with the squared distance from m.
    with_value = f"({excess} + (y - m))*{_VARIANCE}/sigma**2 + " + _between_ends(lambda z: f"{_mean_above(z)}**2")
    with_square = f"2*({square} + (y - m)**2) + " + _between_ends(lambda z: f"(m - {z})*{_square_above(z)}")
    mixed = term(f"({with_value} - 2*{excess})/sigma**3")
    return term(
        _surprise("y"),
        m=term(f"{excess}/sigma/sigma", m=term(f"{_VARIANCE}/sigma**4"), y=term("-1/sigma**2"), sigma=mixed),
        y=term("(y - m)/sigma/sigma"),
        sigma=term(
            f"{square}/sigma**3",
            m=mixed,
            y=term("2*(m - y)/sigma**3"),
            sigma=term(f"({with_square} - 3*{square})/sigma**4"),
        ),
    )


def _classification(family: str, curvature: str) -> Term:
    def in_label(quantity: str) -> str:
        return f"{family}_{quantity}(m, 0, a, b) - {family}_{quantity}(m, 1, a, b)"

    term = partial(Term, 4)
    mixed = term(in_label("gradient"))
    return term(
        f"-{family}_loglik(m, y, a, b)",
        m=term(f"-{family}_gradient(m, y, a, b)", m=term(curvature), y=mixed),
        y=term(in_label("loglik"), m=mixed, y=term("0")),
    )


REGRESSION = _regression()
CLASSIFICATION: Mapping[str, Term] = {
    "logistic": _classification("logistic", "-diff(logistic_gradient(m, y, a, b), m)"),
    "probit": _classification("probit", "-probit_hessian(m, y, a, b)"),
}
