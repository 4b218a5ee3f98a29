"""Boxes and connected pieces of masks."""

from collections.abc import Iterable

import numpy as np
import SimpleITK as sitk

from datsegment.imaging.scan import Array

Box = tuple[slice, ...]


def bounding_box(mask: Array, margin: int = 0) -> Box | None:
    box: list[slice] = []
    for axis, length in enumerate(mask.shape):
        others = tuple(other for other in range(mask.ndim) if other != axis)
        filled = np.flatnonzero(mask[tuple(box)].any(axis=others))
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


def pieces(mask: Array) -> Array:
    """The connected pieces numbered from 1, largest first. Corners connect."""
    numbers = sitk.ConnectedComponent(sitk.GetImageFromArray(mask.astype(np.uint8)), True)
    return np.asarray(sitk.GetArrayFromImage(sitk.RelabelComponent(numbers)))


def grown(mask: Array, axes: tuple[int, ...]) -> Array:
    """One step further along each of the axes."""
    for axis in axes:
        along = np.moveaxis(mask, axis, 0)
        wider = along.copy(order="K")
        wider[1:] |= along[:-1]
        wider[:-1] |= along[1:]
        mask = np.moveaxis(wider, 0, axis)
    return mask


def best_classes(scores: Array) -> Array:
    """As `argmax` along the first axis, which is many times slower there."""
    best, classes = scores[0], np.zeros(scores.shape[1:], np.uint8)
    for index in range(1, len(scores)):
        classes[scores[index] > best] = index
        best = np.maximum(best, scores[index])
    return classes
