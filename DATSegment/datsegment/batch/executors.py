"""Where the cases run. Each way gives the records in the order of the tasks."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from datsegment import cores
from datsegment.batch.case import Task, attempt_case, failure
from datsegment.batch.record import Record
from datsegment.errors import InputError

Records = Generator[Record, None, None]
CRASHED = "The process died on this case, perhaps for lack of memory; try it alone."
CONNECT_SECONDS = 10


def in_this_process(tasks: list[Task]) -> Records:
    """Two at a time, so that one reads or writes while the other infers."""
    yield from _in_order(ThreadPoolExecutor(2), tasks)


def in_processes(tasks: list[Task], workers: int) -> Records:
    done, suspect = 0, False
    while done < len(tasks):
        # Any of the running cases may have broken the pool: the first shows whether, alone.
        count = 1 if suspect else min(workers, len(tasks) - done)
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start, (count,))
        try:
            for record in _in_order(pool, tasks[done : done + 1] if suspect else tasks[done:]):
                done += 1
                yield record
            suspect = False
        except BrokenProcessPool:
            if suspect:
                done += 1
                yield failure(CRASHED)
            suspect = not suspect


def on_cluster(tasks: list[Task], scheduler: str) -> Records:
    """Dask gives a dead worker's cases to the others."""
    from distributed import Client, KilledWorker

    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            "The Dask scheduler does not answer; check its address, as in tcp://host:8786."
        ) from error
    with client:
        # Earlier cases first, since results are taken in order.
        futures = [
            client.submit(attempt_case, t, pure=False, priority=-n) for n, t in enumerate(tasks)
        ]
        for future in futures:
            try:
                yield future.result()
            except KilledWorker:
                yield failure(CRASHED)


def _in_order(executor: Executor, tasks: list[Task]) -> Records:
    try:
        yield from executor.map(attempt_case, tasks)
    finally:
        executor.shutdown(cancel_futures=True)


def _start(workers: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers for all.
    cores.share_among(workers)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
