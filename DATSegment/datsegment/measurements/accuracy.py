"""How well a mask matches the true one, in 3D."""

import numpy as np
import SimpleITK as sitk

from datsegment.imaging.scan import Array

METRICS = ("dice_percent", "hd95_mm", "precision_percent", "recall_percent", "iou_percent")


def compare_masks(found: Array, true: Array, spacing: tuple[float, ...]) -> dict[str, float | None]:
    """None where a metric is undefined, such as the distance to an empty mask."""
    both, in_found, in_true = (int(mask.sum()) for mask in (found & true, found, true))
    values = (
        _percent(2 * both, in_found + in_true),
        hd95_mm(found, true, spacing) if in_found and in_true else None,
        _percent(both, in_found),
        _percent(both, in_true),
        _percent(both, in_found + in_true - both),
    )
    return dict(zip(METRICS, values, strict=True))


def hd95_mm(found: Array, true: Array, spacing: tuple[float, ...]) -> float:
    """The 95th percentile of the distances from each surface to the other, pooled."""
    box = tuple(slice(along.min(), along.max() + 1) for along in np.nonzero(found | true))
    one, other = (_surface(np.pad(mask[box], 1)) for mask in (found, true))
    distances = [_distance_to(one, spacing)[other], _distance_to(other, spacing)[one]]
    return float(np.percentile(np.concatenate(distances), 95))


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def _surface(mask: Array) -> Array:
    inner = np.all([np.roll(mask, step, axis) for axis in range(3) for step in (-1, 1)], axis=0)
    return np.asarray(mask & ~inner)


def _distance_to(mask: Array, spacing: tuple[float, ...]) -> Array:
    image = sitk.GetImageFromArray(mask.astype(np.uint8))
    image.SetSpacing(spacing)
    distance = sitk.SignedMaurerDistanceMap(image, squaredDistance=False, useImageSpacing=True)
    return np.asarray(sitk.GetArrayFromImage(distance).clip(min=0))
