"""A folder with one certificate for each claim that has one."""

from __future__ import annotations

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from truncverify.checker.certificate import FORMAT
from truncverify.errors import InputError
from truncverify.files import write_whole

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%~\ud800-\udfff]|^\.')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE | re.DOTALL)
_LONGEST_STEM_BYTES = 200
_OPENING = re.compile(rf'\s*{{\s*"format":\s*"{FORMAT}"'.encode())


def file_names(ids: Iterable[str]) -> dict[str, str]:
    """``<id>.json`` where that is safe on every system. No two names are equal, even without regard to case."""
    stems = {name: _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name) for name in ids}
    uses = Counter(map(_folded, stems.values()))
    names = {}
    for name, stem in stems.items():
        clashes = uses[_folded(stem)] > 1 and stem != _folded(stem)
        if clashes or len(stem.encode()) > _LONGEST_STEM_BYTES or _WINDOWS_DEVICE.fullmatch(stem):
            short = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").replace(".", "_")
            stem = f"{short}~{sha256(stem.encode()).hexdigest()[:16]}"
        names[name] = f"{stem}.json"
    return names


def write_certificates(
    certificates: Mapping[str, Mapping[str, Any] | None], all_ids: Iterable[str], folder: Path
) -> list[InputError]:
    """Write each id's certificate, or remove its old one if it has None. Returns what could not be done.

    ``all_ids`` includes the claims that were not run, so that a file's name does not depend on the selection.
    """
    names, failures = file_names(all_ids), []
    for name, certificate in certificates.items():
        path = folder / names[name]
        try:
            foreign = path.exists() and not _is_certificate(path)
            if certificate is None and not foreign:
                path.unlink(missing_ok=True)
            elif certificate is not None and foreign:
                failures.append(InputError("this is not a certificate, so it was not replaced", place=str(path)))
            elif certificate is not None:
                write_whole(path, json.dumps(certificate, indent=1) + "\n")
        except OSError as error:
            failures.append(InputError(f"cannot update the certificate: {error.strerror}", place=str(path)))
    return failures


def _folded(stem: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", stem).casefold())


def _is_certificate(path: Path) -> bool:
    """One that is cut short still counts."""
    if not path.is_file():
        return False
    text = path.read_bytes()
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return bool(_OPENING.match(text))
    return isinstance(data, dict) and data.get("format") == FORMAT
