"""A CT as axial slices of 256 greys, and upright windows cut from them."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from PIL import Image

from datsegment.cores import usable_cores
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
        """Of one slice: from 0 to 1, and 0 outside the scan."""
        steps = np.divide(frame.spacing_mm, self.pixel_mm)
        x, y = (frame.corner_mm - self.origin_mm) / self.pixel_mm + (1 - steps) / 2
        window = Image.fromarray(pixels).transform(
            frame.shape[::-1],
            Image.Transform.AFFINE,
            (steps[0], 0, x, 0, steps[1], y),
            Image.Resampling.BILINEAR,
        )
        return np.asarray(window, np.float32) / np.float32(255)


def grey_stack(
    stack: SliceStack, value_range: Pair, pixel_mm: float, thinnest_slice_mm: float
) -> GreyStack:
    """One slice at a time, so that a long scan is never copied whole."""
    slices, (low, high) = stack.voxels[0], value_range
    merged = math.ceil(thinnest_slice_mm / stack.slice_mm - 1e-6)
    widths_mm = np.multiply(slices.shape[:0:-1], stack.pixel_mm)
    columns, rows = (max(1, round(mm / pixel_mm)) for mm in widths_mm)

    def shrunk(start: int) -> Array:
        values = slices[start : start + merged]
        grey = values.mean(axis=0, dtype=np.float32) if merged > 1 else values[0].astype(np.float32)
        grey *= 255 / (high - low)
        grey += 0.5 - low * 255 / (high - low)
        picture = Image.fromarray(grey.clip(0, 255, out=grey).astype(np.uint8, order="C"))
        return np.asarray(picture.resize((columns, rows), Image.Resampling.BILINEAR))

    with ThreadPoolExecutor(usable_cores()) as threads:
        pixels = np.stack(list(threads.map(shrunk, range(0, len(slices), merged))))
    width, height = widths_mm / (columns, rows)
    origin_mm = ((width - stack.pixel_mm[0]) / 2, (height - stack.pixel_mm[1]) / 2)
    return GreyStack(pixels, (width, height), origin_mm, merged * stack.slice_mm, merged)
