"""Reference solvers, and statistical checks of their rates."""

# As in the top package, each name is imported when it is first used: listing experiments must not load NumPy.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from truncverify.solvers.classifiers import logistic_regression, probit_regression
    from truncverify.solvers.descent import DivergenceError, at_steps, averaged, sgd, sngd
    from truncverify.solvers.fitting import Fit, fit_truncated_logistic, fit_truncated_probit
    from truncverify.solvers.models import linear_regression
    from truncverify.solvers.rates import Bound, Exponent, ExponentAtMost, check_rate

__all__ = [
    "Bound",
    "DivergenceError",
    "Exponent",
    "ExponentAtMost",
    "Fit",
    "at_steps",
    "averaged",
    "check_rate",
    "fit_truncated_logistic",
    "fit_truncated_probit",
    "linear_regression",
    "logistic_regression",
    "probit_regression",
    "sgd",
    "sngd",
]

_HOMES = {
    **dict.fromkeys(["logistic_regression", "probit_regression"], "classifiers"),
    **dict.fromkeys(["DivergenceError", "at_steps", "averaged", "sgd", "sngd"], "descent"),
    **dict.fromkeys(["Fit", "fit_truncated_logistic", "fit_truncated_probit"], "fitting"),
    **dict.fromkeys(["Bound", "Exponent", "ExponentAtMost", "check_rate"], "rates"),
    "linear_regression": "models",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
