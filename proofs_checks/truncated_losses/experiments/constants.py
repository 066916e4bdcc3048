"""The paper's constants for each truncation function. The catalogue's claims prove them."""

NAMES = {"log": "log", "catoni": "Catoni", "cubic": "cubic"}
SMOOTHNESS = {"log": 1, "catoni": 1, "cubic": 2}
"""Section A: the second derivative is at most this over alpha in size."""
M = {"log": 0.5, "catoni": 0.5, "cubic": 1}
"""Propositions 1 and 2: x - phi(x) is at most M x^2/alpha."""
KAPPA = 1
"""The remark in section E."""
INFLUENCE = {"log": 2**-0.5}
"""Section F: the slope of the residual loss is at most this times sqrt(alpha) in size."""
CURVATURE = {"log": -1 / 8}
"""Section F: the least second derivative of the residual loss."""
