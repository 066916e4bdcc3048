"""Z3's opinion of a claim that is piecewise polynomial, read from the claim's text."""

import ast
import math
from functools import reduce

import z3
from judge import ARITHMETIC, RELATIONS, parse, variables

# Z3's own measure of work, which unlike its timeout does not depend on the load.
_MOST_WORK = 200_000


class _NotPolynomial(Exception):
    pass


def _term(node: ast.expr, names: dict):
    match node:
        case ast.Constant(number):
            return z3.RealVal(number)
        case ast.Name(name) if name in names:
            return names[name]
        case ast.UnaryOp(op, inner):
            return z3.Not(_term(inner, names)) if isinstance(op, ast.Not) else -_term(inner, names)
        case ast.BinOp(base, ast.Pow(), ast.Constant(exponent)) if exponent < 10:
            return math.prod([_term(base, names)] * exponent, start=z3.RealVal(1))
        case ast.BinOp(left, op, right) if type(op) in ARITHMETIC:
            if not isinstance(op, ast.Div) or (isinstance(right, ast.Constant) and right.value):
                return ARITHMETIC[type(op)](_term(left, names), _term(right, names))
        case ast.IfExp(test, then, otherwise):
            return z3.If(*(_term(part, names) for part in (test, then, otherwise)))
        case ast.BoolOp(op, parts):
            return (z3.And if isinstance(op, ast.And) else z3.Or)([_term(part, names) for part in parts])
        case ast.Compare(first, ops, others):
            sides = [_term(side, names) for side in (first, *others)]
            return z3.And([RELATIONS[type(op)](*sides[at : at + 2]) for at, op in enumerate(ops)])
        case ast.Call(ast.Name("abs"), [inner]):
            return z3.Abs(_term(inner, names))
        case ast.Call(ast.Name("min" | "max" as name), parts):
            terms = (_term(part, names) for part in parts)
            return reduce(lambda a, b: z3.If(a <= b if name == "min" else a >= b, a, b), terms)
    raise _NotPolynomial


def has_point(claim: dict, *, failing: bool) -> bool | None:
    """Whether some point satisfies the assumptions and, if ``failing``, breaks the statement. None if unknown."""
    names = {name: z3.ToReal(z3.Int(name)) if name in claim["integers"] else z3.Real(name) for name in variables(claim)}
    texts = [*claim["assume"], *[f"not ({claim['statement']})"] * failing]
    try:
        conditions = [_term(parse(text), names) for text in texts]
    except _NotPolynomial:
        return None
    solver = z3.SimpleSolver() if claim["integers"] else z3.SolverFor("QF_NRA")
    solver.set(rlimit=_MOST_WORK, timeout=20_000)
    return {"sat": True, "unsat": False, "unknown": None}[str(solver.check(conditions))]
