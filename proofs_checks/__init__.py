"""The two papers as claim files: one folder per paper, one file per section."""
