"""An even, square grid for slices that may be tilted, shifted or unevenly spaced."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image as Picture

from datsegment.errors import InputError
from datsegment.imaging.checks import check_size
from datsegment.imaging.dicom.images import Image
from datsegment.imaging.scan import Array, Grid

# How far a slice may lie from its place on the grid, as a share of a voxel.
DEPTH_TOLERANCE, SHIFT_TOLERANCE = 0.1, 0.25
MISSING_GAP_RATIO = 1.5


@dataclass(frozen=True)
class Layout:
    """`places` holds each image's first pixel in the grid's voxels: [slice, (x, y, z)]."""

    grid: Grid
    shape: tuple[int, ...]
    image_shape: tuple[int, int]
    places: Array
    notices: tuple[str, ...]  # One for each reason to resample.

    def to_grid(self, images: Array) -> Array:
        if not self.notices:
            return images
        voxels, blank = np.empty(self.shape, images.dtype), float(images.min())
        depths = np.interp(range(len(voxels)), self.places[:, 2], range(len(images)))
        for plane, depth in zip(voxels, depths, strict=True):
            shares = {math.floor(depth): 1 - depth % 1, math.floor(depth) + 1: depth % 1}
            blend = sum(
                share * _shifted(images[index], -self.places[index], plane.shape, blank)
                for index, share in shares.items()
                if share
            )
            plane[:] = np.rint(blend) if plane.dtype.kind == "i" else blend
        return voxels

    def to_images(self, labels: Array) -> Array:
        if not self.notices:
            return labels
        rows, columns = self.image_shape
        starts = np.rint(self.places).astype(int)
        return np.stack([labels[z, y : y + rows, x : x + columns] for x, y, z in starts])


def lay_out(slices: list[Image]) -> Layout:
    first, notices = slices[0], []
    offsets_mm = np.array([image.position - first.position for image in slices]) @ first.direction
    gaps, length_mm = np.diff(offsets_mm[:, 2]), offsets_mm[-1, 2]
    count = len(slices)
    drift_mm = np.abs(offsets_mm[:, 2] - np.linspace(0, length_mm, count)).max()
    if drift_mm > DEPTH_TOLERANCE * gaps.mean():
        _refuse_gaps(gaps)
        count = round(length_mm / np.percentile(gaps, 25)) + 1
        notices.append(
            f"The slices are {gaps.min():.3g} to {gaps.max():.3g} mm apart, so the result lies on "
            "an even grid; if slices are missing, export the series again."
        )
    spacing = (*first.pixel_mm, float(length_mm / (count - 1)))
    places = offsets_mm / spacing
    if np.abs(places[:, :2]).max() > SHIFT_TOLERANCE:
        notices.append("The slices are tilted or shifted, so the result lies on a square grid.")
    else:
        places[:, :2] = 0
    start = np.floor(places.min(axis=0) + 1e-6)
    columns, rows = np.ceil((places - start).max(axis=0)[:2] - 1e-6) + first.shape[::-1]
    shape = (count, int(rows), int(columns))
    check_size(shape[::-1])
    origin = first.position + first.direction @ (start * spacing)
    grid = Grid(spacing, tuple(origin.tolist()), tuple(first.direction.ravel().tolist()))
    return Layout(grid, shape, first.shape, places - start, tuple(notices))


def _refuse_gaps(gaps: Array) -> None:
    """A protocol changes its spacing for a run of slices; a lone wide gap is a missing one."""
    beside = np.pad(gaps, 1)
    usual = np.maximum(beside[:-2], beside[2:])
    if (lone := gaps > MISSING_GAP_RATIO * usual).any():
        place = int(lone.argmax())
        raise InputError(
            f"A slice is missing: slices {place + 1} and {place + 2} are {gaps[place]:.3g} mm "
            f"apart, and those beside them {usual[place]:.3g} mm; export the series again."
        )


def _shifted(pixels: Array, by: Array, shape: tuple[int, ...], blank: float) -> Array:
    shifted = Picture.fromarray(pixels.astype(np.float32)).transform(
        (shape[1], shape[0]),
        Picture.Transform.AFFINE,
        (1, 0, by[0], 0, 1, by[1]),
        Picture.Resampling.BILINEAR,
        fillcolor=blank,
    )
    return np.asarray(shifted)
