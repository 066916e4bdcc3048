"""The provers. Each is a context manager that starts fresh processes, and whose ``decide`` gives CPU time."""

import pickle
import select
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import psutil
from answers import WARM_UP, Answer, Missing, cpu_seconds
from translation import cases, defined, program, violation

from truncverify.engine.options import Options
from truncverify.engine.pool import SHARED_POOL
from truncverify.engine.run import Run
from truncverify.expression.graph import apply
from truncverify.reading.claim import Claim, Problem

_PATIENCE = 5
"""The multiple of its limit, in wall time, after which a peer that has not stopped by itself is killed."""


class Ours:
    """The work of ``tv.check`` in both processes: reading, searching, checking, explaining and the messages."""

    name = "truncverify"

    def __enter__(self) -> "Ours":
        return self

    def __exit__(self, *_: object) -> None:
        SHARED_POOL.close()

    def decide(self, claim: Claim, seconds: float) -> Answer:
        # So much room that no worker is retired before its clock has been read.
        options = Options(timeout=seconds, device="cpu", cache=False, memory=64)
        for each in () if psutil.Process().children() else WARM_UP:
            Run([each], options).execute()
        [worker] = psutil.Process().children()
        before = cpu_seconds(worker.pid) + time.process_time()
        run = Run([claim], options)
        run.execute()
        now = time.process_time()
        run.raise_faults()
        spent = cpu_seconds(worker.pid) + now - before if worker.is_running() else seconds
        return Answer(str(run.results[0].verdict), spent)


class _Library:
    """Its time is that of building its own terms and solving. The translation and the messages are not counted."""

    module: str
    package: str

    def __enter__(self) -> "_Library":
        if find_spec(self.module) is None:
            raise Missing(f"pip install {self.package}")
        script = Path(__file__).with_name(f"with_{self.module}.py")
        self._process = subprocess.Popen([sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        for claim in WARM_UP[:2]:
            self.decide(claim, 10)
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()

    def question(self, problem: Problem) -> tuple:
        raise NotImplementedError

    def decide(self, claim: Claim, seconds: float) -> Answer:
        self._process.stdin.write(pickle.dumps((*self.question(claim.text.problem), seconds)))
        self._process.stdin.flush()
        if not select.select([self._process.stdout], [], [], _PATIENCE * seconds)[0]:
            self.__exit__()
            self.__enter__()
            return Answer("undecided", seconds)
        if not (words := self._process.stdout.readline().decode().split()):
            raise RuntimeError(f"{self.module} failed on '{claim.id}'")
        return Answer(words[0], float(words[1]))


class Z3(_Library):
    name, module, package = "Z3", "z3", "z3-solver"

    def question(self, problem: Problem) -> tuple:
        condition = violation(problem, frozenset(["root"]))
        # Z3 lets x/0 be any number.
        return program(apply("and", defined(condition), condition)), problem.integers


class Codac(_Library):
    name, module, package = "Codac", "codac", "codac"
    _VOCABULARY = ("pi", "exp", "log", "sqrt", "abs", "min", "max", "sin", "cos", "tan", "asin", "acos", "atan")
    _VOCABULARY += ("sinh", "cosh", "tanh")

    def question(self, problem: Problem) -> tuple:
        found = cases(violation(problem, frozenset(self._VOCABULARY)))
        margins = [[(each.op, program(each.args[1] - each.args[0])) for each in case] for case in found]
        return margins, problem.variables, problem.integers
