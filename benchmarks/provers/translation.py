"""A claim in the terms of another prover. The peers ignore undefined points, so they are asked less than we are."""

from functools import cache, reduce
from itertools import product

from truncverify.expression.definitions import definition, domain
from truncverify.expression.derivative import expand_derivative
from truncverify.expression.graph import ARITHMETIC, COMPARISONS, FALSE, TRUE, Expr, apply, rebuild, walk
from truncverify.expression.infinity import fold_infinities
from truncverify.reading.claim import Problem

_COMMON = {"number", "variable", "true", "false", "if", "and", "or", "not", *ARITHMETIC, *COMPARISONS}
_MOST_CASES, _HIGHEST_POWER = 256, 1000


class Unsupported(Exception):
    pass


@cache
def within(expr: Expr, vocabulary: frozenset[str]) -> Expr:
    """With other functions unfolded. ``pow`` keeps whole exponents and, where there is a "root", rational ones."""
    if expr.op == "diff":
        return within(expand_derivative(expr), vocabulary)
    if expr.op == "pow":
        base, exponent = expr.args
        fraction = exponent.value if exponent.op == "number" else None
        if fraction is None or max(abs(fraction.numerator), fraction.denominator) > _HIGHEST_POWER:
            return within(apply("exp", exponent * apply("log", base)), vocabulary)
        if fraction.denominator == 2 and "sqrt" in vocabulary:
            return within(apply("sqrt", base) ** fraction.numerator, vocabulary)
        if fraction.denominator > 1 and "root" not in vocabulary:
            return within(apply("exp", exponent * apply("log", base)), vocabulary)
        power = within(base, vocabulary) ** abs(fraction)
        return power if fraction >= 0 else 1 / power
    if expr.op in _COMMON or expr.op in vocabulary:
        return rebuild(expr, tuple(within(arg, vocabulary) for arg in expr.args))
    if (unfolded := definition(expr)) is None:
        raise Unsupported(expr.op)
    return within(unfolded, vocabulary)


def violation(problem: Problem, vocabulary: frozenset[str]) -> Expr:
    """The condition that a counterexample satisfies. The negated statement comes last."""
    return within(fold_infinities(_all([*problem.assumptions, apply("not", problem.statement)])), vocabulary)


@cache
def defined(expr: Expr) -> Expr:
    if expr.op not in ("if", "and", "or"):
        return _all([*map(defined, expr.args), domain(expr)])
    first, second, *third = expr.args
    guarded = [(apply("not", first) if expr.op == "or" else first, second), *((apply("not", first), e) for e in third)]
    needs = [apply("or", apply("not", guard), defined(part)) for guard, part in guarded if defined(part) is not TRUE]
    return _all([defined(first), *needs])


def _all(conditions: list[Expr]) -> Expr:
    return reduce(lambda left, right: apply("and", left, right), conditions, TRUE)


def cases(condition: Expr, holds: bool = True) -> list[list[Expr]]:
    """Lists of comparisons without branches. The condition holds, or fails, where all of one list hold."""
    if condition is TRUE or condition is FALSE:
        return [[]] if holds == (condition is TRUE) else []
    if condition.op == "not":
        return cases(condition.args[0], not holds)
    if condition.op in ("and", "or"):
        first, second = (cases(part, holds) for part in condition.args)
        found = [a + b for a, b in product(first, second)] if holds == (condition.op == "and") else first + second
    elif branch := [expr for expr in walk(condition) if expr.op == "if"]:
        test, *values = branch[0].args
        if not test.free <= condition.free:
            raise Unsupported("a branch inside an integral")
        found = [
            guard + rest
            for taken, value in zip((True, False), values, strict=True)
            for guard, rest in product(cases(test, taken), cases(_replaced(condition, branch[0], value), holds))
        ]
    else:
        found = _comparison_cases(condition, holds)
    if len(found) > _MOST_CASES:
        raise Unsupported("too many cases")
    return found


def _comparison_cases(comparison: Expr, holds: bool) -> list[list[Expr]]:
    op, (left, right) = comparison.op, comparison.args
    if op in ("lt", "le") and left.op == "abs":
        # Derivatives and Taylor models then apply to each half.
        return cases(apply("and", apply(op, left.args[0], right), apply(op, -left.args[0], right)), holds)
    if holds:
        return [[comparison]]
    if op == "eq":
        return [[left < right], [right < left]]
    return [[apply({"lt": "le", "le": "lt", "ne": "eq"}[op], right, left)]]


def _replaced(root: Expr, old: Expr, new: Expr) -> Expr:
    done: dict[Expr, Expr] = {}
    for expr in walk(root):
        done[expr] = new if expr is old else rebuild(expr, tuple(done[arg] for arg in expr.args))
    return done[root]


def program(expr: Expr) -> list[tuple]:
    """Plain data, for a process that does not import truncverify. Each line is (op, value, earlier lines)."""
    index = {node: number for number, node in enumerate(walk(expr))}
    return [(node.op, node.value, [index[arg] for arg in node.args]) for node in index]
