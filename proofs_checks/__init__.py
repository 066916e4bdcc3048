"""The two papers as claim files: one folder per paper, one file per section."""

from pathlib import Path

FOLDERS = (Path(__file__).parent / "truncated_samples", Path(__file__).parent / "truncated_losses")
