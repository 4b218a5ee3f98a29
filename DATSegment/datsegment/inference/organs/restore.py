"""From scores in a window to labels on the scan's own voxels."""

import numpy as np

from datsegment.imaging.axial import GreyStack
from datsegment.imaging.masks import bounding_box
from datsegment.imaging.resampling import linear_weights
from datsegment.imaging.scan import Array
from datsegment.imaging.window import Pair
from datsegment.inference.organs.passes import Scores


def restore_labels(
    scores: Scores, greys: GreyStack, pixel_mm: Pair, values: dict[int, int], into: Array
) -> None:
    """Interpolate first and choose after, so that edges are smooth.

    `values` maps classes to labels. Each is worked out only in the box where it can win.
    """
    frame, count = scores.frame, scores.values.shape[1]
    to_columns, to_rows = (
        linear_weights((np.arange(pixels) * mm - corner) / frame.spacing_mm, size)
        for pixels, mm, corner, size in zip(
            into.shape[:0:-1], pixel_mm, frame.corner_mm, frame.shape[::-1], strict=True
        )
    )
    leads = np.empty(into.shape[1:], np.float32)
    for index in range(scores.first * greys.merged, len(into))[: count * greys.merged]:
        place = np.clip((index + 0.5) / greys.merged - 0.5 - scores.first, 0, count - 1)
        below, share = int(place), float(place % 1)
        plane = scores.values[:, below]
        if share:
            plane = plane * (1 - share) + scores.values[:, below + 1] * share
        leads.fill(0)
        for number, value in values.items():
            lead = plane[number] - plane[0]
            box = bounding_box(lead > 0, margin=1)
            if box is None:
                continue
            (rows, down), (columns, across) = _part(to_rows, box[0]), _part(to_columns, box[1])
            lead, best = down @ lead[box] @ across.T, leads[rows, columns]
            np.copyto(into[index, rows, columns], np.uint8(value), where=lead > best)
            np.maximum(best, lead, out=best)


def _part(weights: Array, pixels: slice) -> tuple[slice, Array]:
    """The places that lie among these pixels, and their weights."""
    (places,) = (weights[:, pixels].sum(axis=1) > 0.999).nonzero()
    among = slice(places[0], places[-1] + 1) if len(places) else slice(0)
    return among, weights[among, pixels]
