"""What happens to one case, wherever it runs."""

import errno
import functools
import threading
import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from datsegment.errors import UNEXPECTED, CannotWrite, explain
from datsegment.exports.overview import write_overview
from datsegment.exports.result_file import check_suits, write_result
from datsegment.imaging.formats import output_ending
from datsegment.imaging.reading import read_source
from datsegment.imaging.scan import Scan
from datsegment.imaging.source import Wanted
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter

Record = dict[str, Any]
DONE, DOUBTFUL, KEPT, FAILED = "done", "doubtful", "kept", "failed"
OVERVIEW_FILE, PARTS_FOLDER = "overview.png", "parts"
WANTED = {"cine": ("MR", True), "organs": ("CT", False)}  # By task: modality, and whether a cine.
# One case at a time has the cores, while another reads or writes.
_inferring = threading.Lock()
_loading = threading.Lock()


@dataclass(frozen=True)
class Engine:
    model: str  # A bundled model's name, or an absolute path.
    device: str
    run: str  # Keeps a long-lived worker from serving a model that has since been replaced.

    def segmenter(self) -> Segmenter:
        with _loading:
            return _segmenter(self)


@dataclass(frozen=True)
class Task:
    engine: Engine
    source: Path
    series: str | None
    target: Path
    with_extras: bool = False  # The overview and the parts, beside the target.
    done_scans: frozenset[str] = frozenset()


def segment_case(task: Task) -> Record:
    segmenter = task.engine.segmenter()
    segmenter.runtime.warm_up()
    modality, is_cine = WANTED[segmenter.card.task]
    source = read_source(task.source, Wanted(modality, is_cine, task.series))
    check_suits(source, output_ending(task.target) or "")
    scan_id = _fingerprint(source.scan) if task.with_extras else ""
    if scan_id in task.done_scans:
        return {"scan_id": scan_id, "status": KEPT}
    with _inferring:
        result = segmenter.segment(source.scan)
    with _writing():
        parts = task.target.with_name(PARTS_FOLDER) if task.with_extras else None
        notices = write_result(source, result, segmenter.card, task.target, parts)
        if task.with_extras:
            frame = slice(result.findings.frame, result.findings.frame + 1)
            scan, labels = (s.with_voxels(s.voxels[frame]) for s in (source.scan, result.labels))
            meanings = [segment.label for segment in result.findings.segments]
            write_overview(
                scan, labels, meanings, modality == "CT", task.target.with_name(OVERVIEW_FILE)
            )
    report = result.findings.report()
    status = DOUBTFUL if report["warnings"] else DONE
    report["warnings"] += [*source.notices, *notices]
    return report | {"scan_id": scan_id, "status": status}


def attempt_case(task: Task) -> Record:
    """A failure becomes a record, unless it would befall every case."""
    try:
        return segment_case(task)
    except CannotWrite:
        raise
    except Exception as error:
        cause = explain(error)
        if cause is None:
            traceback.print_exc()
        return failure(cause or UNEXPECTED)


def failure(cause: str) -> Record:
    return {"status": FAILED, "warnings": [cause], "segments": [], "measurements": {}}


@functools.lru_cache(maxsize=1)
def _segmenter(engine: Engine) -> Segmenter:
    return Segmenter(find_model(engine.model), engine.device)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise CannotWrite from error
        raise


def _fingerprint(scan: Scan) -> str:
    grid = np.array([*scan.grid.origin, *scan.grid.axes.ravel()], np.float32)
    return f"{zlib.crc32(np.ascontiguousarray(scan.voxels).data, zlib.crc32(grid.data)):08x}"
