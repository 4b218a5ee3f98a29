"""From the network's scores in a window to classes on the scan's own pixels."""

from dataclasses import replace

import numpy as np

from datsegment.imaging.masks import best_classes, bounding_box, pieces
from datsegment.imaging.scan import Array
from datsegment.imaging.window import Pair, Window, paste, patch_around


def restore_classes(scores: Array, window: Window, pixel_mm: Pair, into: Array) -> None:
    """Interpolate the scores first and choose the class after, so that edges are smooth."""
    heart = bounding_box(scores[:, 0] < scores[:, 1:].max(axis=1), margin=2)
    if heart is None:
        return
    # Only around the heart, where a structure can win.
    low, high = np.array([[side.start, side.stop] for side in heart[:0:-1]]).T
    x, y = window.to_mm((low + high - 1) / 2)
    around = replace(window, centre_mm=(x, y), size=int((high - low).max()))
    box = patch_around(into[heart[0]], pixel_mm, around, around.corner_mm)
    if box.pixels.size:
        box.pixels[:] = best_classes(paste(scores[heart[0]], window, box).swapaxes(0, 1))


def only_largest_components(scores: Array) -> Array:
    """Zero each class's scores on its islands, so that the next best class takes them."""
    classes, kept = best_classes(scores.swapaxes(0, 1)), scores.copy()
    for index in range(1, scores.shape[1]):
        if box := bounding_box(classes == index):
            kept[:, index][box][pieces(classes[box] == index) > 1] = 0
    return kept


def expected_dice(scores: Array) -> Array:
    """For each class, the Dice that its mask would have if the scores were true probabilities."""
    chosen = (
        best_classes(scores.swapaxes(0, 1))[:, None] == np.arange(scores.shape[1])[:, None, None]
    )
    pixels = (0, 2, 3)
    return np.asarray(
        2 * (scores * chosen).sum(pixels) / (chosen.sum(pixels) + scores.sum(pixels) + 1e-6)
    )
