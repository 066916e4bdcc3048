"""Z3 on the negated claim: its solver for nonlinear reals, or its general one where there are integers."""

import math
import operator

import z3
from serving import ARITHMETIC, built, serve

TABLE = ARITHMETIC | {name: getattr(operator, name) for name in ("lt", "le", "eq", "ne")}
TABLE |= {"and": z3.And, "or": z3.Or, "not": z3.Not, "if": z3.If}
TABLE |= {"true": lambda: z3.BoolVal(True), "false": lambda: z3.BoolVal(False)}


def solved(solver, program, integers, seconds):
    def power(base, exponent):
        if exponent.denominator > 1:
            root = z3.FreshReal()
            solver.add(z3.Implies(base >= 0, z3.And(root >= 0, math.prod([root] * exponent.denominator) == base)))
            base = root
        return z3.Product([base] * exponent.numerator or [z3.RealVal(1)])

    def variable(name):
        return z3.ToReal(z3.Int(name)) if name in integers else z3.Real(name)

    solver.set(timeout=math.ceil(1000 * seconds))
    solver.add(built(program, {"number": z3.RealVal, "variable": variable}, TABLE | {"pow": power}))
    return {"unsat": "proved", "sat": "refuted", "unknown": "undecided"}[str(solver.check())]


def decide(program, integers, seconds):
    verdict = solved(z3.SolverFor("QF_NRA"), program, (), seconds * 2 / 3)
    if verdict == "undecided" or (verdict == "refuted" and integers):
        return solved(z3.SimpleSolver(), program, integers, seconds / 3)
    return verdict


if __name__ == "__main__":
    serve(decide)
