"""The pipeline for short-axis stacks: find the heart, look closely, and go back to the grid."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from datsegment.cores import usable_cores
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
FULLY_MIRRORED_FRAMES, MIRRORED_SHARE = 2, 0.2
# The errors of aim that training prepares for, as a share of the window and in radians.
TOLERATED_SHIFT, TOLERATED_TURN = 0.08, math.radians(25)


def segment(scan: Scan, card: CineCard, predict: Predict, request: Request) -> Result:
    doubts.refuse_ct(scan)
    stack = stack_by_content(scan)
    doubts.refuse_other_anatomy(stack)
    passes = _Passes(stack, card, predict)
    classes = np.zeros(stack.voxels.shape, np.uint8)
    window, first_scores = passes.first_frame()

    def one_frame(frame: int) -> tuple[Array, bool, Array | None]:
        scores = passes.close_look(frame, window) if frame else first_scores
        confidence = expected_dice(scores)
        if card.postprocessing.largest_component:
            scores = only_largest_components(scores)
        restore_classes(scores, window, stack.pixel_mm, into=classes[frame])
        kept = quantised(scores[:, 1:].swapaxes(0, 1)) if request.keeps_scores else None
        return confidence, doubts.touches_edge(scores[:, 0] < 0.5), kept

    frames: list[tuple[Array, bool, Array | None]] = []
    with ThreadPoolExecutor(usable_cores()) as threads:
        for outcome in threads.map(one_frame, range(len(classes))):
            request.on_progress((len(frames) + 0.5) / len(classes))
            frames.append(outcome)
    confidence, at_edge, kept = zip(*frames, strict=True)
    values = np.array(card.class_values, np.uint8)[classes]
    labels = scan.with_voxels(stack.restore(values))
    volumes = volumes_ml([outlines_in(own, card.labels) for own in labels.voxels], scan.grid)
    sureness = dict(zip(card.labels, np.mean(confidence, axis=0)[1:].tolist(), strict=True))
    found = doubts.find_doubts(stack, values, sureness, any(at_edge), card)
    segments = tuple(
        doubted(Segment(label, float(by_frame[end_diastole(volumes)]), sureness[label]), found)
        for label, by_frame in volumes.items()
        if by_frame.any()
    )
    warnings = tuple(doubt.warning for doubt in found)
    findings = Findings(segments, warnings, cardiac_measurements(volumes), end_diastole(volumes))
    if not request.keeps_scores:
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
        scores = self.predict(inputs)
        if self.card.postprocessing.mirrored_pass:
            again = self._least_sure(scores)
            mirrored = self.predict(inputs[again][:, ::-1, ::-1])[:, :, ::-1]
            scores[again] = (scores[again] + mirrored) / 2
        return scores

    def _least_sure(self, scores: Array) -> Array:
        """The slices for a second look. In a long cine, a few give most of its gain."""
        share = MIRRORED_SHARE if len(self.stack.voxels) > FULLY_MIRRORED_FRAMES else 1
        border = np.sqrt(1 + np.count_nonzero(scores[:, 0] < 0.9, axis=(1, 2)))
        doubt = (1 - scores.max(axis=1)).sum(axis=(1, 2)) / border
        return np.argsort(-doubt)[: max(1, round(share * len(scores)))]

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
