"""Compiled code as a NumPy ufunc, through NumPy's C interface. A call then takes under a microsecond."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object
from importlib import import_module
from typing import Any

import numpy as np

MOST_OPERANDS = 64
_NO_IDENTITY = -1

_open_capsule = PYFUNCTYPE(POINTER(c_void_p), py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
# The places in this table are part of NumPy's binary interface; numpy/__ufunc_api.h lists them.
_TABLE = _open_capsule(import_module("numpy._core._multiarray_umath")._UFUNC_API, None)
_from_loops = PYFUNCTYPE(py_object, c_void_p, c_void_p, c_char_p, *[c_int] * 4, c_char_p, c_char_p, c_int)(_TABLE[1])
CLEAR_FLOAT_ERRORS: int = _TABLE[27]
"""The address of PyUFunc_clearfperr. A loop calls it last, or NumPy would warn of each overflow and NaN."""


class Ufunc:
    """``call`` is a ufunc on float64 with the inner loop at ``loop``. It is valid while this object lives."""

    def __init__(self, loop: int, data: int, inputs: int, outputs: int, owners: object) -> None:
        loops, datas = (c_void_p * 1)(loop), (c_void_p * 1)(data)
        types, name = bytes([np.dtype(np.float64).num] * (inputs + outputs)), b"truncverify"
        self._parts = loops, datas, types, name, owners
        self.call: Any = _from_loops(loops, datas, types, 1, inputs, outputs, _NO_IDENTITY, name, None, 0)
