"""Runs the network over a stack: coarsely to find the heart, then closely around it."""

import math

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.masks import best_classes
from datsegment.imaging.scan import Array
from datsegment.imaging.stack import SliceStack, neighbour_slices
from datsegment.imaging.window import Window
from datsegment.inference.card import CineCard
from datsegment.inference.prepare import aimed_window, cut_window, whole_slice_window
from datsegment.inference.runtime import Predict

FIRST = slice(0, 1)
SEARCHED_SLICES = 6
FULLY_MIRRORED_FRAMES, MIRRORED_SHARE = 2, 0.2
# The errors of aim that training prepares for, as a share of the window and in radians.
TOLERATED_SHIFT, TOLERATED_TURN = 0.08, math.radians(25)


class Passes:
    """Scores are [class, frame, slice, y, x]."""

    def __init__(self, stack: SliceStack, card: CineCard, predict: Predict) -> None:
        self.stack, self.card, self.predict = stack, card, predict
        self.count = stack.voxels.shape[1]
        self.neighbours = neighbour_slices(self.count, stack.slice_mm, card.input.context_mm)

    def first_frame(self) -> tuple[Window, Array]:
        """The window that all frames share, and the first frame's scores in it."""
        whole = whole_slice_window(self.stack, self.card.input)
        if self.card.input.search is None:
            return whole, self.close_look(FIRST, whole)
        # The middles of equal parts of the stack, since its very ends often miss the heart.
        parts = min(SEARCHED_SLICES, self.count)
        searched = ((np.arange(parts) + 0.5) * self.count / parts).astype(int)
        coarse = self.predict(self._inputs(FIRST, whole)[searched])
        central = Window(whole.centre_mm, 0.0, self.card.input.spacing_mm, whole.size)
        window = self._aim(coarse.swapaxes(0, 1), whole) or central
        scores = self.close_look(FIRST, window)
        better = self._aim(scores[:, 0], window)
        if better is None or _is_near(better, window):
            return window, scores
        return better, self.close_look(FIRST, better)

    def close_look(self, frames: slice, window: Window) -> Array:
        inputs = self._inputs(frames, window)
        scores = self.predict(inputs)
        if self.card.postprocessing.mirrored_pass:
            again = self._least_sure(scores)
            mirrored = arrays.flipped(self.predict(arrays.flipped(inputs[again], (1, 2))), (2,))
            scores[again] = (scores[again] + mirrored) / 2
        return arrays.transposed(scores.reshape(-1, self.count, *scores.shape[1:]), (2, 0, 1, 3, 4))

    def _least_sure(self, scores: Array) -> Array:
        """Each frame's slices for a second look. In a long cine, a few give most of its gain."""
        share = MIRRORED_SHARE if len(self.stack.voxels) > FULLY_MIRRORED_FRAMES else 1
        border = np.sqrt(1 + arrays.counts(scores[:, 0] < 0.9, 2))
        doubt = arrays.on_host((1 - arrays.highest(scores, 1)).sum(axis=(1, 2))) / border
        order = np.argsort(-doubt.reshape(-1, self.count))[:, : max(1, round(share * self.count))]
        return np.ravel(order + self.count * np.arange(len(order))[:, None])

    def _inputs(self, frames: slice, window: Window) -> Array:
        cut = cut_window(self.stack.voxels[frames], self.stack.pixel_mm, window, self.card.input)
        return cut[:, self.neighbours].reshape(-1, self.card.input.channels, *cut.shape[2:])

    def _aim(self, scores: Array, window: Window) -> Window | None:
        classes = best_classes(scores)
        heart = arrays.pieces(classes > 0) == 1
        if not heart.any():
            return None
        points_mm = window.to_mm(arrays.true_places(heart)[:, :0:-1])
        return aimed_window(points_mm, arrays.on_host(classes[heart]), self.card)


def _is_near(one: Window, other: Window) -> bool:
    shift = math.dist(one.centre_mm, other.centre_mm) / one.width_mm
    turn = abs(math.remainder(one.angle - other.angle, math.tau))
    return shift <= TOLERATED_SHIFT and turn <= TOLERATED_TURN
