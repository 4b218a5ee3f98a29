"""The pipeline for short-axis stacks: find the heart, look closely, and go back to the grid."""

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.scan import Array, Grid, Scan
from datsegment.imaging.stack import SliceStack, stack_by_content
from datsegment.imaging.window import Window
from datsegment.inference.card import CineCard
from datsegment.inference.cine import doubts
from datsegment.inference.cine.passes import FIRST, Passes
from datsegment.inference.cine.restore import (
    expected_dice,
    only_largest_components,
    restore_labels,
)
from datsegment.inference.doubt import doubted
from datsegment.inference.request import Request
from datsegment.inference.result import Findings, Result, Segment
from datsegment.inference.runtime import Predict
from datsegment.inference.score_map import ScoreMap, quantised
from datsegment.measurements.cardiac import end_diastole


def segment(scan: Scan, card: CineCard, predict: Predict, request: Request) -> Result:
    doubts.refuse_ct(scan)
    stack = stack_by_content(scan)
    doubts.refuse_other_anatomy(stack)
    stack = stack.held(request.hold)
    passes = Passes(stack, card, predict)
    values = arrays.zeros(stack.voxels, stack.voxels.shape, np.uint8)
    window, first_scores = passes.first_frame()

    def finish(frames: slice) -> tuple[Array, bool, Array | None]:
        scores = passes.close_look(frames, window) if frames.start else first_scores
        confidence = expected_dice(scores)
        if card.postprocessing.largest_component:
            scores = only_largest_components(scores)
        restore_labels(scores, window, stack.pixel_mm, card.class_values, into=values[frames])
        kept = quantised(scores[1:].swapaxes(0, 1)) if request.keeps_scores else None
        return confidence, doubts.touches_edge(scores[0] < 0.5), kept

    later = arrays.parts(values, len(values) - 1)
    parts = [FIRST, *(slice(part.start + 1, part.stop + 1) for part in later)]
    outcomes = []
    for part, outcome in zip(parts, arrays.worked_through(values, finish, parts), strict=True):
        request.on_progress((part.stop - 0.5) / len(values))
        outcomes.append(outcome)
    confidence, at_edge, kept = zip(*outcomes, strict=True)
    sureness = dict(zip(card.labels, np.hstack(confidence).mean(axis=1)[1:].tolist(), strict=True))
    areas = {label: arrays.counts(values == label.value, 2) for label in card.labels}
    volumes = {label: own.sum(axis=1) * scan.grid.voxel_ml for label, own in areas.items()}
    found = doubts.find_doubts(stack, values, areas, sureness, any(at_edge), card)
    frame = end_diastole(volumes)
    segments = tuple(
        doubted(Segment(label, float(by_frame[frame]), sureness[label]), found)
        for label, by_frame in volumes.items()
        if by_frame.any()
    )
    labels = scan.with_voxels(stack.restore(values))
    findings = Findings(segments, tuple(doubt.warning for doubt in found), {}, frame)
    if not request.keeps_scores:
        return Result(labels, findings)
    grid, structures = _grid_of(window, stack, scan), tuple(card.class_values[1:])
    return Result(labels, findings, ScoreMap(np.concatenate(kept), grid, structures))


def _grid_of(window: Window, stack: SliceStack, scan: Scan) -> Grid:
    steps_mm = np.diag([0, 0, stack.slice_mm])
    steps_mm[:2, :2] = window.rotation * window.spacing_mm
    return stack.grid_at(scan.grid, np.append(window.to_mm(np.zeros(2)), 0), steps_mm)
