"""The search for counterexamples and undefined points."""
