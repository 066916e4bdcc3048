"""Check the inequalities in theory papers."""

# Each name is imported when it is first used, so that the command line and the checker load only what they need.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from truncverify.api.checking import check
    from truncverify.api.questions import inf, loss, repair, sup
    from truncverify.api.replaying import replay
    from truncverify.api.verifying import Interrupted, verify
    from truncverify.assessment import Assessment
    from truncverify.bracket import Bracket
    from truncverify.engine.replays import Replay
    from truncverify.errors import InputError, InternalError
    from truncverify.evaluate.function import Function
    from truncverify.repairs import Repairs
    from truncverify.result import Result, Verdict

__version__ = "0.1.0"
__all__ = [
    "Assessment",
    "Bracket",
    "Function",
    "InputError",
    "InternalError",
    "Interrupted",
    "Repairs",
    "Replay",
    "Result",
    "Verdict",
    "check",
    "inf",
    "loss",
    "repair",
    "replay",
    "sup",
    "verify",
]

_HOMES = {
    "Assessment": "assessment",
    "Bracket": "bracket",
    "Function": "evaluate.function",
    "InputError": "errors",
    "InternalError": "errors",
    "Interrupted": "api.verifying",
    "Repairs": "repairs",
    "Replay": "engine.replays",
    "Result": "result",
    "Verdict": "result",
    "check": "api.checking",
    "inf": "api.questions",
    "loss": "api.questions",
    "repair": "api.questions",
    "replay": "api.replaying",
    "sup": "api.questions",
    "verify": "api.verifying",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
