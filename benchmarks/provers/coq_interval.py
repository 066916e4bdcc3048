"""Coq Interval, in one coqtop. It reads only constant bounds, and cannot refute. ``Qed`` is neither run nor timed."""

import select
import shutil
import signal
import subprocess
from collections.abc import Iterator

from answers import Answer, Missing, cpu_seconds
from translation import Unsupported, cases, violation

from truncverify.expression.graph import Expr, walk
from truncverify.reading.claim import Claim

_SPELLINGS = {"add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "div": "{} / {}", "neg": "- {}", "pow": "{} ^ {}"}
_FUNCTIONS = {name: f"{name} {{}}" for name in ("exp", "sqrt", "sin", "cos", "tan", "atan")}
_FUNCTIONS |= {"log": "ln {}", "abs": "Rabs {}", "pi": "PI", "integral": "RInt (fun {1} => {0}) {2} {3}"}
_OPPOSITES = {"lt": "<=", "le": "<", "eq": "<>"}
_PRELUDE = (
    "From Coq Require Import Reals.",
    "From Coquelicot Require Import Coquelicot.",
    "From Interval Require Import Tactic.",
    "Open Scope R_scope.",
)


class CoqInterval:
    name = "Coq Interval"

    def __enter__(self) -> "CoqInterval":
        if shutil.which("coqtop") is None:
            raise Missing("apt-get install coq libcoq-interval")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._process = subprocess.Popen(["coqtop", "-q", "-emacs"], bufsize=0, **pipes)
        self._reply(60)
        if any("Error" in self._send(sentence) for sentence in _PRELUDE):
            self.__exit__()
            raise Missing("apt-get install libcoq-interval")
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()

    def decide(self, claim: Claim, seconds: float) -> Answer:
        spent = 0.0
        for case in cases(violation(claim.text.problem, frozenset(_FUNCTIONS))):
            if not case or case[-1].op == "ne":
                raise Unsupported("no inequality is left")
            if "Error" in (reply := self._send(_goal(case))):
                raise RuntimeError(f"Coq cannot read the translation of '{claim.id}': {reply}")
            tactics = list(_tactics(case[-1]))
            while tactics:
                before = cpu_seconds(self._process.pid)
                reply = self._send(f"intros; {tactics[0]}.", (seconds - spent) / len(tactics))
                spent += cpu_seconds(self._process.pid) - before
                if "No more goals" in reply:
                    break
                tactics.pop(0)
            self._send("Abort.")
            if not tactics:
                return Answer("undecided", spent)
        return Answer("proved", spent)

    def _send(self, sentence: str, seconds: float = 60) -> str:
        self._process.stdin.write(f"{sentence}\n".encode())
        return self._reply(seconds)

    def _reply(self, seconds: float) -> str:
        text, deadline = b"", cpu_seconds(self._process.pid) + seconds
        while b"</prompt>" not in text:
            if select.select([self._process.stdout], [], [], 0.02)[0]:
                if not (more := self._process.stdout.read(1 << 16)):
                    raise RuntimeError(f"coqtop ended: {text.decode()}")
                text += more
            elif cpu_seconds(self._process.pid) > deadline:
                self._process.send_signal(signal.SIGINT)
                deadline += 1
        return text.decode()


def _name(name: str) -> str:
    return f"v{name.encode().hex()}"


def _term(expr: Expr) -> str:
    if expr.op == "variable":
        return _name(expr.value)
    return (
        f"({expr.value if expr.op == 'number' else (_SPELLINGS | _FUNCTIONS)[expr.op].format(*map(_term, expr.args))})"
    )


def _bounds(comparisons: list[Expr]) -> list[tuple[Expr, Expr]]:
    """Each constant below or above a variable, also by way of other variables."""
    pairs = [each.args for each in comparisons if each.op != "ne"]
    pairs += [each.args[::-1] for each in comparisons if each.op == "eq"]
    pairs = [pair for pair in pairs if all(side.op == "variable" or not side.free for side in pair)]
    for middle in dict.fromkeys(side for pair in pairs for side in pair if side.free):
        pairs += [(a, d) for a, b in pairs for c, d in pairs if b is middle is c and (a, d) not in pairs]
    return [(low, high) for low, high in dict.fromkeys(pairs) if bool(low.free) != bool(high.free)]


def _goal(case: list[Expr]) -> str:
    *assumptions, failure = case
    binders = "".join(f"forall {_name(name)} : R, " for name in sorted(failure.free))
    bounds = [(low, high) for low, high in _bounds(assumptions) if low.free | high.free <= failure.free]
    hypotheses = "".join(f"{_term(low)} <= {_term(high)} -> " for low, high in bounds)
    return f"Goal {binders}{hypotheses}0 {_OPPOSITES[failure.op]} {_term(failure.args[0] - failure.args[1])}."


def _tactics(failure: Expr) -> Iterator[str]:
    """The cheapest first."""
    if any(expr.op == "integral" for expr in walk(failure)):
        yield from ("integral", "integral with (i_fuel 1000, i_prec 100)")
        return
    text = _term(failure.args[0] - failure.args[1])
    uses = {name: text.count(f"{name} ") + text.count(f"{name})") for name in map(_name, sorted(failure.free))}
    # Splitting a variable that occurs once gains nothing.
    names = sorted((name for name in uses if uses[name] > 1), key=uses.get, reverse=True)
    yield "interval"
    split = ", ".join([*(f"i_bisect {name}" for name in names), f"i_depth {min(30 * len(names), 60)}"])
    for name in names[:2]:
        yield f"interval with ({split}, i_autodiff {name})"
        yield f"interval with ({split}, i_taylor {name}, i_degree {10 if len(names) == 1 else 3})"
    if names:
        yield f"interval with ({split})"
    if len(names) < 2:
        yield f"interval with ({', '.join([split, *(f'i_taylor {name}' for name in names), 'i_prec 100'])})"
