"""From raw scores to one plausible piece, or a few, for each organ."""

from dataclasses import dataclass

import numpy as np

from datsegment.imaging.axial import GreyStack
from datsegment.imaging.labels import Label
from datsegment.imaging.masks import bounding_box, grown, pieces
from datsegment.imaging.scan import Array
from datsegment.inference.card import OrganCard
from datsegment.inference.organs.passes import Scores

SURE_PIECE = 0.8  # A mean score.
SIZEABLE_SHARE = 0.2  # Of the organ's largest piece.
TRACE_SHARE = 0.25  # Of the organ's smallest usual volume.
LEAST_PIECE_ML = 0.2


@dataclass(frozen=True)
class Organ:
    confidence: float
    cut_by_edge: bool
    in_pieces: bool


def clean_up(scores: Scores, greys: GreyStack, card: OrganCard) -> dict[Label, Organ]:
    """Zero, in place, the scores of stray pieces, and describe the organs that stay."""
    values, rim = scores.values, _rim(scores, greys)
    voxel_ml = scores.frame.spacing_mm**2 * greys.slice_mm / 1000
    classes = _best_classes(values)
    organs: dict[Label, Organ] = {}
    # A stray piece first goes to the next best class; what strays from that goes to none.
    for is_last in (False, True):
        for index, label in enumerate(card.labels, 1):
            organs.pop(label, None)
            box = bounding_box(classes == index, margin=2)
            if box is None:
                continue
            numbers, own = pieces(classes[box] == index), values[index][box]
            usual_ml = card.postprocessing.usual_ml.get(label.name, (0, 0))
            trace = max(LEAST_PIECE_ML, TRACE_SHARE * usual_ml[0]) / voxel_ml
            keeps, at_edge = _judge(numbers, own, rim[box], trace, LEAST_PIECE_ML / voxel_ml)
            kept = keeps[numbers]
            if kept.any():
                dice = 2 * own[kept].sum() / (kept.sum() + own.sum())
                apart = np.count_nonzero(keeps & ~at_edge) > 0 and keeps.sum() > 1
                organs[label] = Organ(float(dice), bool(at_edge[keeps].any()), bool(apart))
            stray = (numbers > 0) & ~kept
            contested = values[:, *box][:, stray]
            contested[slice(1, None) if is_last else index] = 0
            values[:, *box][:, stray], classes[box][stray] = contested, contested.argmax(axis=0)
    return organs


def _judge(
    numbers: Array, scores: Array, rim: Array, trace: float, speck: float
) -> tuple[Array, Array]:
    """For each piece's number: whether it stays, and whether it touches the scan's edge."""
    inside = numbers > 0
    numbers = numbers[inside].astype(np.intp)
    sizes = np.bincount(numbers)
    sure = np.bincount(numbers, scores[inside]) > SURE_PIECE * sizes
    at_edge = np.bincount(numbers, rim[inside]) > 0
    keeps = sure & (sizes >= SIZEABLE_SHARE * sizes[1]) & (sizes >= trace)
    keeps[1] = sizes[1] >= trace
    # Pieces that the edge cuts may join beyond it, or be the tip of a whole organ.
    if at_edge[1]:
        keeps |= at_edge & sure & (sizes >= speck)
    return keeps, at_edge


def _best_classes(values: Array) -> Array:
    """As `argmax`, which is many times slower along the first axis."""
    best, classes = values.max(axis=0), np.zeros(values.shape[1:], np.uint8)
    for index in range(1, len(values)):
        classes[values[index] == best] = index
    return classes


def _rim(scores: Scores, greys: GreyStack) -> Array:
    """[slice, y, x]: beside the window's edge, the scan's, or the blank that pads the scan."""
    outline = greys.cut(greys.pixels.max(axis=0), scores.frame) == 0
    outline[[0, -1]] = outline[:, [0, -1]] = True
    blank = np.pad(~greys.pixels.any(axis=(1, 2)), 1, constant_values=True)
    ends = grown(blank, (0,))[1:-1][scores.first :][: scores.values.shape[1]]
    return np.asarray(ends[:, None, None] | grown(grown(outline, (0, 1)), (0, 1)))
