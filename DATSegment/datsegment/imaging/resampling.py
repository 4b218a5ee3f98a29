"""From one grid to another."""

import numpy as np
import SimpleITK as sitk

from datsegment.imaging.scan import Array, Grid


def resampled(
    volume: Array,
    grid: Grid,
    onto: Grid,
    shape: tuple[int, ...],
    beyond: float,
    nearest: bool = False,
) -> Array:
    """As float32."""
    image = sitk.GetImageFromArray(volume)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.origin)
    image.SetDirection(grid.direction)
    size = [int(side) for side in shape[::-1]]
    kind = sitk.sitkNearestNeighbor if nearest else sitk.sitkLinear
    place = (onto.origin, onto.spacing, onto.direction)
    image = sitk.Resample(image, size, sitk.Transform(), kind, *place, beyond, sitk.sitkFloat32)
    return np.asarray(sitk.GetArrayFromImage(image))


def linear_weights(places: Array, size: int) -> Array:
    """[place, pixel]"""
    weights = 1 - np.abs(np.subtract.outer(places, np.arange(size)))
    return np.asarray(weights.clip(min=0), np.float32)
