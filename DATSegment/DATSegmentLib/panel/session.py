"""The segmentation in the editor, measured anew after each edit, for the panes to show."""

from collections.abc import Callable
from typing import Any

import numpy as np
import slicer

from datsegment.imaging.source import DicomOrigin, Source
from DATSegmentLib.panel import views
from DATSegmentLib.panel.editor import EmbeddedEditor
from DATSegmentLib.panel.runner import Runner
from DATSegmentLib.scene.review import Review, Snapshot, last_review, review_of
from DATSegmentLib.scene.sequences import add_scan, show_frame
from DATSegmentLib.scene.volumes import is_in_scene, to_world
from DATSegmentLib.steps import Steps, at_once

QUIET_MS = 150  # After an edit, before measuring.
EDITS = ("SourceRepresentationModified", "SegmentAdded", "SegmentRemoved", "SegmentModified")


class Session:
    def __init__(self, editor: EmbeddedEditor) -> None:
        self.editor, self.runner = editor, Runner(self._on_error)
        self.review: Review | None = None
        self.snapshot: Snapshot | None = None
        self.error = ""
        self.listeners: list[Callable[[], None]] = []
        self._origins: dict[Any, DicomOrigin | None] = {}  # Never saved: paths name patients.
        self._observers: list[tuple[Any, int]] = []
        self._frame = 0
        for signal in (
            "segmentationNodeChanged(vtkMRMLSegmentationNode*)",
            "sourceVolumeNodeChanged(vtkMRMLVolumeNode*)",
        ):
            editor.widget.connect(signal, lambda _node: self.follow_editor())

    def add_source(self, source: Source, name: str) -> Steps[Any]:
        volume = yield from add_scan(slicer.mrmlScene, source.scan, name)
        self._origins = {node: own for node, own in self._origins.items() if is_in_scene(node)}
        self._origins[volume] = source.dicom
        views.show_volume(volume)
        return volume

    def origin_of(self, volume: Any) -> DicomOrigin | None:
        return self._origins.get(volume)

    def body_of(self, volume: Any) -> tuple[float, float]:
        origin = self.origin_of(volume)
        return origin.body if origin else (0, 0)

    def show(self, review: Review) -> Steps[None]:
        """With the views on its segments; of lesions, on the first."""
        volume = review.inputs.volume
        yield
        self._watch(review)
        self.editor.edit(review.segmentation, volume)
        yield
        snapshot = yield from review.snapshot()
        frame = snapshot.findings.frame
        show_frame(volume, frame)
        rows = snapshot.rows[frame if len(snapshot.rows) > 1 else 0]
        if review.notes.task == "lesions":
            rows = rows[:1]
        views.show_volume(volume)
        if outlines := [row.outline for row in rows if row.outline.mask.size]:
            middle = sum(outline.middle() for outline in outlines) / len(outlines)
            yield
            views.centre_on(to_world(volume, snapshot.scan.grid.to_mm(np.asarray(middle))))
        yield
        self.runner.stop()
        self._publish(snapshot)

    def follow_editor(self) -> None:
        node, volume = self.editor.widget.segmentationNode(), self.editor.widget.sourceVolumeNode()
        if self.review and self.review.segmentation is node:
            return
        if not slicer.mrmlScene.IsImporting():  # Its stored review may not be there yet.
            self._watch(review_of(node, volume))

    def resume(self) -> None:
        """In a scene that was opened, once the editor's lists have caught up with it."""
        self.editor.attach()
        self.runner.start(self._resuming())

    def _resuming(self) -> Steps[None]:
        yield
        if self.editor.widget.segmentationNode() is None and (
            last := last_review(slicer.mrmlScene)
        ):
            self.editor.edit(last.segmentation, last.inputs.volume)
        self.follow_editor()
        self.refresh()

    def _watch(self, review: Review | None) -> None:
        self.stop()
        self.review = review
        self._publish(None)
        if review:
            node = review.segmentation
            # The node passes them on, whichever frame's segments it holds.
            edits = (getattr(slicer.vtkSegmentation, name) for name in EDITS)
            self._observers = [
                (node, node.AddObserver(e, lambda *_: self.refresh())) for e in edits
            ]
            changed = node.AddObserver(node.SegmentationChangedEvent, lambda *_: self._on_frame())
            self._observers.append((node, changed))
            self._frame = review.frame
            self.refresh()

    def refresh(self) -> None:
        self.runner.start(self._measuring(), QUIET_MS)

    def settle(self) -> None:
        """So that what is saved holds each segment's present state."""
        if self.runner.is_busy and self.review and self.review.is_alive:
            at_once(self.review.snapshot())

    def stop(self) -> None:
        self.runner.stop()
        for source, tag in self._observers:
            source.RemoveObserver(tag)
        self._observers = []

    def _measuring(self) -> Steps[None]:
        review = self.review
        self._publish((yield from review.snapshot()) if review and review.is_alive else None)

    def _on_frame(self) -> None:
        if self.review and self.review.is_alive and self.review.frame != self._frame:
            self._frame = self.review.frame
            self.editor.forget_undo()  # It would restore another frame's outlines.
            self._publish(self.snapshot)

    def _on_error(self, sentence: str) -> None:
        self._publish(None, sentence)

    def _publish(self, snapshot: Snapshot | None, error: str = "") -> None:
        self.snapshot, self.error = snapshot, error
        for listener in self.listeners:
            listener()
