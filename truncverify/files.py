"""Writing a file whole or not at all."""

from __future__ import annotations

import os
from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, even if several processes write at once."""
    draft = path.with_name(f".draft-{os.urandom(8).hex()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        # A file name that is not UTF-8 reaches Python with characters that cannot be encoded.
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
