"""The logistic distribution with location m cut to [a, b], and its likelihood for the label ``z >= 0``."""

from truncverify.formulas.row import Formula


def _row(
    signature: str, summary: str, definition: str, domain: str = "a < 0 < b", float_form: str | None = None
) -> Formula:
    return Formula(signature, summary, definition, domain, infinite=("a", "b"), float_form=float_form)


ROWS = (
    _row(
        "logistic_mass(m, a, b)",
        "Z: probability of surviving",
        "sigmoid(b - m) - sigmoid(a - m)",
        "a < b",
        float_form="sigmoid(b - m)*sigmoid(m - a)*-expm1(a - b)",
    ),
    _row(
        "logistic_log_mass(m, a, b)",
        "Logarithm of Z",
        "log(logistic_mass(m, a, b))",
        "a < b",
    ),
    _row("logistic_mass0(m, a)", "P0: probability of surviving with label 0", "logistic_mass(m, a, 0)", "a < 0"),
    _row("logistic_mass1(m, b)", "P1: probability of surviving with label 1", "logistic_mass(m, 0, b)", "b > 0"),
    _row(
        "logistic_loglik(m, y, a, b)",
        "Log-likelihood of label y, or its mean when y is the chance of label 1",
        "y*logistic_log_mass(m, 0, b) + (1 - y)*logistic_log_mass(m, a, 0) - logistic_log_mass(m, a, b)",
    ),
    _row(
        "logistic_gradient(m, y, a, b)",
        "Derivative of logistic_loglik in m",
        "y*logistic_mass0(m, a) - (1 - y)*logistic_mass1(m, b)",
    ),
    _row(
        "logistic_f(m, a, b)",
        "f: chance that a survivor has label 1",
        "logistic_mass1(m, b)/logistic_mass(m, a, b)",
        float_form="expm1(-b)/expm1(a - b)*(sigmoid(m) + exp(a)*sigmoid(-m))",
    ),
    _row(
        "logistic_K(a, b)",
        "K: the factor by which truncation flattens f",
        "expm1(a)*expm1(-b)/-expm1(a - b)",
        float_form="-expm1(a)*(expm1(-b)/expm1(a - b))",
    ),
    _row("logistic_f_prime(m, a, b)", "f': derivative of f in m", "logistic_K(a, b)*sigmoid(m)*sigmoid(-m)"),
    _row("logistic_C0(alpha, a, b)", "Lower bound on f' where P0, P1 >= alpha", "alpha*logistic_K(a, b)/2"),
    _row("logistic_C1(a, b)", "Upper bound on f'", "logistic_K(a, b)/4"),
    Formula("logistic_lipschitz(B)", "Lipschitz constant of the likelihood for covariates of norm at most B", "2*B"),
    Formula("logistic_lipschitz_sharp(B, alpha)", "The best such constant where P0, P1 >= alpha", "(1 - alpha)*B"),
)
