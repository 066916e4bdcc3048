"""Reference solvers, and statistical checks of their rates."""
