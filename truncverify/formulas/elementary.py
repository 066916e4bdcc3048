"""The elementary and special functions of the claim language."""

from truncverify.formulas.row import Formula

_NOT_A_POLE = "x > 0 or not is_integer(x)"

ROWS = (
    Formula("exp(x)", "Exponential", derivative="exp(x)", limits=("0", "oo")),
    Formula("log(x)", "Natural logarithm", domain="x > 0", derivative="1/x", limits=(None, "oo")),
    Formula("log2(x)", "Logarithm to base 2", "log(x)/log(2)", "x > 0", limits=(None, "oo")),
    Formula("log1p(x)", "log(1 + x)", "log(1 + x)", "x > -1", limits=(None, "oo")),
    Formula("expm1(x)", "exp(x) - 1", "exp(x) - 1", limits=("-1", "oo")),
    Formula("sqrt(x)", "Square root", "x**(1/2)", "x >= 0", "1/(2*sqrt(x))", limits=(None, "oo")),
    Formula("abs(x)", "Absolute value", "x if x >= 0 else -x", limits=("oo", "oo")),
    Formula("min(x, y)", "The least of two or more values", "x if x <= y else y"),
    Formula("max(x, y)", "The greatest of two or more values", "x if x >= y else y"),
    Formula("sin(x)", "Sine", derivative="cos(x)"),
    Formula("cos(x)", "Cosine", derivative="-sin(x)"),
    Formula("tan(x)", "Tangent", "sin(x)/cos(x)", "cos(x) != 0", "1 + tan(x)**2"),
    Formula("asin(x)", "Inverse sine", "2*atan(x/(1 + sqrt(1 - x**2)))", "-1 <= x <= 1", "1/sqrt((1 - x)*(1 + x))"),
    Formula("acos(x)", "Inverse cosine", "pi/2 - asin(x)", "-1 <= x <= 1"),
    Formula("atan(x)", "Inverse tangent", derivative="1/(1 + x**2)", limits=("-pi/2", "pi/2")),
    Formula("sinh(x)", "Hyperbolic sine", "(exp(x) - exp(-x))/2", derivative="cosh(x)", limits=("-oo", "oo")),
    Formula("cosh(x)", "Hyperbolic cosine", "(exp(x) + exp(-x))/2", derivative="sinh(x)", limits=("oo", "oo")),
    Formula("tanh(x)", "Hyperbolic tangent", "sinh(x)/cosh(x)", derivative="1/cosh(x)**2", limits=("-1", "1")),
    Formula(
        "asinh(x)",
        "Inverse hyperbolic sine",
        "log(x + sqrt(1 + x**2))",
        derivative="1/sqrt(1 + x**2)",
        limits=("-oo", "oo"),
    ),
    Formula("atanh(x)", "Inverse hyperbolic tangent", "log((1 + x)/(1 - x))/2", "-1 < x < 1", "1/((1 - x)*(1 + x))"),
    Formula("sigmoid(x)", "Logistic CDF", "1/(1 + exp(-x))", derivative="sigmoid(x)*sigmoid(-x)", limits=("0", "1")),
    Formula("softplus(x)", "log(1 + exp(x))", "log(1 + exp(x))", derivative="sigmoid(x)", limits=("0", "oo")),
    Formula(
        "normal_pdf(x)",
        "Standard normal density",
        "exp(-x**2/2)/sqrt(2*pi)",
        derivative="-x*normal_pdf(x)",
        limits=("0", "0"),
    ),
    Formula("normal_cdf(x)", "Standard normal CDF", derivative="normal_pdf(x)", limits=("0", "1")),
    Formula(
        "erf(x)",
        "Error function",
        "2*normal_cdf(sqrt(2)*x) - 1",
        derivative="2*exp(-x**2)/sqrt(pi)",
        limits=("-1", "1"),
    ),
    Formula(
        "erfc(x)", "1 - erf(x)", "2*normal_cdf(-sqrt(2)*x)", derivative="-2*exp(-x**2)/sqrt(pi)", limits=("2", "0")
    ),
    Formula("gamma(x)", "Gamma function", None, _NOT_A_POLE, "gamma(x)*digamma(x)", limits=(None, "oo")),
    Formula("loggamma(x)", "Logarithm of gamma", "log(gamma(x))", "x > 0", "digamma(x)", limits=(None, "oo")),
    Formula("digamma(x)", "Derivative of loggamma", "polygamma(0, x)", _NOT_A_POLE, limits=(None, "oo")),
    Formula("polygamma(n, x)", "The nth derivative of digamma", domain=_NOT_A_POLE),
    Formula("factorial(x)", "gamma(x + 1)", "gamma(x + 1)", "x > -1 or not is_integer(x)", limits=(None, "oo")),
)
