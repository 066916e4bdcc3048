"""The expression graph: its syntax, and the passes from graph to graph."""
