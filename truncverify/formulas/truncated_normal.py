"""The normal distribution cut to an interval, and the truncated probit likelihood."""

from truncverify.formulas.row import Formula

_ENDS = ("a", "b")
_INTERVAL = "a < b and sigma > 0"
_LABELLED = "a < 0 < b"


def _at_end(end: str, value: str, at_infinity: str) -> str:
    """A function of the standardised end z, or its limit when that end is infinite."""
    return f"({value.format(z=f'(({end} - mu)/sigma)')} if abs({end}) < oo else {at_infinity})"


def _between(value: str, at_a: str = "0", at_b: str = "0") -> str:
    return f"({_at_end('b', value, at_b)} - {_at_end('a', value, at_a)})"


_MASS = "truncnorm_mass(mu, a, b, sigma)"
_SHIFT = f"{_between('normal_pdf({z})')}/{_MASS}"
_CUT_MOMENT = "(r*normal_pdf(r) if r > -oo else 0)"
_CUT_MASS = "(normal_cdf(x) - normal_cdf(r))"


def _iterated(order: int, summary: str, value: str) -> Formula:
    definition = f"{value}/normal_cdf(-r) if x >= r else 0"
    return Formula(f"truncnorm_theta{order}(x, r)", summary, definition, "r < oo", infinite=("r",))


def _probit(name: str, summary: str, moment: str) -> Formula:
    definition = f"y*{moment}(mu, 0, b) + (1 - y)*{moment}(mu, a, 0) - {moment}(mu, a, b)"
    return Formula(f"{name}(mu, y, a, b)", summary, definition, _LABELLED, infinite=_ENDS)


ROWS = (
    Formula(
        "truncnorm_mass(mu, a, b, sigma=1)",
        "Probability that N(mu, sigma^2) falls in [a, b]",
        _between("normal_cdf({z})", at_b="1"),
        _INTERVAL,
        infinite=_ENDS,
    ),
    Formula(
        "truncnorm_log_mass(mu, a, b, sigma=1)", "Logarithm of that mass", f"log({_MASS})", _INTERVAL, infinite=_ENDS
    ),
    Formula(
        "truncnorm_mean(mu, a, b, sigma=1)",
        "Mean of N(mu, sigma^2) cut to [a, b]",
        f"mu - sigma*{_SHIFT}",
        _INTERVAL,
        infinite=_ENDS,
    ),
    Formula(
        "truncnorm_var(mu, a, b, sigma=1)",
        "Variance of N(mu, sigma^2) cut to [a, b]",
        f"sigma**2*(1 - {_between('{z}*normal_pdf({z})')}/{_MASS} - ({_SHIFT})**2)",
        _INTERVAL,
        infinite=_ENDS,
    ),
    Formula(
        "truncnorm_V(s, r)",
        "V(s): variance of the standard normal cut to [r, s]",
        "truncnorm_var(0, r, s)",
        "r < s",
        infinite=("s", "r"),
    ),
    _iterated(0, "Density of the standard normal cut to [r, oo)", "normal_pdf(x)"),
    _iterated(1, "Integral of theta0 up to x", _CUT_MASS),
    _iterated(2, "Integral of theta1 up to x", f"(x*{_CUT_MASS} + normal_pdf(x) - normal_pdf(r))"),
    _iterated(
        3,
        "Integral of theta2 up to x",
        f"((x**2 + 1)*{_CUT_MASS} + x*normal_pdf(x) - 2*x*normal_pdf(r) + {_CUT_MOMENT})/2",
    ),
    _probit("probit_loglik", "Log-likelihood of label y when the latent normal is cut to [a, b]", "truncnorm_log_mass"),
    _probit("probit_gradient", "First derivative of probit_loglik in mu", "truncnorm_mean"),
    _probit("probit_hessian", "Second derivative of probit_loglik in mu", "truncnorm_var"),
)
