"""The operations that differ between NumPy and a GPU, so that each pipeline is written once.

A pipeline's large arrays may be tensors; `tensors` registers a twin of each function for them.
Pipelines otherwise use only what both kinds share: arithmetic, indexing without negative steps,
`@`, `clip`, `reshape`, `swapaxes` and `sum`. The imaging libraries are imported late, since a GPU
needs none of them.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from datsegment.cores import usable_cores
from datsegment.imaging.scan import Array

Axes = tuple[int, ...]


@singledispatch
def on_host(array: Array) -> Array:
    return array


@singledispatch
def beside(like: Array, values: ArrayLike) -> Array:
    """The values, held where `like` is."""
    return np.asarray(values)


@singledispatch
def zeros(like: Array, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    return np.zeros(shape, dtype)


@singledispatch
def cast(array: Array, dtype: DTypeLike) -> Array:
    """Always a copy."""
    return array.astype(dtype, order="C")


@singledispatch
def joined(first: Array, *others: Array, axis: int = 0) -> Array:
    return np.concatenate([first, *others], axis)


@singledispatch
def flipped(array: Array, axes: Axes) -> Array:
    return np.flip(array, axes)


@singledispatch
def transposed(array: Array, axes: Axes) -> Array:
    return array.transpose(axes)


@singledispatch
def highest(array: Array, axis: int | Axes) -> Array:
    """Of masks, whether any is true."""
    return np.asarray(array.max(axis=axis))


@singledispatch
def larger(one: Array, other: Array) -> Array:
    return np.asarray(np.maximum(one, other))


@singledispatch
def fill(array: Array, value: int, where: Array) -> None:
    np.copyto(array, array.dtype.type(value), where=where)


@singledispatch
def true_places(mask: Array) -> Array:
    """[n, axis], on the host."""
    return np.transpose(np.unravel_index(np.flatnonzero(mask), mask.shape))


@singledispatch
def counts(masks: Array, axes: int) -> Array:
    """How much is true along the last `axes` axes, on the host."""
    leading = masks.shape[: masks.ndim - axes]
    return np.reshape([np.count_nonzero(masks[index]) for index in np.ndindex(leading)], leading)


@singledispatch
def totals(numbers: Array, weights: Array | None = None) -> Array:
    """As `bincount`, on the host."""
    return np.bincount(numbers, weights)


@singledispatch
def percentiles(rows: Array, percents: Sequence[float]) -> Array:
    """[percent, row], on the host."""
    return np.asarray(np.percentile(rows, percents, axis=1))


@singledispatch
def pieces(masks: Array) -> Array:
    """The pieces of each volume [..., z, y, x], numbered from 1, largest first. Corners connect."""
    import SimpleITK as sitk

    if masks.ndim > 3:
        return np.stack([pieces(mask) for mask in masks])
    finder = sitk.ConnectedComponentImageFilter()
    finder.SetFullyConnected(True)
    finder.SetNumberOfWorkUnits(1)  # Most masks are small, and the other cores are busy.
    numbers = finder.Execute(sitk.GetImageFromArray(masks.astype(np.uint8)))
    ranked = sitk.RelabelComponent(numbers) if finder.GetObjectCount() > 1 else numbers
    return np.asarray(sitk.GetArrayFromImage(ranked))


@singledispatch
def resized(planes: Array, shape: tuple[int, ...]) -> Array:
    """[..., y, x] of uint8 or float32, smoothed where it shrinks."""
    from PIL import Image

    return _each_plane(
        planes, shape, lambda own: own.resize(shape[::-1], Image.Resampling.BILINEAR)
    )


@singledispatch
def sampled(planes: Array, steps: Array, first: Array, shape: tuple[int, ...]) -> Array:
    """Pixel (x, y) comes from `first + steps @ (x, y)` of each plane, and is 0 outside it."""
    from PIL import Image

    # Pillow counts from the corner of the first pixel.
    matrix = np.column_stack([steps, first + 0.5 - steps.sum(axis=1) / 2]).ravel().tolist()
    how = (shape[::-1], Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return _each_plane(planes, shape, lambda own: own.transform(*how))


def _each_plane(planes: Array, shape: tuple[int, ...], change: Callable[[Any], Any]) -> Array:
    from PIL import Image

    changed = np.empty((*planes.shape[:-2], *shape), planes.dtype)
    for index in np.ndindex(planes.shape[:-2]):
        changed[index] = change(Image.fromarray(np.ascontiguousarray(planes[index])))
    return changed


@singledispatch
def appetite(like: Array) -> int:
    """How many times a core's share of work to take on at once."""
    return 1


def parts(like: Array, count: int, on_a_core: int = 1) -> list[slice]:
    size = on_a_core * appetite(like)
    return [slice(start, min(count, start + size)) for start in range(0, count, size)]


@singledispatch
def worked_through(like: Array, work: Callable[[slice], Any], shares: list[slice]) -> Iterator[Any]:
    with ThreadPoolExecutor(usable_cores()) as threads:
        yield from threads.map(work, shares)
