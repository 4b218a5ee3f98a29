"""What happens to one case, wherever it runs."""

import errno
import functools
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from datsegment.batch.record import DONE, DOUBTFUL, FAILED, KEPT, Record
from datsegment.errors import UNEXPECTED, CannotWrite, explain
from datsegment.exports.overview import overview_of
from datsegment.exports.result_file import check_suits, write_result
from datsegment.imaging.formats import output_ending
from datsegment.imaging.reading import read_study
from datsegment.imaging.region import Region
from datsegment.imaging.source import WANTED
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.measurements.cardiac import indexed_to_body

OVERVIEW_FILE, PARTS_FOLDER = "overview.png", "parts"
# One case at a time has the cores, while another reads or writes.
_inferring = threading.Lock()
_loading = threading.Lock()


@dataclass(frozen=True)
class Engine:
    model: str  # A bundled model's name, or an absolute path.
    device: str
    run: str  # Keeps a long-lived worker from serving a model that has since been replaced.
    region: Region | None = None

    def segmenter(self) -> Segmenter:
        with _loading:
            return _segmenter(self)


@dataclass(frozen=True)
class Task:
    engine: Engine
    sources: tuple[Path, ...]
    series: str | None
    target: Path
    with_extras: bool = False  # The overview and the parts, beside the target.
    done_scans: frozenset[str] = frozenset()


def segment_case(task: Task) -> Record:
    segmenter = task.engine.segmenter()
    segmenter.runtime.warm_up()
    source = read_study(task.sources, replace(WANTED[segmenter.card.task], series=task.series))
    check_suits(source, output_ending(task.target) or "")
    scan_id = source.scan.fingerprint() if task.with_extras else ""
    if scan_id in task.done_scans:
        return {"scan_id": scan_id, "status": KEPT}
    with _inferring:
        result = segmenter.segment(source.scan, region=task.engine.region)
    result.findings.measurements.update(indexed_to_body(result.findings.measurements, *source.body))
    with _writing():
        parts = task.target.with_name(PARTS_FOLDER) if task.with_extras else None
        notices = write_result(source, result, segmenter.card.labels, task.target, parts)
        if task.with_extras:
            overview = overview_of(source.scan, result)
            overview.save(task.target.with_name(OVERVIEW_FILE), "PNG", compress_level=1)
    report = result.findings.report()
    status = DOUBTFUL if report["warnings"] else DONE
    report["warnings"] += [*source.notices, *notices]
    findings = result.findings
    for_review = {"task": findings.task, "phases": findings.phases, "frame": findings.frame}
    return report | {"scan_id": scan_id, "status": status} | for_review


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
