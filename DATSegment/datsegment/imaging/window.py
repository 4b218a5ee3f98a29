"""Square windows through a stack of slices: cutting them out, and pasting scores back."""

import math
from dataclasses import dataclass, replace

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.resampling import smoothed
from datsegment.imaging.scan import Array
from datsegment.imaging.stack import in_plane_rotation

Pair = tuple[float, float]


@dataclass(frozen=True)
class Window:
    """Millimetres count from the first pixel, as (column, row); `angle` turns the window's axes."""

    centre_mm: Pair
    angle: float
    spacing_mm: float
    size: int

    @property
    def width_mm(self) -> float:
        return self.size * self.spacing_mm

    @property
    def rotation(self) -> Array:
        return in_plane_rotation(self.angle)

    def to_mm(self, column_row: Array) -> Array:
        offset = (column_row - (self.size - 1) / 2) * self.spacing_mm
        return np.asarray(offset @ self.rotation.T + self.centre_mm)

    def box(self, shape: tuple[int, ...], pixel_mm: Pair, reach_mm: float) -> tuple[slice, slice]:
        """The rows and columns of a stack within `reach_mm` of the centre."""
        columns, rows = (
            slice(
                *np.clip([round((mid - reach_mm) / mm), round((mid + reach_mm) / mm) + 1], 0, count)
            )
            for mid, mm, count in zip(self.centre_mm, pixel_mm, shape[:-3:-1], strict=True)
        )
        return rows, columns

    @property
    def corner_mm(self) -> float:
        """How far the window reaches along the stack's axes."""
        return float(np.abs(self.rotation[0]).sum()) * self.width_mm / 2


@dataclass(frozen=True)
class Patch:
    """Part of a stack: `pixels` is [..., row, column], and starts at `origin_mm`."""

    pixels: Array
    pixel_mm: Pair
    origin_mm: Pair

    def smoothed_for(self, spacing_mm: float) -> "Patch":
        """Blur what sampling at a coarser spacing would alias."""
        if spacing_mm < 1.25 * min(self.pixel_mm):
            return self
        pixels = self.pixels
        for axis, mm in zip((-1, -2), self.pixel_mm, strict=True):
            pixels = smoothed(pixels, axis, _gaussian(max(0.0, (spacing_mm / mm) ** 2 - 1) / 6))
        return replace(self, pixels=pixels)

    def cut(self, window: Window) -> Array:
        """[..., size, size], zero outside the patch."""
        steps = window.rotation * window.spacing_mm / np.array(self.pixel_mm)[:, None]
        first = (window.to_mm(np.zeros(2)) - self.origin_mm) / self.pixel_mm
        return arrays.sampled(self.pixels, steps, first, (window.size, window.size))

    def coarsened(self, spacing_mm: float) -> "Patch":
        steps = np.divide(spacing_mm, self.pixel_mm)
        shape = tuple(np.ceil(self.pixels.shape[-2:] / steps[::-1] - 0.5).astype(int))
        pixels = arrays.sampled(self.pixels.astype(np.float32), np.diag(steps), np.zeros(2), shape)
        return Patch(pixels, (spacing_mm, spacing_mm), self.origin_mm)


def patch_around(slices: Array, pixel_mm: Pair, window: Window, reach_mm: float) -> Patch:
    rows, columns = window.box(slices.shape, pixel_mm, reach_mm)
    origin_mm = (columns.start * pixel_mm[0], rows.start * pixel_mm[1])
    return Patch(slices[..., rows, columns], pixel_mm, origin_mm)


def paste(scores: Array, window: Window, onto: Patch) -> Array:
    """Scores [..., size, size] to [..., row, column]; zero outside the window."""
    to_window = window.rotation.T / window.spacing_mm
    first = to_window @ (onto.origin_mm - window.to_mm(np.zeros(2)))
    return arrays.sampled(scores, to_window * onto.pixel_mm, first, onto.pixels.shape[-2:])


def _gaussian(variance: float) -> Array:
    """The discrete one, which has its variance even where that is under a pixel."""
    reach = math.ceil(3 * math.sqrt(variance))
    spectrum = np.exp(variance * (np.cos(np.linspace(0, np.pi, 2 * reach + 9)) - 1))
    return np.fft.irfft(spectrum)[np.arange(-reach, reach + 1)]
