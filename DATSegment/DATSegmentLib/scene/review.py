"""A segmentation under review: what is known of its making, and what it holds now."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import slicer

from datsegment.errors import InputError
from datsegment.imaging import tags
from datsegment.imaging.outline import Outline, flattened
from datsegment.imaging.scan import Scan
from datsegment.inference.result import Findings, Result, Segment
from datsegment.inference.score_map import ScoreMap, unpacked
from datsegment.measurements.by_task import measure, volumes_ml
from datsegment.measurements.cardiac import end_diastole, indexed_to_body
from datsegment.measurements.curves import curve_of
from datsegment.plots import Plot
from datsegment.settings import parse
from DATSegmentLib.scene.inputs import Inputs
from DATSegmentLib.scene.segmentations import MADE_BY, source_of
from DATSegmentLib.scene.segments import (
    labels_of,
    lies_on,
    outline_from,
    segments_of,
    set_tags,
    tags_of,
)
from DATSegmentLib.scene.sequences import frame_on_show, frames_of
from DATSegmentLib.scene.volumes import grid_of_volume, is_in_scene, nodes_of
from DATSegmentLib.steps import Steps, in_thread

NOTES = "vtkMRMLScriptedModuleNode"
MODULE, FORMAT = "DATSegmentReview", 1
ROLES = ("volume", "pre", "late")
SLICER_STATUS = {"automatic": 0, "edited": 1, "approved": 2}  # Its editor shows these as icons.


@dataclass(frozen=True)
class Notes:
    """What a scene stores beside the segments' own tags."""

    task: str
    model: str = ""
    warnings: tuple[str, ...] = ()
    phases: tuple[int, ...] = ()
    frame: int = 0
    body: tuple[float, float] = (0, 0)  # Metres and kilograms.
    format: int = FORMAT


@dataclass(frozen=True)
class Row:
    segment_id: str
    outline: Outline
    segment: Segment


@dataclass(frozen=True)
class Snapshot:
    scan: Scan
    rows: list[list[Row]]  # By frame.
    findings: Findings
    curve: Plot | None

    @property
    def outlines(self) -> list[list[Outline]]:
        return [[row.outline for row in own] for own in self.rows]

    def result(self) -> Result:
        shape = self.scan.voxels.shape[1:]
        volumes = np.stack([flattened(own, shape) for own in self.outlines])
        return Result(self.scan.with_voxels(volumes), self.findings)


class Review:
    def __init__(self, node: Any) -> None:
        self.node, self.segmentation = node, node.GetNodeReference("segmentation")
        self._scan: tuple[object, Scan] | None = None

    @property
    def notes(self) -> Notes:
        fields = json.loads(self.node.GetParameter("notes"))
        if fields["format"] > FORMAT:
            raise InputError("A later release made this scene; update DATSegment to review it.")
        return parse(Notes, fields, "the scene")

    @notes.setter
    def notes(self, notes: Notes) -> None:
        self.node.SetParameter("notes", json.dumps(asdict(notes)))

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.notes.task, *map(self.node.GetNodeReference, ROLES))

    @property
    def is_alive(self) -> bool:
        return all(map(is_in_scene, (self.node, self.segmentation, self.inputs.volume)))

    @cached_property
    def scores(self) -> ScoreMap | None:
        packed = self.node.GetParameter("scores")
        return unpacked(packed) if packed else None

    def keep_scores(self, packed: str) -> None:
        self.node.SetParameter("scores", packed)
        vars(self).pop("scores", None)

    @property
    def frame(self) -> int:
        return frame_on_show(self.segmentation)

    @property
    def frames(self) -> list[Any]:
        """The one on show is the node that is being edited."""
        frames = frames_of(self.segmentation)
        frames[self.frame] = self.segmentation
        return frames

    def snapshot(self) -> Steps[Snapshot]:
        """Also writes each segment's state to its tags."""
        scan, notes = (yield from self.current_scan()), self.notes
        frames = self.frames
        if notes.task == "cine" and len(frames) != len(scan.voxels):
            raise InputError(
                "The scan and its segments differ in their frames; segment it again, or open "
                "the result in the worklist."
            )
        # Taken now: the node on show holds another frame's segments once the cine plays on.
        segmentations, rows = [node.GetSegmentation() for node in frames], []
        for segmentation, labels in zip(segmentations, labels_of(frames), strict=True):
            own = []
            for segment_id, label in labels.items():
                if segment := segmentation.GetSegment(segment_id):  # It may go between two steps.
                    outline = outline_from(segment, label, scan.grid, scan.voxels.shape[1:])
                    own.append(Row(segment_id, outline, _described(segment, outline, scan)))
                yield
            rows.append(own)
        return (yield from in_thread(lambda: _measured(scan, rows, notes)))

    def approve(self, snapshot: Snapshot, segment_ids: set[str] | None = None) -> None:
        """In every frame, the outlines as the snapshot saw them."""
        for node, rows in zip(self.frames, snapshot.rows, strict=True):
            for row in rows:
                if segment_ids is None or row.segment_id in segment_ids:
                    segment = node.GetSegmentation().GetSegment(row.segment_id)
                    set_tags(segment, {tags.AS_APPROVED: row.outline.checksum()})

    def remember(self, scan: Scan) -> None:
        """The inputs' scan, where it is at hand: copying a DCE study again takes long."""
        self._scan = (self.inputs.stamp(), scan)

    def current_scan(self) -> Steps[Scan]:
        stamp = self.inputs.stamp()
        if self._scan is None or self._scan[0] != stamp:
            self._scan = (stamp, (yield from self.inputs.scan()))
        return self._scan[1]


def start_review(segmentation: Any, inputs: Inputs, notes: Notes, scores: str = "") -> Review:
    scene = segmentation.GetScene()
    for orphan in _notes_nodes(scene):
        if orphan.GetNodeReference("segmentation") is None:
            scene.RemoveNode(orphan)
    node = slicer.vtkMRMLScriptedModuleNode()
    node.SetModuleName(MODULE)
    node.SetHideFromEditors(True)
    scene.AddNode(node)
    for role, other in (("segmentation", segmentation), *((r, getattr(inputs, r)) for r in ROLES)):
        node.SetNodeReferenceID(role, other.GetID() if other else None)
    review = Review(node)
    review.notes = notes
    review.keep_scores(scores)
    return review


def notes_of(findings: Findings) -> Notes:
    return Notes(findings.task, findings.model, findings.warnings, findings.phases, findings.frame)


def review_of(segmentation: Any, volume: Any) -> Review | None:
    """The stored one; failing that, a new one for a result of the command or of release 0.2."""
    if not is_in_scene(segmentation):
        return None
    for node in _notes_nodes(segmentation.GetScene()):
        if node.GetNodeReference("segmentation") is segmentation:
            return Review(node)
    found = next((own for s in segments_of(segmentation).values() if (own := tags_of(s))), {})
    by_name = {"abdomen": "organs", "cardiac": "cine"}
    task = found.get(tags.TASK) or by_name.get(segmentation.GetAttribute(MADE_BY))
    volume = source_of(segmentation) or volume
    if not (task and volume):
        return None
    # The editor takes any volume on show, which may be another patient's.
    if not any(lies_on(s, grid_of_volume(volume)) for s in segments_of(segmentation).values()):
        return None
    return start_review(segmentation, Inputs(task, volume), Notes(task, found.get(tags.MODEL, "")))


def last_review(scene: Any) -> Review | None:
    reviews = (Review(node) for node in _notes_nodes(scene)[::-1])
    return next((review for review in reviews if review.is_alive), None)


def _notes_nodes(scene: Any) -> list[Any]:
    return [node for node in nodes_of(scene, NOTES) if node.GetModuleName() == MODULE]


def _described(segment: Any, outline: Outline, scan: Scan) -> Segment:
    own = tags_of(segment)
    state = tags.state_of(own, outline.checksum())
    if own.get(tags.STATE) != state:
        set_tags(segment, {tags.STATE: state})
        slicer.vtkSlicerSegmentationsModuleLogic.SetSegmentStatus(segment, SLICER_STATUS[state])
    return Segment(
        outline.label,
        outline.count * scan.grid.voxel_ml,
        float(own.get(tags.CONFIDENCE, 0)),
        tags.CUT in own,
        (own[tags.WARNINGS],) if tags.WARNINGS in own else (),
        state,
    )


def _measured(scan: Scan, rows: list[list[Row]], notes: Notes) -> Snapshot:
    outlines = [[row.outline for row in own] for own in rows]
    volumes = volumes_ml(outlines, scan.grid)
    phases = notes.phases if max(notes.phases, default=0) < len(scan.voxels) else ()
    measurements = measure(notes.task, scan, outlines, phases)
    measurements |= indexed_to_body(measurements, *notes.body)
    main = end_diastole(volumes) if len(rows) > 1 else 0
    # A cine's segment is approved, or automatic, only if it is so in every frame.
    states = {
        label: {r.segment.state for own in rows for r in own if r.outline.label == label}
        for label in volumes
    }
    segments = tuple(
        row.segment if len(states[row.outline.label]) == 1 else replace(row.segment, state="edited")
        for row in rows[main]
    )
    frame = main if len(rows) > 1 else min(notes.frame, len(scan.voxels) - 1)
    findings = Findings(
        segments, notes.warnings, measurements, frame, phases, notes.model, notes.task
    )
    return Snapshot(scan, rows, findings, curve_of(volumes, measurements))
