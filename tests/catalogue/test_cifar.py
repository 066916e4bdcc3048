import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from proofs_checks.truncated_samples.networks.cifar import read_cifar10
from truncverify import InputError

PIXELS, CLASSES = np.random.default_rng(0).integers(256, size=(6, 3072), dtype=np.uint8), [3, 5, 0, 9, 5, 3]
PARTS = {"data_batch_1": slice(0, 3), "data_batch_2": slice(3, 4), "test_batch": slice(4, 6)}


def binary(pixels, classes):
    return b"".join(bytes([label, *row]) for label, row in zip(classes, pixels, strict=True))


def pickled(pixels, classes):
    """Opcode by opcode, as Python 2 wrote the download: protocol 2, byte strings, and NumPy's old module."""
    data = pixels.tobytes()
    return (
        b"\x80\x02}(U\x04datacnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R"
        b"(K\x01K%cM\x00\x0c\x86cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xff"
        b"K\x00tb\x89T%b%btbU\x06labels](%beu."
    ) % (len(pixels), len(data).to_bytes(4, "little"), data, b"".join(b"K%c" % label for label in classes))


def pickled_today(pixels, classes):
    return pickle.dumps({b"data": pixels, b"labels": classes}, protocol=4)


@pytest.mark.parametrize(
    ("encode", "name"),
    [
        (binary, "{}.bin"),
        (binary, "cifar-10-batches-bin/{}.bin"),
        (pickled, "cifar-10-batches-py/{}"),
        (pickled_today, "{}"),
        (lambda pixels, classes: pickle.dumps({"data": pixels, "labels": classes}, protocol=2), "{}"),
        (lambda pixels, classes: pickle.dumps({b"data": pixels, b"labels": classes}, protocol=5), "{}"),
    ],
)
def test_both_versions_are_read(tmp_path, encode, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    for part, rows in PARTS.items():
        (tmp_path / name.format(part)).write_bytes(encode(PIXELS[rows], CLASSES[rows]))
    (training, classes), (test, test_classes) = read_cifar10(tmp_path)
    assert (training.shape, [*classes, *test_classes]) == ((4, 3, 32, 32), CLASSES)
    assert training[3, 2, 5, 7] == PIXELS[3, 2 * 1024 + 5 * 32 + 7]
    assert_array_equal(test.reshape(2, -1), PIXELS[4:])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("readme.html", b"", "no CIFAR-10 here"),
        ("data_batch_1.bin", binary(PIXELS, CLASSES), r"test_batch\.bin: cannot read"),
        ("data_batch_1.bin", binary(PIXELS, CLASSES)[:-1], r"data_batch_1\.bin: .*not whole records"),
        ("data_batch_1.bin", b"", "at least one image"),
        ("data_batch_1.bin", binary(PIXELS[:1], [10]), "between 0 and 9"),
        ("data_batch_1", pickled(PIXELS, CLASSES)[:500], "not a batch"),
        ("data_batch_1", pickled_today(PIXELS, CLASSES[:2]), "a class and 3072 bytes for each"),
        ("data_batch_1", pickle.dumps([1]), "not a batch"),
        ("data_batch_1", pickle.dumps(print), "builtins.print, which is not part of an array"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_folder_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_cifar10(tmp_path)
