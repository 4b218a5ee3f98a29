"""The functions of `arrays`, for tensors. Importing this file registers them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike, DTypeLike
from torch import Tensor
from torch.nn import functional

from datsegment.imaging import arrays
from datsegment.imaging.arrays import Axes
from datsegment.imaging.scan import Array

Twin = TypeVar("Twin", bound=Callable[..., Any])
SHARE_BYTES, MOST_SHARES = 256 << 20, 256
ASSUMED_BYTES = 2 << 30  # Of a device that does not say what it has free.


def twin(function: Twin) -> Twin:
    getattr(arrays, function.__name__).register(Tensor, function)
    return function


def on_device(values: ArrayLike, device: torch.device) -> Tensor:
    values = np.asarray(values)
    return torch.tensor(np.require(values, values.dtype.newbyteorder("="), "C"), device=device)


def free_bytes(device: torch.device) -> int:
    if device.type != "cuda":
        return ASSUMED_BYTES
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return int(torch.cuda.mem_get_info(device)[0] + cached)


@twin
def on_host(array: Tensor) -> Array:
    return array.contiguous().cpu().numpy()


@twin
def beside(like: Tensor, values: ArrayLike) -> Tensor:
    return on_device(values, like.device)


@twin
def zeros(like: Tensor, shape: tuple[int, ...], dtype: DTypeLike) -> Tensor:
    return like.new_zeros(shape, dtype=getattr(torch, np.dtype(dtype).name))


@twin
def cast(array: Tensor, dtype: DTypeLike) -> Tensor:
    return array.to(dtype=getattr(torch, np.dtype(dtype).name), copy=True)


@twin
def joined(first: Tensor, *others: Tensor, axis: int = 0) -> Tensor:
    return torch.cat([first, *others], axis)


@twin
def flipped(array: Tensor, axes: Axes) -> Tensor:
    return array.flip(axes) if axes else array


@twin
def transposed(array: Tensor, axes: Axes) -> Tensor:
    return array.permute(axes)


@twin
def highest(array: Tensor, axis: int | Axes) -> Tensor:
    return array.amax(axis)


@twin
def larger(one: Tensor, other: Tensor) -> Tensor:
    return torch.maximum(one, other)


@twin
def fill(array: Tensor, value: int, where: Tensor) -> None:
    array.masked_fill_(where, value)


@twin
def true_places(mask: Tensor) -> Array:
    return on_host(mask.nonzero())


@twin
def counts(masks: Tensor, axes: int) -> Array:
    return on_host(masks.count_nonzero(tuple(range(-axes, 0))))


@twin
def totals(numbers: Tensor, weights: Tensor | None = None) -> Array:
    return on_host(numbers.bincount(None if weights is None else weights.double()))


@twin
def percentiles(rows: Tensor, percents: Sequence[float]) -> Array:
    """`quantile` refuses large tensors."""
    places = np.divide(percents, 100) * (rows.shape[1] - 1)
    ranks = np.array([np.floor(places), np.ceil(places)], int)
    below, above = on_host(rows.sort(dim=1).values.T[beside(rows, ranks)])
    return np.asarray(below + (above - below) * (places % 1)[:, None])


@twin
def pieces(masks: Tensor) -> Tensor:
    """Runs along x are joined, not voxels: there are far fewer."""
    padded = functional.pad(masks, (1,) * 6)
    inside = padded.flatten()
    starts = inside & ~inside.roll(1)
    runs = starts.cumsum(0) * inside
    firsts, lasts = starts.nonzero()[:, 0], (inside & ~inside.roll(-1)).nonzero()[:, 0]
    # Of two runs that touch, the later one's first voxel is beside the other, or just past it.
    slices, rows, columns = padded.shape[-3:]
    steps = itertools.product((-1, 0, 1), (-1, 0, 1), (-1, 0))
    offsets = beside(masks, [(z * rows + y) * columns + x for z, y, x in steps])
    roots = _roots(runs[firsts[:, None] + offsets])
    sizes = torch.zeros_like(roots).index_add_(0, roots[1:], lasts - firsts + 1)[1:]
    volumes = firsts // (slices * rows * columns)
    order = (volumes * len(inside) - sizes).argsort(stable=True)
    numbers, places = torch.zeros_like(roots), torch.arange(len(order), device=masks.device)
    numbers[order + 1] = places + 1 - torch.searchsorted(volumes, volumes)
    return numbers[roots][runs].reshape(padded.shape)[..., 1:-1, 1:-1, 1:-1]


def _roots(touched: Tensor) -> Tensor:
    """Each run's piece, named by its first run. Row n holds what run n + 1 touches, or 0."""
    roots = torch.arange(len(touched) + 1, device=touched.device)
    one, other = roots[1:, None], torch.where(touched > 0, touched, roots[1:, None])
    one, other = one.expand_as(other).flatten(), other.flatten()
    while len(apart := (one != other).nonzero()[:, 0]):
        one, other = one[apart], other[apart]
        roots.scatter_reduce_(0, one.maximum(other), one.minimum(other), "amin")
        for _ in range(len(roots).bit_length()):  # Each halves every chain.
            roots = roots[roots]
        one, other = roots[one], roots[other]
    return roots


@twin
def resized(planes: Tensor, shape: tuple[int, ...]) -> Tensor:
    images = planes.reshape(-1, 1, *planes.shape[-2:]).float()
    for size in ((planes.shape[-2], shape[1]), shape):  # Pillow rounds greys after each axis.
        images = functional.interpolate(images, size, mode="bilinear", antialias=True)
        images = images if planes.is_floating_point() else (images + 0.5).floor()
    return images.reshape(*planes.shape[:-2], *shape).to(planes.dtype)


@twin
def sampled(planes: Tensor, steps: Array, first: Array, shape: tuple[int, ...]) -> Tensor:
    # PyTorch's places run from -1 to 1, from edge to edge.
    matrix = np.column_stack([steps, first + 0.5]) * 2 / np.array(planes.shape[:-3:-1])[:, None]
    across, down, corner = beside(planes, (matrix - (0, 0, 1)).T.astype(np.float32))
    y, x = (torch.arange(side, device=planes.device) for side in shape)
    places = corner + y[:, None, None] * down + x[:, None] * across
    images = planes.reshape(-1, 1, *planes.shape[-2:]).float()
    grid = places.expand(len(images), *shape, 2)
    images = functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
    images *= (places.abs() <= 1).all(dim=2)
    if not planes.is_floating_point():
        images += 1e-3  # Greys round down, as Pillow's do, but not for an error of arithmetic.
    return images.reshape(*planes.shape[:-2], *shape).to(planes.dtype)


@twin
def appetite(like: Tensor) -> int:
    return max(1, min(MOST_SHARES, free_bytes(like.device) // SHARE_BYTES))


@twin
def worked_through(
    like: Tensor, work: Callable[[slice], Any], shares: list[slice]
) -> Iterator[Any]:
    return map(work, shares)
