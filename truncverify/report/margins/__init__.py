"""A claim's margin along one or two of its variables, in ball arithmetic. No verdict depends on it."""
