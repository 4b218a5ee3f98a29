"""What this machine offers: threads to keep busy, and perhaps a GPU."""

import os
import platform
import shutil

_sharers = 1


def share_among(processes: int) -> None:
    global _sharers
    _sharers = processes


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) // _sharers)


def may_have_gpu() -> bool:
    """Importing PyTorch to ask would take longer than segmenting on the CPU."""
    apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    return apple_silicon or shutil.which("nvidia-smi") is not None
