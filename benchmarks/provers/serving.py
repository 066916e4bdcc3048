"""The loop of a peer's own process. It must not import truncverify: Codac changes the rounding of the whole process."""

import operator
import os
import pickle
import sys
import time

ARITHMETIC = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
}


def built(program, leaves, table):
    """``leaves`` take a line's value, and ``table`` its arguments. An exponent stays a Fraction."""
    terms = []
    for op, value, lines in program:
        arguments = [terms[lines[0]], program[lines[1]][1]] if op == "pow" else [terms[line] for line in lines]
        terms.append(leaves[op](value) if op in leaves else table[op](*arguments))
    return terms[-1]


def serve(decide):
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    while sys.stdin.buffer.peek():
        question = pickle.load(sys.stdin.buffer)
        start = time.process_time()
        verdict = decide(*question)
        print(verdict, time.process_time() - start, file=answers)
