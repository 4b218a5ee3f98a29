"""From scores to separate lesions, ranked."""

import math
from dataclasses import dataclass

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.masks import Box, bounding_box, shifted, widened
from datsegment.imaging.scan import Array
from datsegment.inference.card import LesionPostprocessing

RIM = 2  # Pixels kept around a lesion, to interpolate its border from.
HALF_SURE_MM = 3.0  # Small things that enhance are mostly not tumours.
CORE_SHARE = 0.5


@dataclass(frozen=True)
class Candidate:
    box: Box
    mask: Array  # In the box.
    confidence: float

    @property
    def voxels(self) -> Array:
        """[n, (slab, y, x)]"""
        return np.asarray(np.argwhere(self.mask) + [side.start for side in self.box])


def find_candidates(
    scores: Array, spacing_mm: Array, settings: LesionPostprocessing, threshold: float
) -> list[Candidate]:
    """The most confident first."""
    box = bounding_box(scores > threshold, RIM)
    if box is None:
        return []
    above = scores[box] > threshold
    places, values = arrays.true_places(above), arrays.on_host(scores[box][above])
    numbers = arrays.on_host(arrays.pieces(above)[above])
    candidates = []
    for members in np.split(numbers.argsort(kind="stable"), np.bincount(numbers).cumsum()[1:-1]):
        voxels = places[members]
        across_mm = 2 * math.sqrt(np.bincount(voxels[:, 0]).max() * spacing_mm[1:].prod() / math.pi)
        if across_mm >= settings.smallest_mm:
            tight = tuple(map(slice, voxels.min(axis=0), voxels.max(axis=0) + 1))
            own = widened(tight, (1, RIM, RIM), above.shape)
            mask = np.zeros([side.stop - side.start for side in own], bool)
            mask[*(voxels - [side.start for side in own]).T] = True
            confidence = _confidence(values[members], across_mm, mask, spacing_mm[0])
            placed = shifted(own, [side.start for side in box])
            candidates.append(Candidate(placed, mask, confidence))
    return sorted(candidates, key=lambda candidate: -candidate.confidence)


def _confidence(scores: Array, across_mm: float, mask: Array, slice_mm: float) -> float:
    """The score of its surer half, less for a small lesion and for one that is in few slices."""
    core = float(scores[scores >= np.quantile(scores, 1 - CORE_SHARE)].mean())
    holds = mask.sum(axis=(1, 2)) > 0
    # What the slab's end cuts off may go on beyond it.
    deep_mm = math.inf if holds[0] and holds[-1] else holds.sum() * slice_mm
    size_mm = min(across_mm, 2 * deep_mm)
    return float(core * size_mm**2 / (size_mm**2 + HALF_SURE_MM**2))
