"""The searches. They may be careless: only the checker gives a verdict."""
