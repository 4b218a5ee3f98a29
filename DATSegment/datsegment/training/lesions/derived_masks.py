"""Machine-made masks from a tumour's box, its area and its enhancement."""

import numpy as np
from scipy import ndimage

from datsegment.imaging.scan import Array
from datsegment.training.lesions.classes import TUMOUR, UNKNOWN

PEAK_SHARE = 0.55  # Where no area is known.
TEACHER_WEIGHT, DOUBTED_SCORE = 0.7, 0.3
SPECK_SHARE = 0.05  # Of the largest section.
SMALLEST_PIECE_MM2, LARGEST_HOLE_MM2 = 12.0, 25.0


def derive_classes(
    phases: Array, in_box: Array, areas_mm2: Array | None, pixel_mm: float, scores: Array | None
) -> Array:
    """`phases` is [(pre, early, late), slice, y, x]; `scores` are an earlier model's, if any."""
    pre, early, late = phases
    enhancement = 0.75 * early + 0.25 * late - pre
    # The wider blur prefers a mass to a vessel that is as bright.
    fine, wide = (
        ndimage.gaussian_filter(enhancement, mm / pixel_mm, axes=(1, 2)) for mm in (0.6, 2.5)
    )
    evidence = 0.75 * fine + 0.25 * wide
    evidence /= max(np.percentile(evidence[in_box], 98), 1e-6)
    threshold = PEAK_SHARE
    if scores is not None:
        evidence = evidence + TEACHER_WEIGHT * (scores - 0.5)
    masks = np.zeros_like(in_box)
    for index, (own, box) in enumerate(zip(evidence, in_box, strict=True)):
        if areas_mm2 is not None and box.any():
            share = min(1.0, areas_mm2[index] / pixel_mm**2 / box.sum())
            threshold = np.quantile(own[box], 1 - share)
        masks[index] = box & (own > threshold)
    speck = max(SMALLEST_PIECE_MM2 / pixel_mm**2, SPECK_SHARE * masks.sum(axis=(1, 2)).max())
    classes = np.zeros(in_box.shape, np.uint8)
    for index, chosen in enumerate(masks):
        tumour = _without_specks(chosen, speck)
        holes = ndimage.binary_fill_holes(tumour) & ~tumour
        cavities = _without_specks(holes, LARGEST_HOLE_MM2 / pixel_mm**2)
        classes[index][tumour | holes] = TUMOUR
        # Readers differ on necrotic cores, and on scattered specks.
        classes[index][cavities | (chosen & ~tumour)] = UNKNOWN
    if scores is not None:
        # What the area alone asks for is mostly vessels and normal tissue.
        doubted = masks & (scores < DOUBTED_SCORE)
        classes[doubted] = np.where(classes[doubted] == TUMOUR, UNKNOWN, 0)
    return classes


def _without_specks(mask: Array, fewest_pixels: float) -> Array:
    numbers, _ = ndimage.label(mask)
    return np.asarray(mask & (np.bincount(numbers.ravel()) >= fewest_pixels)[numbers])
