"""The search for proofs. It is not trusted: the checker replays whatever it finds."""
