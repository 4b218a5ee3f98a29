"""From the network's scores in a window to labels on the scan's own pixels.

Scores are [class, frame, slice, y, x].
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.masks import best_classes, bounding_box
from datsegment.imaging.scan import Array
from datsegment.imaging.window import Pair, Window, paste, patch_around


def restore_labels(
    scores: Array, window: Window, pixel_mm: Pair, values: Sequence[int], into: Array
) -> None:
    """Interpolate the scores first and choose the class after, so that edges are smooth."""
    heart = bounding_box(scores[0] < arrays.highest(scores[1:], 0), margin=2)
    if heart is None:
        return
    # Only around the heart, where a structure can win.
    low, high = np.array([[side.start, side.stop] for side in heart[:1:-1]]).T
    x, y = window.to_mm((low + high - 1) / 2)
    around = replace(window, centre_mm=(x, y), size=int((high - low).max()))
    box = patch_around(into[heart[:2]], pixel_mm, around, around.corner_mm)
    if all(box.pixels.shape):
        box.pixels[:] = best_classes(paste(scores[:, *heart[:2]], window, box), values)


def only_largest_components(scores: Array) -> Array:
    """Zero each class's scores on its islands, so that the next best class takes them."""
    classes, kept = best_classes(scores), arrays.cast(scores, np.float32)
    for index in range(1, len(scores)):
        if box := bounding_box(classes == index):
            arrays.fill(kept[index][box], 0, arrays.pieces(classes[box] == index) > 1)
    return kept


def expected_dice(scores: Array) -> Array:
    """[class, frame]: the Dice that a mask would have if the scores were true probabilities."""
    numbers = arrays.beside(scores, np.arange(len(scores), dtype=np.uint8))
    chosen, pixels = best_classes(scores) == numbers[:, None, None, None, None], (2, 3, 4)
    overlap, expected = (arrays.on_host(own.sum(axis=pixels)) for own in (scores * chosen, scores))
    return np.asarray(2 * overlap / (arrays.counts(chosen, 3) + expected + 1e-6))
