"""Runs the network over a study in overlapping windows."""

import itertools
import math
from collections.abc import Callable, Iterable

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.masks import Box, bounding_box, whole
from datsegment.imaging.resampling import linear_weights, smoothed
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
        # The weighted scores, and their weights.
        self._sums = arrays.zeros(study.stack.voxels, (2, *self.shape), np.float32)
        taper = np.minimum(np.arange(card.input.size) + 1, OVERLAP * card.input.size)
        taper = np.minimum(taper, taper[::-1]).astype(np.float32)
        self._taper = arrays.beside(self._sums, np.outer(taper, taper))

    def search(self, on_progress: Callable[[float], None]) -> None:
        """Every window that holds some breast."""
        windows: list[Placed] = []
        for slab, breast in enumerate(self.masks(self.study.tissue.breast, slice(None))):
            for top, left in self._corners(bounding_box(breast) or ()):
                inside = breast[self._overlap(top, left)[0]]
                if np.count_nonzero(inside) * self.settings.spacing_mm**2 >= LEAST_BREAST_MM2:
                    windows.append((slab, top, left, ()))
        self._score(windows, on_progress)

    def look(self, boxes: Iterable[Box], mirrors: tuple[tuple[int, ...], ...]) -> None:
        """Windows centred on each box, once for each way to mirror them."""
        windows = [
            (slab, top, left, mirror)
            for box in boxes
            for slab in range(self.shape[0])[box[0]]
            for (top, left), mirror in itertools.product(self._corners(box[1:]), mirrors)
        ]
        self._score(windows, lambda _: None)

    def scores(self, box: Box) -> Array:
        sums, weights = self._sums[:, *box]
        sigma = NEIGHBOUR_MM / self.spacing_mm[0]
        slabs = np.arange(-round(2 * sigma), round(2 * sigma) + 1)
        return smoothed(sums / weights.clip(1e-6), 0, np.exp(-((slabs / sigma) ** 2) / 2))

    def masks(self, coarse: Array, slabs: slice) -> Array:
        starts = np.arange(self.shape[0])[slabs] * self.merged
        return self.study.masks(coarse, starts, self.settings.spacing_mm)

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

    def _planes(self, slabs: Array) -> Array:
        """[channel, slab, y, x]"""
        phases, how = (
            self.study.phases,
            (slabs * self.merged, self.merged, self.settings.spacing_mm),
        )
        post = self.study.planes(phases.early, *how)[None]
        pre = post if phases.pre is None else self.study.planes(phases.pre, *how)[None]
        return arrays.joined(*channels(pre, post, phases.pre is not None))

    def _score(self, windows: list[Placed], on_progress: Callable[[float], None]) -> None:
        for part in arrays.parts(self._sums, len(windows), WINDOWS_AT_ONCE):
            on_progress(part.start / len(windows))
            slabs, tops, lefts, mirrors = zip(*windows[part], strict=True)
            overlaps = list(map(self._overlap, tops, lefts))
            needed, places = np.unique(slabs, return_inverse=True)
            planes = self._planes(needed)
            inputs = arrays.zeros(planes, (len(slabs), 3, *self.settings.shape), np.float32)
            for n, (place, (shared, own)) in enumerate(zip(places.tolist(), overlaps, strict=True)):
                inputs[n][:, *own] = planes[:, place, *shared]
            scores = _mirrored(self.predict(_mirrored(inputs, mirrors)), mirrors)
            scores[:, 0], scores[:, 1] = scores[:, 1] * self._taper, self._taper
            for n, (slab, (shared, own)) in enumerate(zip(slabs, overlaps, strict=True)):
                sums = self._sums[:, slab, *shared]
                sums += scores[n, :2][:, *own]


def _mirrored(windows: Array, mirrors: tuple[tuple[int, ...], ...]) -> Array:
    """In place, each in its own way."""
    for mirror in set(mirrors) - {()}:
        chosen = np.flatnonzero([own == mirror for own in mirrors])
        windows[chosen] = arrays.flipped(windows[chosen], mirror)
    return windows


def slice_scores(study: Study, card: LesionCard, predict: Predict) -> Array:
    """Of a small study, everywhere, on its own voxels."""
    scorer = Scorer(study, card, predict)
    box = whole(scorer.shape)
    scorer.look([box], ((), *MIRRORS))
    return scorer.on_voxels(scorer.scores(box), box)[1]
