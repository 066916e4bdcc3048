"""Budgets. They count work, not seconds, so that a verdict does not depend on the machine or on its load."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from truncverify.expression.graph import Expr, walk
from truncverify.formulas import QUANTITIES

_OVERHEAD, _PER_QUANTITY, _PER_INTEGRAND = 15, 30, 200
_SPECIAL = {"normal_cdf", "erf", "erfc", "gamma", "loggamma", "digamma", "polygamma", "factorial"}


class OutOfWork(Exception):
    pass


class OutOfTime(Exception):
    pass


class Weight:
    """The work of evaluating some expressions in ball arithmetic. The unit is one node at low precision."""

    def __init__(self, *roots: Expr) -> None:
        self.nodes, self.special, self.integrals = _OVERHEAD, 0, 0
        for expr in walk(*roots, descend=lambda e: e.op != "integral"):
            self.nodes += _PER_QUANTITY if expr.op in QUANTITIES else 1
            self.special += 2 if expr.op.startswith(("truncnorm", "probit")) else expr.op in _SPECIAL
            if expr.op == "integral":
                self.nodes += _PER_INTEGRAND * Weight(expr.args[0]).nodes
                self.integrals += 1

    def at(self, bits: int) -> float:
        return self.nodes * (1 + math.pow(bits / 1500, 1.5)) + self.special * (bits / 80) ** 2

    def most_bits(self, size: int) -> int:
        """The precision at which to give up on a point of this size in bits.

        Where it can be afforded, it shows a margin of the sixth order in the point's smallest part.
        """
        if self.integrals:
            return 128 if size < 40 else 256
        return min(600 + 6 * size, 3000 if self.special else 100_000)


class Budget:
    def __init__(self, deadline: float = math.inf) -> None:
        """``deadline``, a reading of ``time.monotonic``, is only a backstop."""
        self.deadline, self._spent, self._limit = deadline, 0.0, math.inf

    @contextmanager
    def allowing(self, work: float) -> Iterator[None]:
        """Run a block until it ends or has done this much work."""
        outer, self._limit = self._limit, min(self._limit, self._spent + work)
        try:
            with suppress(OutOfWork):
                yield
        finally:
            self._limit = outer

    def check(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime
        if self._spent >= self._limit:
            raise OutOfWork

    def charge(self, work: float) -> None:
        self._spent += work

    def spend(self, work: float) -> None:
        """A step is begun if any work is left, so that every block can take at least one."""
        self.check()
        self.charge(work)
