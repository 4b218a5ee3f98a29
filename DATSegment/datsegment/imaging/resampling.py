"""From one grid to another."""

import numpy as np

from datsegment.imaging import arrays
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
    import SimpleITK as sitk  # A GPU's pipelines need only the rest of this file.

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


def slab_means(slices: Array, starts: Array, merged: int) -> Array:
    """As float32, of `merged` slices from each of the rising starts, or of those that are left."""
    sums = arrays.cast(slices[starts], np.float32)
    for offset in range(1, merged):
        further = starts[starts + offset < len(slices)] + offset
        sums[: len(further)] += slices[further]
    if merged > 1:
        depths = np.minimum(merged, len(slices) - starts).astype(np.float32)
        sums /= arrays.beside(sums, depths[:, None, None])
    return sums


def smoothed(values: Array, axis: int, kernel: Array) -> Array:
    """The kernel is symmetric, and scaled to sum to 1 here. The ends repeat."""
    along, reach = values.swapaxes(axis, 0), len(kernel) // 2
    first, *weights = (kernel[reach:] / kernel.sum()).tolist()
    total: Array = along * first
    for step, weight in enumerate(weights, 1):
        share = along * weight
        total[step:] += share[:-step]
        total[:step] += share[0]
        total[:-step] += share[step:]
        total[-step:] += share[-1]
    return total.swapaxes(axis, 0)
