"""Certificates kept between runs. They only save the search: whatever is loaded is checked like any other."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from truncverify.checker.certificate import VERSION, claim_data
from truncverify.files import write_whole
from truncverify.reading.claim import ClaimText

FOLDER_VARIABLE = "TRUNCVERIFY_CACHE"


def load(text: ClaimText) -> object | None:
    """The stored JSON data, unchecked. None if there is none or it is damaged."""
    try:
        data: object = json.loads(_path(text).read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    return data


def store(text: ClaimText, certificate: Mapping[str, Any]) -> None:
    """A cache that cannot be written is no reason to fail."""
    with suppress(OSError):
        write_whole(_path(text), json.dumps(certificate, separators=(",", ":")))


def _path(text: ClaimText) -> Path:
    from platformdirs import user_cache_path

    folder = Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("truncverify", appauthor=False))
    return folder / f"{sha256(json.dumps([VERSION, claim_data(text)]).encode()).hexdigest()}.json"
