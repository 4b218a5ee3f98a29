"""The pipeline for short-axis stacks: find the heart, look closely, and go back to the grid."""

import math

import numpy as np

from datsegment.imaging.masks import pieces
from datsegment.imaging.outline import outlines_in
from datsegment.imaging.scan import Array, Grid, Scan
from datsegment.imaging.stack import SliceStack, neighbour_slices, stack_by_content
from datsegment.imaging.window import Window
from datsegment.inference.card import CineCard
from datsegment.inference.cine import doubts
from datsegment.inference.cine.restore import (
    expected_dice,
    only_largest_components,
    restore_classes,
)
from datsegment.inference.doubt import doubted
from datsegment.inference.prepare import aimed_window, cut_window, whole_slice_window
from datsegment.inference.request import Request
from datsegment.inference.result import Findings, Result, Segment
from datsegment.inference.runtime import Predict
from datsegment.inference.score_map import ScoreMap, quantised
from datsegment.measurements.by_task import volumes_ml
from datsegment.measurements.cardiac import cardiac_measurements, end_diastole

SEARCHED_SLICES = 6
# The errors of aim that training prepares for, as a share of the window and in radians.
TOLERATED_SHIFT, TOLERATED_TURN = 0.08, math.radians(25)


def segment(scan: Scan, card: CineCard, predict: Predict, request: Request) -> Result:
    doubts.refuse_ct(scan)
    stack = stack_by_content(scan)
    doubts.refuse_other_anatomy(stack)
    passes = _Passes(stack, card, predict)
    classes = np.zeros(stack.voxels.shape, np.uint8)
    window, scores = passes.first_frame()
    confidence, kept, at_edge = [], [], False
    for frame in range(len(classes)):
        request.on_progress((frame + 0.5) / len(classes))
        if frame:
            scores = passes.close_look(frame, window)
        confidence.append(expected_dice(scores))
        if card.postprocessing.largest_component:
            scores = only_largest_components(scores)
        if request.keeps_scores:
            kept.append(quantised(scores[:, 1:].swapaxes(0, 1)))
        restore_classes(scores, window, stack.pixel_mm, into=classes[frame])
        at_edge |= doubts.touches_edge(scores[:, 0] < 0.5)
    values = np.array(card.class_values, np.uint8)[classes]
    labels = scan.with_voxels(stack.restore(values))
    volumes = volumes_ml([outlines_in(own, card.labels) for own in labels.voxels], scan.grid)
    sureness = dict(zip(card.labels, np.mean(confidence, axis=0)[1:].tolist(), strict=True))
    found = doubts.find_doubts(stack, values, sureness, at_edge, card)
    segments = tuple(
        doubted(Segment(label, float(by_frame[end_diastole(volumes)]), sureness[label]), found)
        for label, by_frame in volumes.items()
        if by_frame.any()
    )
    warnings = tuple(doubt.warning for doubt in found)
    findings = Findings(segments, warnings, cardiac_measurements(volumes), end_diastole(volumes))
    if not kept:
        return Result(labels, findings)
    grid = _grid_of(window, stack, scan)
    return Result(labels, findings, ScoreMap(np.array(kept), grid, tuple(card.class_values[1:])))


def _grid_of(window: Window, stack: SliceStack, scan: Scan) -> Grid:
    steps_mm = np.diag([0, 0, stack.slice_mm])
    steps_mm[:2, :2] = window.rotation * window.spacing_mm
    return stack.grid_at(scan.grid, np.append(window.to_mm(np.zeros(2)), 0), steps_mm)


class _Passes:
    def __init__(self, stack: SliceStack, card: CineCard, predict: Predict) -> None:
        self.stack, self.card, self.predict = stack, card, predict
        count = stack.voxels.shape[1]
        self.neighbours = neighbour_slices(count, stack.slice_mm, card.input.context_mm)

    def first_frame(self) -> tuple[Window, Array]:
        """The window that all frames share, and the first frame's scores in it."""
        whole = whole_slice_window(self.stack, self.card.input)
        if self.card.input.search is None:
            return whole, self.close_look(0, whole)
        # The middles of equal parts of the stack, since its very ends often miss the heart.
        parts = min(SEARCHED_SLICES, len(self.neighbours))
        searched = ((np.arange(parts) + 0.5) * len(self.neighbours) / parts).astype(int)
        coarse = self.predict(self._cut(0, whole)[self.neighbours[searched]])
        central = Window(whole.centre_mm, 0.0, self.card.input.spacing_mm, whole.size)
        window = self._aim(coarse, whole) or central
        scores = self.close_look(0, window)
        better = self._aim(scores, window)
        if better is None or _is_near(better, window):
            return window, scores
        return better, self.close_look(0, better)

    def close_look(self, frame: int, window: Window) -> Array:
        inputs = self._cut(frame, window)[self.neighbours]
        if not self.card.postprocessing.mirrored_pass:
            return self.predict(inputs)
        plain, mirrored = np.split(self.predict(np.concatenate([inputs, inputs[:, ::-1, ::-1]])), 2)
        return np.asarray((plain + mirrored[:, :, ::-1]) / 2)

    def _cut(self, frame: int, window: Window) -> Array:
        return cut_window(self.stack.voxels[frame], self.stack.pixel_mm, window, self.card.input)

    def _aim(self, scores: Array, window: Window) -> Window | None:
        classes = scores.argmax(axis=1)
        heart = pieces(classes > 0) == 1
        if not heart.any():
            return None
        return aimed_window(window.to_mm(np.argwhere(heart)[:, :0:-1]), classes[heart], self.card)


def _is_near(one: Window, other: Window) -> bool:
    shift = math.dist(one.centre_mm, other.centre_mm) / one.width_mm
    turn = abs(math.remainder(one.angle - other.angle, math.tau))
    return shift <= TOLERATED_SHIFT and turn <= TOLERATED_TURN
