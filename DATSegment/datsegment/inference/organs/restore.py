"""From scores in a window to labels on the scan's own voxels."""

from typing import Any

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.axial import GreyStack
from datsegment.imaging.masks import bounding_box
from datsegment.imaging.resampling import linear_weights
from datsegment.imaging.scan import Array
from datsegment.imaging.window import Pair
from datsegment.inference.organs.passes import Scores

SLICES_AT_ONCE = 2


def restore_labels(
    scores: Scores, greys: GreyStack, pixel_mm: Pair, values: dict[int, int], into: Array
) -> dict[int, int]:
    """Interpolate first and choose after, so that edges are smooth. Gives each label's count.

    `values` maps classes to labels. Each is worked out only in the box where it can win.
    """
    frame, held = scores.frame, scores.values
    to_columns, to_rows = (
        linear_weights((np.arange(pixels) * mm - corner) / frame.spacing_mm, size)
        for pixels, mm, corner, size in zip(
            into.shape[:0:-1], pixel_mm, frame.corner_mm, frame.shape[::-1], strict=True
        )
    )
    (rows, to_rows), (columns, to_columns) = _among(to_rows), _among(to_columns)
    window = into[scores.first * greys.merged :][: held.shape[1] * greys.merged, rows, columns]
    places = ((np.arange(len(window)) + 0.5) / greys.merged - 0.5).clip(0, held.shape[1] - 1)

    def label(part: slice) -> list[Any]:
        slices = held[:, part] if greys.merged == 1 else _between_slices(held, places[part])
        labels = arrays.zeros(held, window[part].shape, np.uint8)
        leads = arrays.zeros(held, labels.shape, np.float32)
        for number, value in values.items():
            lead = slices[number] - slices[0]
            if box := bounding_box(lead > 0, margin=1):
                (y, down), (x, across) = _among(to_rows[:, box[1]]), _among(to_columns[:, box[2]])
                lead = arrays.beside(held, down) @ lead[box] @ arrays.beside(held, across.T)
                best = leads[box[0], y, x]
                arrays.fill(labels[box[0], y, x], value, lead > best)
                best[:] = arrays.larger(best, lead)
        window[part] = arrays.on_host(labels)
        return [arrays.counts(labels == value, 3) for value in values.values()]

    counts = arrays.worked_through(held, label, arrays.parts(held, len(window), SLICES_AT_ONCE))
    return dict(zip(values.values(), np.sum(list(counts), axis=0).tolist(), strict=True))


def _between_slices(scores: Array, places: Array) -> Array:
    share = arrays.beside(scores, (places % 1).astype(np.float32)[:, None, None])
    below, above = (scores[:, ends.astype(int)] for ends in (np.floor(places), np.ceil(places)))
    blend: Array = below * (1 - share) + above * share
    return blend


def _among(weights: Array) -> tuple[slice, Array]:
    """The places that lie among the weights' pixels, and their weights."""
    (places,) = (weights.sum(axis=1) > 0.999).nonzero()
    among = slice(places[0], places[-1] + 1) if len(places) else slice(0)
    return among, weights[among]
