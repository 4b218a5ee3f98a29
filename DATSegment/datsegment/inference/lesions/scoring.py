"""Runs the network over a study in overlapping windows."""

import itertools
import math
from collections.abc import Callable, Iterable

import numpy as np
from scipy import ndimage

from datsegment.imaging.masks import Box, bounding_box, whole
from datsegment.imaging.resampling import linear_weights
from datsegment.imaging.scan import Array
from datsegment.inference.card import LesionCard
from datsegment.inference.lesions.channels import channels
from datsegment.inference.lesions.study import Study
from datsegment.inference.runtime import Predict

OVERLAP = 0.2  # Of a window.
LEAST_BREAST_MM2 = 150  # In a window.
MIRRORS: tuple[tuple[int, ...], ...] = ((-1,), (-2,), (-1, -2))
WINDOWS_AT_ONCE = 48
NEIGHBOUR_MM = 1.4  # A lesion goes on in the next slice; a crossing vessel and noise do not.
Placed = tuple[int, int, int, tuple[int, ...]]  # Slab, top, left, and the axes to mirror.


class Scorer:
    """Scores are [slab, y, x], at the network's spacing; a slab is a few thin slices."""

    def __init__(self, study: Study, card: LesionCard, predict: Predict) -> None:
        self.study, self.settings, self.predict = study, card.input, predict
        self.merged = study.merged(card.input.thinnest_slice_mm)
        slices, rows, columns = study.stack.voxels.shape[1:]
        self.shape = (math.ceil(slices / self.merged), *study.shape_at(card.input.spacing_mm))
        # The scan's voxels in one of these, along each axis.
        self.steps = np.array([self.merged, rows / self.shape[1], columns / self.shape[2]])
        self.spacing_mm = self.steps * (study.stack.slice_mm, *study.stack.pixel_mm[::-1])
        self._sums, self._weights = np.zeros((2, *self.shape), np.float32)
        taper = np.minimum(np.arange(card.input.size) + 1, OVERLAP * card.input.size)
        taper = np.minimum(taper, taper[::-1]).astype(np.float32)
        self._taper = np.outer(taper, taper)

    def search(self, on_progress: Callable[[float], None]) -> None:
        """Every window that holds some breast."""
        windows: list[Placed] = []
        for slab in range(self.shape[0]):
            breast = self.mask(self.study.tissue.breast, slab)
            for top, left in self._corners(bounding_box(breast) or ()):
                inside = breast[self._overlap(top, left)[0]]
                if np.count_nonzero(inside) * self.settings.spacing_mm**2 >= LEAST_BREAST_MM2:
                    windows.append((slab, top, left, ()))
        self._score(windows, on_progress)

    def look(self, box: Box, mirrors: Iterable[tuple[int, ...]]) -> None:
        """Windows centred on a box, once for each way to mirror them."""
        ways = itertools.product(range(self.shape[0])[box[0]], self._corners(box[1:]), mirrors)
        self._score([(slab, *corner, mirror) for slab, corner, mirror in ways], lambda _: None)

    def scores(self, box: Box) -> Array:
        scores = self._sums[box] / self._weights[box].clip(min=1e-6)
        sigma = NEIGHBOUR_MM / self.spacing_mm[0]
        return np.asarray(ndimage.gaussian_filter1d(scores, sigma, 0, mode="nearest", truncate=2))

    def mask(self, coarse: Array, slab: int) -> Array:
        return self.study.mask_plane(coarse, self._slices(slab), self.settings.spacing_mm)

    def on_voxels(self, scores: Array, box: Box) -> tuple[Box, Array]:
        """Scores of a box, interpolated to the scan's voxels in it."""
        covered = []
        for axis, (side, step) in enumerate(zip(box, self.steps, strict=True)):
            limit = self.study.stack.voxels.shape[1 + axis]
            voxels = np.arange(round(side.start * step), min(limit, round(side.stop * step)))
            places = ((voxels + 0.5) / step - 0.5 - side.start).clip(0, scores.shape[axis] - 1)
            weights = linear_weights(places, scores.shape[axis])
            scores = np.moveaxis(np.tensordot(weights, scores, (1, axis)), 0, axis)
            covered.append(slice(round(side.start * step), round(side.start * step) + len(voxels)))
        return tuple(covered), scores

    def _slices(self, slab: int) -> slice:
        return slice(slab * self.merged, (slab + 1) * self.merged)

    def _corners(self, box: Box) -> list[tuple[int, int]]:
        size = self.settings.size

        def starts(side: slice) -> list[int]:
            spare = side.stop - side.start - size
            if spare <= 0:
                return [side.start + spare // 2]
            count = 1 + math.ceil(spare / (size * (1 - OVERLAP)))
            return [side.start + round(spare * n / (count - 1)) for n in range(count)]

        return list(itertools.product(starts(box[0]), starts(box[1]))) if box else []

    def _overlap(self, top: int, left: int) -> tuple[Box, Box]:
        """What a window and the plane share, as the plane's pixels and as the window's."""
        size, corner = self.settings.size, (top, left)
        shared = [
            slice(max(0, at), min(side, at + size))
            for at, side in zip(corner, self.shape[1:], strict=True)
        ]
        own = [slice(s.start - at, s.stop - at) for s, at in zip(shared, corner, strict=True)]
        return tuple(shared), tuple(own)

    def _planes(self, slab: int) -> Array:
        study, phases = self.study, self.study.phases
        post = study.plane(phases.early, self._slices(slab), self.settings.spacing_mm)
        if phases.pre is None:
            return np.stack(channels(post, post, False))
        pre = study.plane(phases.pre, self._slices(slab), self.settings.spacing_mm)
        return np.stack(channels(pre, post, True))

    def _score(self, windows: list[Placed], on_progress: Callable[[float], None]) -> None:
        for start in range(0, len(windows), WINDOWS_AT_ONCE):
            on_progress(start / len(windows))
            batch = windows[start : start + WINDOWS_AT_ONCE]
            planes = {slab: self._planes(slab) for slab in {window[0] for window in batch}}
            inputs = np.zeros((len(batch), 3, *self.settings.shape), np.float32)
            for window, (slab, top, left, mirror) in zip(inputs, batch, strict=True):
                shared, own = self._overlap(top, left)
                np.flip(window, mirror)[:, *own] = planes[slab][:, *shared]
            for scores, (slab, top, left, mirror) in zip(self.predict(inputs), batch, strict=True):
                shared, own = self._overlap(top, left)
                self._sums[slab][shared] += (np.flip(scores[1], mirror) * self._taper)[own]
                self._weights[slab][shared] += self._taper[own]


def slice_scores(study: Study, card: LesionCard, predict: Predict) -> Array:
    """Of a small study, everywhere, on its own voxels."""
    scorer = Scorer(study, card, predict)
    box = whole(scorer.shape)
    scorer.look(box, ((), *MIRRORS))
    return scorer.on_voxels(scorer.scores(box), box)[1]
