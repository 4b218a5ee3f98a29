"""The process that segments for the panel. It stays warm until its standard input closes."""

import functools
import json
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from datsegment.errors import UNEXPECTED, explain
from datsegment.imaging.scan import Scan
from datsegment.inference.catalog import CARD_FILE
from datsegment.inference.jobs import LABELS_FILE, SCAN_FILE, SCORES_FILE, Job, Reply, to_line
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.settings import parse


def main() -> None:
    # Replies keep the real standard output to themselves; what a library prints goes to the log.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    for line in sys.stdin:
        serve(parse(Job, json.loads(line), "the job"), lambda reply: replies.write(to_line(reply)))


def serve(job: Job, send: Callable[[Reply], object]) -> None:
    def on_progress(share: float) -> None:
        send(Reply(progress=share))

    if not job.folder:
        with suppress(Exception):  # The first real job meets the same error, and reports it.
            _segmenter(job.model, job.device).warm_up()
        return
    try:
        scan = Scan(job.take(SCAN_FILE), job.grid)
        result = _segmenter(job.model, job.device).segment(scan, on_progress, job.region, True)
        packed = result.scores.packed() if result.scores else ""
        job.put(SCORES_FILE, np.frombuffer(packed.encode(), np.uint8))
        job.put(LABELS_FILE, result.labels.voxels)
    except Exception as error:
        message = explain(error)
        if message is None:
            traceback.print_exc()
        send(Reply(error=message or UNEXPECTED))
    else:
        send(Reply(findings=result.findings))


def _segmenter(model: str, device: str) -> Segmenter:
    """A folder may be trained anew while the worker runs."""
    card = Path(model) / CARD_FILE
    return _loaded(model, device, card.stat().st_mtime_ns if card.is_file() else 0)


@functools.lru_cache(maxsize=4)
def _loaded(model: str, device: str, written: int) -> Segmenter:
    return Segmenter(find_model(model), device)
