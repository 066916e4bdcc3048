"""Reads CIFAR-10 from an unpacked download, in its binary or its Python version."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truncverify.errors import InputError

Batch = tuple[NDArray[np.uint8], NDArray[np.int64]]
"""Pixels as (image, colour, row, column), and classes."""

CAT, DOG, CLASSES = 3, 5, 10
_SHAPE, _PIXELS = (3, 32, 32), 3072
_SUBFOLDERS = (".", "cifar-10-batches-bin", "cifar-10-batches-py")
_REBUILDERS = {
    ("_codecs", "encode"): str.encode,
    ("numpy", "_frombuffer"): np.empty(0).__reduce_ex__(5)[0],
    ("numpy", "_reconstruct"): np.empty(0).__reduce__()[0],
    ("numpy", "dtype"): np.dtype,
    ("numpy", "ndarray"): np.ndarray,
}


def read_cifar10(folder: Path) -> tuple[Batch, Batch]:
    """The training batches that are present, joined, and the test batch."""
    for place in (folder / name for name in _SUBFOLDERS):
        for suffix in (".bin", ""):
            training, test = sorted(place.glob(f"data_batch_[1-5]{suffix}")), place / f"test_batch{suffix}"
            if training:
                pixels, classes = zip(*map(_read_batch, training), strict=True)
                return (np.concatenate(pixels), np.concatenate(classes)), _read_batch(test)
    cause = "no CIFAR-10 here; give the unpacked folder that holds data_batch_1.bin or data_batch_1"
    raise InputError(cause, place=str(folder))


def _read_batch(path: Path) -> Batch:
    try:
        pixels, classes = _records(path) if path.suffix else _pickled(path)
        if not len(classes) or pixels.dtype != np.uint8 or pixels.shape != (len(classes), _PIXELS):
            raise ValueError(f"it needs at least one image, with a class and {_PIXELS} bytes for each")
        if classes.ndim != 1 or not np.isin(classes, range(CLASSES)).all():
            raise ValueError("a class is not between 0 and 9")
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", place=str(path)) from None
    except (AttributeError, EOFError, LookupError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise InputError(f"not a batch of CIFAR-10: {error}", place=str(path)) from None
    return pixels.reshape(-1, *_SHAPE).copy(), classes.astype(np.int64)


def _records(path: Path) -> Batch:
    content = np.fromfile(path, np.uint8)
    if len(content) % (1 + _PIXELS):
        raise ValueError(f"its {len(content):,} bytes are not whole records of {1 + _PIXELS:,}")
    records = content.reshape(-1, 1 + _PIXELS)
    return records[:, 1:], records[:, 0].astype(np.int64)


class _ArraysOnly(pickle.Unpickler):
    """A pickle may name any function, and would have it called. CIFAR's need only those that rebuild an array."""

    def find_class(self, module: str, name: str) -> Any:
        if (key := (module.partition(".")[0], name)) in _REBUILDERS:
            return _REBUILDERS[key]
        raise pickle.UnpicklingError(f"it names {module}.{name}, which is not part of an array")


def _pickled(path: Path) -> Batch:
    with path.open("rb") as file:
        batch = _ArraysOnly(file, encoding="latin1").load()
    fields = {key.decode() if isinstance(key, bytes) else key: value for key, value in batch.items()}
    return np.asarray(fields["data"]), np.asarray(fields["labels"])
