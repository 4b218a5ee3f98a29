"""A DCE study as the network sees it. Training and inference both come through here."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from PIL import Image

from datsegment.cores import usable_cores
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

    def plane(self, frame: int, slices: slice, pixel_mm: float) -> Array:
        """The mean of some slices, in tissue levels."""
        mean = self.stack.voxels[frame, slices].mean(axis=0, dtype=np.float32)
        return (resized(mean, self.shape_at(pixel_mm)) / self.phases.levels[frame]).clip(min=0)

    def mask_plane(self, mask: Array, slices: slice, pixel_mm: float) -> Array:
        """One of `tissue`'s masks, on the same pixels as `plane`."""
        index = slices.start * len(mask) // self.stack.voxels.shape[1]
        return resized(mask[index], self.shape_at(pixel_mm)) > 0.5


def study_of(scan: Scan) -> Study:
    stack = stack_as_acquired(scan)
    count, shape = stack.voxels.shape[1], _shape_at(stack, COARSE_MM)
    picked = np.linspace(0, count - 1, min(count, math.ceil(count * stack.slice_mm / COARSE_MM)))

    def shrunk(frame: int) -> Array:
        return np.array([resized(stack.voxels[frame, round(at)], shape) for at in picked])

    frames = true_frames(stack.voxels)
    with ThreadPoolExecutor(usable_cores()) as threads:
        coarse = dict(zip(frames, threads.map(shrunk, frames), strict=True))
    spacing_mm = np.array([count * stack.slice_mm / len(picked), COARSE_MM, COARSE_MM])
    by_header = (stack.axes.index(stack_by_orientation(scan).axes[2]) - 1, 1)
    evened = np.mean([frame / np.abs(frame).mean() for frame in coarse.values()], axis=0)
    tissue = find_tissue(evened, spacing_mm, by_header)
    if tissue.breast_height_mm is not None:  # A small view may hold little but noise.
        refuse_unlike_phases(coarse)
    return Study(stack, tissue, find_phases(coarse, tissue.breast), by_header)


def resized(plane: Array, shape: tuple[int, ...]) -> Array:
    picture = Image.fromarray(np.ascontiguousarray(plane, np.float32))
    return np.asarray(picture.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def _shape_at(stack: SliceStack, pixel_mm: float) -> tuple[int, int]:
    rows, columns = np.multiply(stack.voxels.shape[2:], stack.pixel_mm[::-1]) / pixel_mm
    return max(1, round(rows)), max(1, round(columns))
