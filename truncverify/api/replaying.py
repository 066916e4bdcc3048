"""``tv.replay``."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from truncverify.api.values import FilePath, as_path
from truncverify.engine.options import Options
from truncverify.errors import InputError

if TYPE_CHECKING:
    from truncverify.engine.replays import Replay


def replay(
    certificate: FilePath | Mapping[str, Any], *, timeout: float = Options.timeout, memory: float = Options.memory
) -> Replay:
    """Check a certificate, given as a file or as data, with no search. The result is true if it is accepted.

    A file that is missing or is not JSON raises InputError.
    """
    import json

    from truncverify.engine.replays import as_replay, read_certificate, replay_run

    options = Options(timeout=timeout, memory=memory, device="cpu")
    if isinstance(certificate, Mapping):
        try:
            named = "certificate", json.dumps(dict(certificate)).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"not JSON data: {error}", place="certificate") from None
    else:
        path = as_path(certificate, "certificate")
        named = str(path), read_certificate(path)
    run = replay_run([named], options)
    run.execute()
    run.raise_faults()
    return as_replay(run.results[0])
