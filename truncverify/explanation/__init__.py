"""Checked proofs in words. Nothing here decides anything."""
