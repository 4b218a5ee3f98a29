"""A DCE study as the network sees it. Training and inference both come through here."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.resampling import slab_means
from datsegment.imaging.scan import Array, Scan
from datsegment.imaging.stack import SliceStack, stack_as_acquired, stack_by_orientation
from datsegment.inference.lesions.phases import (
    Phases,
    find_phases,
    refuse_unlike_phases,
    true_frames,
)
from datsegment.inference.lesions.tissue import Tissue, Way, find_tissue

COARSE_MM = 3.0


@dataclass(frozen=True)
class Study:
    stack: SliceStack
    tissue: Tissue
    phases: Phases
    backwards_by_header: Way

    def shape_at(self, pixel_mm: float) -> tuple[int, int]:
        return _shape_at(self.stack, pixel_mm)

    def merged(self, thinnest_slice_mm: float) -> int:
        return max(1, round(thinnest_slice_mm / self.stack.slice_mm))

    def planes(self, frame: int, starts: Array, merged: int, pixel_mm: float) -> Array:
        """The means of some slabs, in tissue levels."""
        means = slab_means(self.stack.voxels[frame], starts, merged)
        return (arrays.resized(means, self.shape_at(pixel_mm)) / self.phases.levels[frame]).clip(0)

    def masks(self, coarse: Array, starts: Array, pixel_mm: float) -> Array:
        """One of `tissue`'s masks, on the same pixels as `planes`, and on the host."""
        voxels = self.stack.voxels
        planes = arrays.beside(voxels, coarse[starts * len(coarse) // voxels.shape[1]])
        shares = arrays.resized(arrays.cast(planes, np.float32), self.shape_at(pixel_mm))
        return arrays.on_host(shares > 0.5)


def study_of(scan: Scan, hold: Callable[[Array], Array] = lambda voxels: voxels) -> Study:
    stack = stack_as_acquired(scan)
    frames, stack = true_frames(stack.voxels), stack.held(hold)
    count, shape = stack.voxels.shape[1], _shape_at(stack, COARSE_MM)
    picked = np.linspace(0, count - 1, min(count, math.ceil(count * stack.slice_mm / COARSE_MM)))

    def shrunk(part: slice) -> Array:
        slices = stack.voxels[np.array(frames)[:, None], picked[part].round().astype(int)]
        return arrays.on_host(arrays.resized(arrays.cast(slices, np.float32), shape))

    planes = arrays.worked_through(stack.voxels, shrunk, arrays.parts(stack.voxels, len(picked)))
    coarse = dict(zip(frames, np.concatenate(list(planes), axis=1), strict=True))
    spacing_mm = np.array([count * stack.slice_mm / len(picked), COARSE_MM, COARSE_MM])
    by_header = (stack.axes.index(stack_by_orientation(scan).axes[2]) - 1, 1)
    evened = np.mean([frame / np.abs(frame).mean() for frame in coarse.values()], axis=0)
    tissue = find_tissue(evened, spacing_mm, by_header)
    if tissue.breast_height_mm is not None:  # A small view may hold little but noise.
        refuse_unlike_phases(coarse)
    return Study(stack, tissue, find_phases(coarse, tissue.breast), by_header)


def _shape_at(stack: SliceStack, pixel_mm: float) -> tuple[int, int]:
    rows, columns = np.multiply(stack.voxels.shape[2:], stack.pixel_mm[::-1]) / pixel_mm
    return max(1, round(rows)), max(1, round(columns))
