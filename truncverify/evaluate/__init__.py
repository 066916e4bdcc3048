"""A graph read as numbers: precisely at one point, or in float64 at many."""
