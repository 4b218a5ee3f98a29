"""Which breast a place is in."""

from typing import Literal

import numpy as np

from datsegment.imaging.scan import Array, Grid
from datsegment.inference.lesions.study import Study

BOTH_BREASTS_MM, OFF_CENTRE_MM = 250, 30


def side_of(place_mm: Array, study: Study, grid: Grid) -> Literal["left", "right"] | None:
    """By the body's own middle where both breasts show, else by the scanner's."""
    stack, breast = study.stack, study.tissue.breast
    if study.tissue.backwards != study.backwards_by_header:
        return None
    in_stack = stack.grid_in(grid)
    scale = np.divide(stack.voxels.shape[1:], breast.shape)
    leftwards = in_stack.to_mm(((np.argwhere(breast) + 0.5) * scale - 0.5)[:, ::-1])[:, 0]
    low, high = np.percentile(leftwards, [1, 99])
    if high - low >= BOTH_BREASTS_MM:
        return "left" if place_mm[0] > (low + high) / 2 else "right"
    # A file that lost its position starts at zero, wherever the breast lay.
    if not any(grid.origin[:2]) or abs(low + high) / 2 < OFF_CENTRE_MM:
        return None
    return "left" if place_mm[0] > 0 else "right"
