"""LaTeX to the claim language, and back."""
