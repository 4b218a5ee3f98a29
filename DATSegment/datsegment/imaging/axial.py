"""A CT as axial slices of 256 greys, and upright windows cut from them."""

import math
from dataclasses import dataclass

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.resampling import slab_means
from datsegment.imaging.scan import Array
from datsegment.imaging.stack import SliceStack
from datsegment.imaging.window import Pair


@dataclass(frozen=True)
class Frame:
    """A window along the stack's axes. Millimetres count from the first pixel, as (x, y)."""

    centre_mm: Pair
    spacing_mm: float
    shape: tuple[int, int]

    @property
    def corner_mm(self) -> Array:
        """The middle of the first pixel."""
        return np.asarray(self.centre_mm - np.subtract(self.shape[::-1], 1) / 2 * self.spacing_mm)


@dataclass(frozen=True)
class GreyStack:
    """`pixels` is [slice, row, column]; each slice is the mean of `merged` of the scan's."""

    pixels: Array
    pixel_mm: Pair
    origin_mm: Pair
    slice_mm: float
    merged: int

    def cut(self, pixels: Array, frame: Frame) -> Array:
        """Of some slices: from 0 to 1, and 0 outside the scan."""
        steps = np.diag(np.divide(frame.spacing_mm, self.pixel_mm))
        first = (frame.corner_mm - self.origin_mm) / self.pixel_mm
        return arrays.cast(arrays.sampled(pixels, steps, first, frame.shape), np.float32) / 255


def grey_stack(
    stack: SliceStack, value_range: Pair, pixel_mm: float, thinnest_slice_mm: float
) -> GreyStack:
    """A few slices at a time, so that a long scan is never copied whole."""
    slices, (low, high) = stack.voxels[0], value_range
    merged = math.ceil(thinnest_slice_mm / stack.slice_mm - 1e-6)
    widths_mm = np.multiply(slices.shape[:0:-1], stack.pixel_mm)
    columns, rows = (max(1, round(mm / pixel_mm)) for mm in widths_mm)

    starts = np.arange(0, len(slices), merged)

    def shrunk(part: slice) -> Array:
        grey = slab_means(slices, starts[part], merged)
        grey *= 255 / (high - low)
        grey += 0.5 - low * 255 / (high - low)
        return arrays.resized(arrays.cast(grey.clip(0, 255), np.uint8), (rows, columns))

    pixels = arrays.joined(
        *arrays.worked_through(slices, shrunk, arrays.parts(slices, len(starts)))
    )
    width, height = widths_mm / (columns, rows)
    origin_mm = ((width - stack.pixel_mm[0]) / 2, (height - stack.pixel_mm[1]) / 2)
    return GreyStack(pixels, (width, height), origin_mm, merged * stack.slice_mm, merged)
