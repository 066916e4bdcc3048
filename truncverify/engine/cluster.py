"""A Dask cluster as an executor."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from truncverify.errors import InputError

CONNECT_SECONDS = 10


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """Leaving it withdraws the tasks that have not begun. The cluster stays up."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("Dask is not installed; install truncverify[dask]", place="scheduler") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot connect to '{address}': {error}", place="scheduler") from None
    with client:
        yield client.get_executor(pure=False)
