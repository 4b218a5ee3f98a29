"""One case of a worklist in the scene, tied to its result file."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datsegment.batch.record import Record
from datsegment.batch.worklist import ENDING, Worklist, task_of
from datsegment.errors import InputError
from datsegment.exports.tables import write_measurements
from datsegment.imaging import tags
from DATSegmentLib.scene.inputs import Inputs
from DATSegmentLib.scene.review import Notes, Review, Snapshot, start_review
from DATSegmentLib.scene.segmentations import (
    SEGMENTATION,
    open_segmentation,
    save_segmentation,
    source_of,
)
from DATSegmentLib.scene.segments import segments_of, tags_of
from DATSegmentLib.scene.sequences import browser_of
from DATSegmentLib.scene.volumes import is_in_scene, nodes_of
from DATSegmentLib.steps import Steps, at_once


@dataclass
class OpenCase:
    worklist: Worklist
    record: Record
    review: Review
    saved: object  # What the segments held when they last matched the file.
    written: int  # The file's time then.

    @property
    def file(self) -> Path:
        return self.worklist.file_of(self.record)

    def approve(self) -> None:
        snapshot = at_once(self.review.snapshot())
        self.review.approve(snapshot)
        if not any(snapshot.rows):
            self.worklist.approval_of(self.record).parent.mkdir(exist_ok=True)
            self.worklist.approval_of(self.record).touch()

    def save(self) -> None:
        """Only what changed. A case whose segmentation was deleted keeps its file."""
        if not is_in_scene(self.review.segmentation):
            return
        snapshot = at_once(self.review.snapshot()) if self.review.is_alive else None
        if snapshot and _content(self.review, snapshot) == self.saved:
            return
        if self.file.exists() and self.file.stat().st_mtime_ns != self.written:
            raise InputError(
                "Someone else has changed this case's file since it was opened; export your "
                "segmentation under another name, then delete it from the scene to go on."
            )
        save_segmentation(self.review.frames, self.file)
        self.written = self.file.stat().st_mtime_ns
        if snapshot:
            self.saved = _content(self.review, snapshot)
            write_measurements(self.worklist.table_of(self.record), snapshot.findings)

    def save_or_rescue(self) -> Path | None:
        try:
            self.save()
        except (InputError, OSError):
            rescued = Path(tempfile.mkdtemp(prefix="DATSegment-edits-", dir=Path.home()))
            save_segmentation(self.review.frames, rescued / f"{self.record['case']}{ENDING}")
            return rescued
        return None

    def remove(self) -> None:
        """The scan stays while another segmentation was made of it."""
        segmentation, volume = self.review.segmentation, self.review.inputs.volume
        nodes = [segmentation, self.review.node]
        if is_in_scene(volume):
            browser, others = browser_of(volume), nodes_of(volume.GetScene(), SEGMENTATION)
            nodes[:0] = [browser.GetSequenceNode(segmentation)] if browser else []
            if not any(own is not segmentation and source_of(own) is volume for own in others):
                nodes = [browser, browser and browser.GetSequenceNode(volume), *nodes, volume]
        for node in filter(is_in_scene, nodes):
            node.GetScene().RemoveNode(node)


def open_case(
    worklist: Worklist, record: Record, volume: Any, body: tuple[float, float]
) -> Steps[OpenCase]:
    task, file = task_of(record), worklist.file_of(record)
    written = file.stat().st_mtime_ns
    node = yield from open_segmentation(volume, file, task == "cine")
    model = next((tags_of(s).get(tags.MODEL, "") for s in segments_of(node).values()), "")
    phases, frame = tuple(record.get("phases", ())), record.get("frame", 0)
    notes = Notes(task, model, tuple(record["warnings"]), phases, frame, body)
    review = start_review(node, Inputs(task, volume), notes)
    snapshot = at_once(review.snapshot())  # At once, so that no edit passes for the file's own.
    return OpenCase(worklist, record, review, _content(review, snapshot), written)


def _content(review: Review, snapshot: Snapshot) -> object:
    described = [(r.segment, r.outline.checksum()) for own in snapshot.rows for r in own]
    return described, review.notes.body
