"""Which processor runs the network."""

import importlib.util

from datsegment.cores import may_have_gpu
from datsegment.errors import InputError

DEVICES = ("auto", "cpu", "cuda", "mps")


def choose_device(wanted: str) -> str:
    if wanted == "cpu":
        return wanted
    has_torch = importlib.util.find_spec("torch") is not None
    if wanted == "auto" and not (has_torch and may_have_gpu()):
        return "cpu"
    if not has_torch:
        raise InputError(f"The device '{wanted}' needs PyTorch; install it, or choose the CPU.")
    from datsegment.inference.torch_runtime import usable_gpus

    usable = usable_gpus()
    if wanted == "auto":
        return next(iter(usable), "cpu")
    if wanted not in usable:
        raise InputError(
            f"PyTorch finds no '{wanted}' device; check its build and driver, or choose the CPU."
        )
    return wanted
