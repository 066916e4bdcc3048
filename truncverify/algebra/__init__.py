"""Exact algebra on a normal form, and enclosures of it. Trusted: verdicts rest on this code.

Every operation keeps one promise: wherever its inputs are defined and its result makes sense (a divisor is not
zero, a logarithm's argument is not zero), the result is defined too and has the right value.
"""
