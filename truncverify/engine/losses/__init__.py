"""Checks a new truncation function against the theory of Xu et al."""
