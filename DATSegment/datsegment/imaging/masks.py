"""Boxes and masks."""

from collections.abc import Iterable, Sequence

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.scan import Array

Box = tuple[slice, ...]


def bounding_box(mask: Array, margin: int = 0) -> Box | None:
    if not all(mask.shape):
        return None
    box: list[slice] = []
    for axis, length in enumerate(mask.shape):
        others = tuple(other for other in range(mask.ndim) if other != axis)
        filled = np.flatnonzero(arrays.on_host(arrays.highest(mask[tuple(box)], others)))
        if not len(filled):
            return None
        box.append(slice(max(0, filled[0] - margin), min(length, filled[-1] + 1 + margin)))
    return tuple(box)


def whole(shape: tuple[int, ...]) -> Box:
    return tuple(slice(0, side) for side in shape)


def widened(box: Box, margins: Iterable[int], shape: tuple[int, ...]) -> Box:
    return tuple(
        slice(int(max(0, side.start - margin)), int(min(length, side.stop + margin)))
        for side, margin, length in zip(box, margins, shape, strict=True)
    )


def shifted(box: Box, by: Iterable[int]) -> Box:
    return tuple(slice(int(s.start + n), int(s.stop + n)) for s, n in zip(box, by, strict=True))


def grown(mask: Array, axes: tuple[int, ...]) -> Array:
    """One step further along each of the axes."""
    for axis in axes:
        wider = arrays.cast(mask, bool)
        along, source = wider.swapaxes(axis, 0), mask.swapaxes(axis, 0)
        along[1:] |= source[:-1]
        along[:-1] |= source[1:]
        mask = wider
    return mask


def best_classes(scores: Array, values: Sequence[int] = range(256)) -> Array:
    """As `argmax` along the first axis, which is many times slower there."""
    best, classes = scores[0], arrays.zeros(scores, scores.shape[1:], np.uint8)
    for index in range(1, len(scores)):
        arrays.fill(classes, values[index], scores[index] > best)
        best = arrays.larger(best, scores[index])
    return classes
