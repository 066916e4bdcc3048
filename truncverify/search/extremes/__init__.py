"""The search for the greatest value of an expression. It only proposes: the checker confirms both sides."""
