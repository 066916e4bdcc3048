"""The paper's constants for each truncation function. The catalogue's claims prove them."""

NAMES = {"log": "log", "catoni": "Catoni", "cubic": "cubic"}
SMOOTHNESS = {"log": 1, "catoni": 1, "cubic": 2}
"""Section A: the second derivative is at most this over alpha in size."""
M = {"log": 0.5, "catoni": 0.5, "cubic": 1}
"""Propositions 1 and 2: x - phi(x) is at most M x^2/alpha."""
KAPPA = 1
"""The remark in section E."""
