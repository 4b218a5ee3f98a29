"""Grows or shrinks a segment along the network's own scores."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from datsegment.imaging.masks import Box, widened
from datsegment.imaging.outline import Outline
from datsegment.imaging.resampling import resampled
from datsegment.imaging.scan import Array, Grid
from datsegment.inference.score_map import ScoreMap

REACH_MM = 12
# In log odds. Rounding and clean-up move a border by less; more is a person's doing.
DECISIVE, MOST_GROWTH = 1.0, 5.0
EDIT_MARGIN_MM = 5
NO_HEIR = -1


@dataclass(frozen=True)
class Move:
    """Masks on `box`. `heirs` holds the structure that the network puts second."""

    box: Box
    gained: Array
    lost: Array
    heirs: Array


def move_border(
    outline: Outline,
    scores: ScoreMap,
    place: tuple[int, int],
    grid: Grid,
    shape: tuple[int, ...],
    growths: tuple[float, float],
) -> Move:
    """`place` is the frame and structure; `growths` the old and the new one, in log odds.

    Around what a person painted or erased, the border stays.
    """
    spacing_mm = np.array(grid.spacing[::-1])
    box = widened(outline.box, np.ceil(REACH_MM / spacing_mm).astype(int), shape)
    mask, onto = outline.within(box), grid.part([side.start for side in box[::-1]])
    values = scores.values[place[0]]
    others = np.concatenate([scores.background(place[0])[None], values])
    others[place[1] + 1] = 0
    own = resampled(values[place[1]], scores.grid, onto, mask.shape, 0)
    rival = resampled(others.max(axis=0), scores.grid, onto, mask.shape, 255)
    odds = np.log((own + 0.5) / (rival + 0.5))
    old, new = growths
    by_hand = np.where(mask, odds + old < -DECISIVE, odds + old > DECISIVE)
    reach = 1 + 2 * np.floor(EDIT_MARGIN_MM / spacing_mm).astype(int)
    free = ~ndimage.maximum_filter(by_hand, reach) if by_hand.any() else ~by_hand
    inside, nothing = odds + new > 0, np.zeros_like(mask)
    heirs = np.full(mask.shape, NO_HEIR, np.int16)
    if new > old:
        numbers, _ = ndimage.label(mask | (inside & free))
        gained = np.isin(numbers, np.unique(numbers[mask])) & ~mask
        return Move(box, gained, nothing, heirs)
    lost = mask & ~inside & free
    places = scores.grid.to_index(onto.to_mm(np.argwhere(lost)[:, ::-1]))[:, ::-1]
    nearest = np.rint(places).astype(int).clip(0, np.subtract(others.shape[1:], 1))
    heirs[lost] = others[:, *nearest.T].argmax(axis=0) - 1
    return Move(box, nothing, lost, heirs)
