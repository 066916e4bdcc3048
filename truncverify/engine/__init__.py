"""Runs claims: the order of the searches, the worker processes and their limits."""
