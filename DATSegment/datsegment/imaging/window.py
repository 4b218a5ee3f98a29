"""Square windows through a stack of slices: cutting them out, and pasting scores back."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk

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
    """Part of a stack: `pixels` is [slice, row, column], and starts at `origin_mm`."""

    pixels: Array
    pixel_mm: Pair
    origin_mm: Pair

    def smoothed_for(self, spacing_mm: float) -> "Patch":
        """Blur what sampling at a coarser spacing would alias."""
        if spacing_mm < 1.25 * min(self.pixel_mm):
            return self
        variance = [max(0.0, spacing_mm**2 - mm**2) / 6 for mm in self.pixel_mm]
        blurred = sitk.DiscreteGaussian(self._image(), [*variance, 0.0])
        return Patch(sitk.GetArrayFromImage(blurred), self.pixel_mm, self.origin_mm)

    def cut(self, window: Window) -> Array:
        """[slice, size, size], zero outside the patch."""
        return _resample(self._image(), _window_grid(window, len(self.pixels)))

    def coarsened(self, spacing_mm: float) -> "Patch":
        shape = np.ceil(np.multiply(self.pixels.shape[1:], self.pixel_mm[::-1]) / spacing_mm - 0.5)
        blank = np.zeros((len(self.pixels), *shape.astype(int)), np.uint8)
        pixel_mm = (spacing_mm, spacing_mm)
        pixels = _resample(self._image(), Patch(blank, pixel_mm, self.origin_mm)._image())
        return Patch(pixels, pixel_mm, self.origin_mm)

    def _image(self) -> sitk.Image:
        image = sitk.GetImageFromArray(self.pixels)
        image.SetSpacing((*self.pixel_mm, 1.0))
        image.SetOrigin((*self.origin_mm, 0.0))
        return image


def patch_around(slices: Array, pixel_mm: Pair, window: Window, reach_mm: float) -> Patch:
    rows, columns = window.box(slices.shape, pixel_mm, reach_mm)
    origin_mm = (columns.start * pixel_mm[0], rows.start * pixel_mm[1])
    return Patch(slices[:, rows, columns], pixel_mm, origin_mm)


def paste(scores: Array, window: Window, onto: Patch) -> Array:
    """Scores [slice, class, size, size] to [slice, class, row, column]; zero outside the window."""
    slices, classes = scores.shape[:2]
    image = sitk.GetImageFromArray(scores.reshape(slices * classes, window.size, window.size))
    image.CopyInformation(_window_grid(window, slices * classes))
    blank = np.zeros((slices * classes, *onto.pixels.shape[1:]), np.uint8)
    pasted = _resample(image, Patch(blank, onto.pixel_mm, onto.origin_mm)._image())
    return pasted.reshape(slices, classes, *pasted.shape[1:])


def _window_grid(window: Window, slices: int) -> sitk.Image:
    grid = sitk.Image(window.size, window.size, slices, sitk.sitkUInt8)
    direction = np.eye(3)
    direction[:2, :2] = window.rotation
    grid.SetDirection(direction.ravel())
    grid.SetSpacing((window.spacing_mm, window.spacing_mm, 1.0))
    grid.SetOrigin((*window.to_mm(np.zeros(2)), 0.0))
    return grid


def _resample(image: sitk.Image, grid: sitk.Image) -> Array:
    resampled = sitk.Resample(image, grid, sitk.Transform(), sitk.sitkLinear, 0.0, sitk.sitkFloat32)
    return np.asarray(sitk.GetArrayFromImage(resampled))
