"""How many threads this process should keep busy."""

import os

_sharers = 1


def share_among(processes: int) -> None:
    global _sharers
    _sharers = processes


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) // _sharers)
