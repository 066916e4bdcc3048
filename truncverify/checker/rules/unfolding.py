"""From a claim as it was written to goals about signs. Definedness, branches, kinks and integrals are met here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, Protocol

from truncverify.algebra import functions
from truncverify.algebra.calculus import derivative, integral, substitute
from truncverify.algebra.conversion import Converter, positive_base_power
from truncverify.algebra.factoring import primitive
from truncverify.algebra.limits import limit
from truncverify.algebra.signs import ANY, NONNEGATIVE, NULL, OF_COMPARISON, POSITIVE, Signs
from truncverify.algebra.terms import ONE, PI, ZERO, Singular, Term, Unsupported, symbol, total
from truncverify.checker.context import Fact
from truncverify.checker.goal import ABSURD, Goal, Rejected, is_whole, require
from truncverify.expression import graph
from truncverify.expression.definitions import definition, domain
from truncverify.expression.graph import Expr

_MAX_TIES = 4


class Antiderivative(NamedTuple):
    term: Term
    improper: bool


class Advice(Protocol):
    """Guesses, each of which is checked."""

    def holds_along(self, path: Goal, fact: Fact) -> bool:
        """Whether a condition in an integrand holds all along the path, rather than nowhere on it."""

    def antiderivative(self, path: Goal, body: Term, variable: str, ends: list[Term | None]) -> Antiderivative | None:
        """None keeps the integral as an atom."""


class _Recorded:
    def __init__(self, branches: list[bool], antiderivatives: list[Antiderivative | None]) -> None:
        self._branches, self._antiderivatives = iter(branches), iter(antiderivatives)

    def holds_along(self, path: Goal, fact: Fact) -> bool:
        return next(self._branches, True)

    def antiderivative(self, path: Goal, body: Term, variable: str, ends: list[Term | None]) -> Antiderivative | None:
        return next(self._antiderivatives, None)


def unfold(goal: Goal, branches: list[bool], antiderivatives: list[Antiderivative | None]) -> list[Goal]:
    """A claim holds if, evaluated left to right, each operation is within its domain and each comparison holds.

    The assumptions, and their own domains, are taken as facts. At the first branch that the facts do not settle,
    evaluation stops and starts again in each of the two cases.
    """
    return unfold_with(goal, _Recorded(branches, antiderivatives))


def unfold_with(goal: Goal, advice: Advice) -> list[Goal]:
    if goal.problem is None:
        raise Rejected("there is no claim to unfold")
    run = _Evaluation(goal, advice)
    try:
        for assumption in sorted(goal.problem.assumptions, key=lambda each: each.depth):
            # An assumption that cannot be read is left out, which only makes the goals harder.
            with suppress(Unsupported):
                run.establish(assumption)
        run.assuming = False
        run.establish(goal.problem.statement)
    except _Branch as branch:
        return [*run.goals, run.state.given(branch.fact), run.state.given(branch.fact.negated())]
    except Singular:
        return [*run.goals, run.state.asking(*ABSURD)]
    except _Impossible:
        pass
    return run.goals


class _Branch(Exception):
    def __init__(self, fact: Fact) -> None:
        self.fact = fact


class _Tie(Exception):
    """A condition is on its boundary just where a derivative is taken."""

    def __init__(self, term: Term) -> None:
        self.term = term


class _Impossible(Exception):
    """No point gets this far."""


class _Evaluation(Converter):
    def __init__(self, goal: Goal, advice: Advice) -> None:
        super().__init__()
        self.state, self.advice, self.assuming = goal, advice, True
        self.goals: list[Goal] = []
        self.binders: list[tuple[str, Term | None]] = []
        """The enclosing derivatives, with the points they are taken at, and integrals."""
        self.tied: dict[Term, int] = {}

    @contextmanager
    def inside(self, name: str, at: Term | None, *facts: Fact) -> Iterator[None]:
        outer = self.state, self.assuming, self._done, self.tied
        # What suffices for a derivative or an integral to exist is not necessary, so it is never assumed.
        self.state, self.assuming, self._done = self.state.given(*facts), False, {}
        self.binders.append((name, at))
        try:
            yield
        finally:
            self.binders.pop()
            self.state, self.assuming, self._done, self.tied = outer

    def here(self, term: Term) -> Term:
        for name, at in reversed(self.binders):
            term = term if at is None else substitute(term, name, at)
        return term

    def moves(self, free: frozenset[str]) -> bool:
        """Whether something with these variables changes as a derivative is taken."""
        first = next((index for index, (_, at) in enumerate(self.binders) if at is not None), len(self.binders))
        return any(name in free for name, _ in self.binders[first:])

    def need(self, term: Term, signs: Signs) -> None:
        """Assume a fact, or ask for it. Under a derivative it must hold nearby too, so it is asked for strictly."""
        fact = Fact(self.here(term), signs - NULL if self.moves(term.free) else signs)
        if self.state.context.shows(fact):
            return
        if not self.assuming:
            self.goals.append(self.state.asking(*fact))
        self.state = self.state.given(fact)
        if self.state.context.empty and not self.binders:
            raise _Impossible

    def test(self, term: Term, signs: Signs) -> bool:
        here = self.here(term)
        known = self.state.context.signs(here)
        if any(at is None and name in here.free for name, at in self.binders):
            holds = known <= signs or (bool(known & signs) and self.advice.holds_along(self.state, Fact(here, signs)))
            self.need(term, signs if holds else ANY - signs)
            return holds
        if self.moves(term.free) and 0 in known:
            if known != NULL:
                raise _Branch(Fact(here, NULL))
            if len(self.binders) > 1:
                raise Unsupported("a kink inside nested derivatives or integrals")
            scale, key = primitive(term)
            if key not in self.tied:
                raise _Tie(key)
            return self.tied[key] * (1 if scale > 0 else -1) in signs
        if known & signs and known - signs:
            raise _Branch(Fact(here, signs))
        return known <= signs

    def difference(self, comparison: Expr) -> Term:
        left, right = map(self.term, comparison.args)
        return right - left

    def decide(self, condition: Expr) -> bool:
        match condition.op, condition.args:
            case "and", (first, second):
                return self.decide(first) and self.decide(second)
            case "or", (first, second):
                return self.decide(first) or self.decide(second)
            case "not", (inner,):
                return not self.decide(inner)
            case "defined", (inner,):
                self.term(inner)
            case "is_integer", (inner,):
                term = self.term(inner)
                if term.rational is None and not is_whole(term, self.state.integers):
                    raise Unsupported("whether a number is whole")
                return is_whole(term, self.state.integers)
            case op, _ if op in OF_COMPARISON:
                return self.test(self.difference(condition), OF_COMPARISON[op])
        return condition is not graph.FALSE

    def establish(self, condition: Expr, wanted: bool = True) -> None:
        if condition.op == "not":
            self.establish(condition.args[0], not wanted)
        elif condition.op == ("and" if wanted else "or"):
            for part in condition.args:
                self.establish(part, wanted)
        elif condition.op in ("and", "or"):
            if self.decide(condition.args[0]) != wanted:
                self.establish(condition.args[1], wanted)
        elif condition.op in OF_COMPARISON:
            self.need(
                self.difference(condition), OF_COMPARISON[condition.op] if wanted else ANY - OF_COMPARISON[condition.op]
            )
        elif self.decide(condition) != wanted:
            self.need(*ABSURD)

    def _convert(self, expr: Expr) -> Term:
        match expr.op:
            case "if":
                return self.term(expr.args[1 if self.decide(expr.args[0]) else 2])
            case "diff":
                return self.derivative(expr)
            case "integral":
                return self.integral(expr)
            case "undefined":
                self.need(*ABSURD)
                return ZERO
        args = [self.term(arg) for arg in expr.args if arg.op != "infinity"]
        if expr.op == "pow" and (power := args[1].rational) is not None:
            self.establish(domain(expr.args[0] ** graph.apply("div", int(power.p), int(power.q))))
        elif expr.op != "pow":
            self.establish(domain(expr))
        if expr.op in ("abs", "min", "max") and self.moves(expr.free) and (branches := definition(expr)) is not None:
            return self.term(branches)
        value = super()._convert(expr)
        return value if self.moves(value.free) else self.state.context.resolve(value)

    def power(self, base: Term, power: Term) -> Term:
        """A base that is not positive is 0, with a power that is not negative, or has a whole power."""
        if self.moves(base.free | power.free):
            self.need(base, POSITIVE)
        elif not self.test(base, POSITIVE):
            if self.test(base, NULL):
                self.need(power, NONNEGATIVE)
                return ONE if self.test(power, NULL) else ZERO
            if not is_whole(power, self.state.integers):
                raise Unsupported("a negative base to a power that may not be whole")
            # The sign is cos(pi*power), which the even multiples of whole numbers in the power do not change.
            odd = total(part for part in power.monomials() if part.ordered[0][1].p % 2)
            return functions.cos(PI * odd) * positive_base_power(base, power)
        return positive_base_power(base, power)

    def opened(self, binder: Expr) -> tuple[Expr, str]:
        body, bound = binder.args[:2]
        taken = self.state.variables.union(binder.free, (name for name, _ in self.binders))
        name = graph.fresh_name(bound.value, taken)
        return graph.substitute(body, {bound.value: graph.variable(name)}), name

    def derivative(self, expr: Expr) -> Term:
        """Near the point, the body is one of finitely many analytic pieces on each side. If all of them have the same
        value and the same first n derivatives there, the body has n derivatives, and they are those.
        """
        (body, name), order, at = self.opened(expr), expr.value, self.term(expr.args[2])
        while body.op == "diff" and body.args[2].op == "variable" and body.args[2].value == name:
            if name in body.args[0].free - body.args[1].free:
                break
            body, order = graph.substitute(body.args[0], {body.args[1].value: body.args[2]}), order + body.value
        pieces: dict[Term, None] = {}
        waiting: list[dict[Term, int]] = [{}]
        while waiting:
            tied = waiting.pop()
            try:
                with self.inside(name, at):
                    self.tied = tied
                    pieces[self.term(body)] = None
            except _Tie as tie:
                if len(tied) == _MAX_TIES:
                    raise Unsupported("too many kinks at one point") from None
                waiting += [tied | {tie.term: sign} for sign in (-1, 0, 1)]
        first, *others = pieces
        for gap in (piece - first for piece in others):
            for _ in range(order + 1):
                self.goals.append(self.state.asking(substitute(gap, name, at), NULL))
                gap = derivative(gap, name)
        for _ in range(order):
            first = derivative(first, name)
        return substitute(first, name, at)

    def integral(self, expr: Expr) -> Term:
        body, name = self.opened(expr)
        ends = [None if end.op == "infinity" else self.term(end) for end in expr.args[2:]]
        if ends[0] is not None and ends[1] is not None:
            forward = self.test(self.here(ends[1] - ends[0]), NONNEGATIVE)
        else:
            first, last = (end.value if end.op == "infinity" else 0 for end in expr.args[2:])
            require(first != last, "both limits are the same infinity")
            forward = first < last
        low, high = ends if forward else ends[::-1]
        value = self.integrate(body, name, low, high)
        return value if forward else -value

    def integrate(self, body: Expr, name: str, low: Term | None, high: Term | None) -> Term:
        """A term that is defined on a closed interval is continuous there, so its integral exists. Given an
        antiderivative, the integral is the difference of its values, or of its limits, at the ends.
        """
        ends = [(end, side) for end, side in ((low, 1), (high, -1)) if end is not None]
        # The body need not be defined at the ends themselves, provided that something lies between them.
        is_open = not self.binders and (
            low is None or high is None or self.state.context.shows(Fact(high - low, POSITIVE))
        )
        gaps = [
            Fact((symbol(name) - self.here(end)) * side, POSITIVE if is_open else NONNEGATIVE) for end, side in ends
        ]
        with self.inside(name, None, *gaps):
            term, path = self.term(body), self.state
        found = None if self.binders else self.advice.antiderivative(path, term, name, [low, high])
        if found is None:
            if low is None or high is None:
                raise Unsupported("an integral to infinity with no known antiderivative")
            value = integral(term, name, low, high)
            self.goals += self.state.defining(value) if is_open else []
            return value
        require(found.term.free <= self.state.variables | {name}, "the antiderivative has a variable of its own")
        self.goals += path.defining(found.term, smooth_in=frozenset([name]))
        self.goals.append(path.asking(derivative(found.term, name) - term, NULL))
        values = []
        for end, side in ((low, 1), (high, -1)):
            if end is None or found.improper:
                value, infinite = limit(found.term, name, end, side, self.state.context.signs)
                require(not infinite, "the integral diverges")
            else:
                self.goals += self.state.defining(found.term, at=(name, end))
                value = substitute(found.term, name, end)
            values.append(value)
        return values[1] - values[0]
