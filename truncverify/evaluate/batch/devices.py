"""Which device a batch runs on."""

from __future__ import annotations

from functools import cache

from truncverify.errors import InputError

DEVICES = ("auto", "cpu", "gpu")


def choose_device(device: str) -> str:
    """The device that will run, "cpu" or "gpu". "auto" takes a GPU that works."""
    if device not in DEVICES:
        raise InputError(f"the device must be one of {', '.join(DEVICES)}, not {device!r}")
    if device == "cpu":
        return "cpu"
    obstacle = gpu_obstacle()
    if obstacle and device == "gpu":
        raise InputError(f"no usable GPU: {obstacle}; use the device 'cpu' or 'auto'")
    return "cpu" if obstacle else "gpu"


@cache
def gpu_obstacle() -> str | None:
    """Why no GPU can be used, or None when a kernel has just been compiled and run on one."""
    try:
        import cupy
    except ImportError:
        return "CuPy cannot be imported (install truncverify[cuda12] or truncverify[cuda13])"
    try:
        cupy.arange(2.0).sum().item()
    except Exception as error:  # A missing driver, card or compiler each raises a type of its own.
        return f"CuPy cannot run a kernel ({error})"
    return None
