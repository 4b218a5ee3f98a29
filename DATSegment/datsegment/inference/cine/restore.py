"""From the network's scores in a window to classes on the scan's own pixels."""

import numpy as np

from datsegment.imaging.masks import pieces
from datsegment.imaging.scan import Array
from datsegment.imaging.window import Pair, Window, paste, patch_around


def restore_classes(scores: Array, window: Window, pixel_mm: Pair, into: Array) -> None:
    """Interpolate the scores first and choose the class after, so that edges are smooth."""
    box = patch_around(into, pixel_mm, window, window.corner_mm)
    if box.pixels.size:
        box.pixels[:] = paste(scores, window, box).argmax(axis=1)


def only_largest_components(scores: Array) -> Array:
    """Zero each class's scores on its islands, so that the next best class takes them."""
    classes = scores.argmax(axis=1)
    kept = scores.copy()
    for index in range(1, scores.shape[1]):
        kept[:, index][pieces(classes == index) > 1] = 0
    return kept


def expected_dice(scores: Array) -> Array:
    """For each class, the Dice that its mask would have if the scores were true probabilities."""
    chosen = scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1])[:, None, None]
    pixels = (0, 2, 3)
    return np.asarray(
        2 * (scores * chosen).sum(pixels) / (chosen.sum(pixels) + scores.sum(pixels) + 1e-6)
    )
