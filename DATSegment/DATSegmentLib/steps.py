"""Long work as a generator of short steps, so that the window is never held."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Value = TypeVar("Value")
Steps = Generator[None, None, Value]
TURN_SECONDS = 0.02


def in_thread(work: Callable[[], Value]) -> Steps[Value]:
    """For work that touches no node. Slicer's other threads run only while this one waits."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    while not wait([future], TURN_SECONDS).done:
        yield
    return future.result()


def at_once(steps: Steps[Value]) -> Value:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            value: Value = end.value
            return value
