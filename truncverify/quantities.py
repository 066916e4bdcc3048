"""The quantities of the lemmas, each a ``Function``. Claims call them by the same names."""

from __future__ import annotations

from truncverify.errors import suggestion
from truncverify.evaluate.function import Function
from truncverify.formulas import QUANTITIES

__all__ = list(QUANTITIES)


def __getattr__(name: str) -> Function:
    row = QUANTITIES.get(name)
    if row is None:
        raise AttributeError(f"there is no quantity '{name}'{suggestion(name, __all__)}")
    parameters = (f"{key}={default}" if default else key for key, default in row.defaults.items())
    function = Function(f"{name}({', '.join(row.parameters)})", *parameters)
    facts = [f"{row.signature}\n\n{row.summary}.\n", f"Definition: {row.definition}"]
    facts += [f"Domain: {row.domain}"] if row.domain else []
    facts += [f"May be infinite: {', '.join(row.infinite)}"] if row.infinite else []
    function.__name__, function.__doc__ = name, "\n".join(facts)
    kept: Function = globals().setdefault(name, function)
    return kept


def __dir__() -> list[str]:
    return __all__
