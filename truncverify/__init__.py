"""Check the inequalities in theory papers."""
