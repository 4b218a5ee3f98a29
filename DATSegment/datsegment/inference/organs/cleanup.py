"""From raw scores to one plausible piece, or a few, for each organ."""

from dataclasses import dataclass

import numpy as np

from datsegment.imaging.axial import GreyStack
from datsegment.imaging.labels import Label
from datsegment.imaging.masks import best_classes, bounding_box, grown, pieces
from datsegment.imaging.scan import Array
from datsegment.inference.card import OrganCard, OrganPostprocessing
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


@dataclass(frozen=True)
class _Pieces:
    """By the piece's number: 1 is the largest, and 0 is none."""

    ml: Array
    sure: Array
    at_edge: Array

    @property
    def rivals(self) -> Array:
        others = np.arange(len(self.ml)) > 1
        return np.asarray(others & self.sure & (self.ml >= SIZEABLE_SHARE * self.ml[1]))


def clean_up(scores: Scores, greys: GreyStack, card: OrganCard) -> dict[Label, Organ]:
    """Zero, in place, the scores of stray pieces, and describe the organs that stay."""
    values, rim = scores.values, _rim(scores, greys)
    voxel_ml = scores.frame.spacing_mm**2 * greys.slice_mm / 1000
    classes = best_classes(values)
    organs: dict[Label, Organ] = {}
    in_pieces = set()
    # A stray piece first goes to the next best class; what strays from that goes to none.
    for is_last in (False, True):
        for index, label in enumerate(card.labels, 1):
            organs.pop(label, None)
            box = bounding_box(classes == index, margin=2)
            if box is None:
                continue
            numbers, own = pieces(classes[box] == index), values[index][box]
            found = _measured(numbers, own, rim[box], voxel_ml)
            keeps = _keeps(found, label, card.postprocessing)
            if (found.rivals & ~(found.at_edge & found.at_edge[1])).any():
                in_pieces.add(label)
            if (kept := keeps[numbers]).any():
                dice = float(2 * own[kept].sum() / (kept.sum() + own.sum()))
                organs[label] = Organ(dice, bool(found.at_edge[keeps].any()), label in in_pieces)
            stray = (numbers > 0) & ~kept
            contested = values[:, *box][:, stray]
            contested[slice(1, None) if is_last else index] = 0
            values[:, *box][:, stray], classes[box][stray] = contested, contested.argmax(axis=0)
    return organs


def _measured(numbers: Array, scores: Array, rim: Array, voxel_ml: float) -> _Pieces:
    inside = numbers > 0
    numbers = numbers[inside].astype(np.intp)
    sizes = np.bincount(numbers)
    sure = np.bincount(numbers, scores[inside]) > SURE_PIECE * sizes
    return _Pieces(sizes * voxel_ml, sure, np.bincount(numbers, rim[inside]) > 0)


def _keeps(found: _Pieces, label: Label, settings: OrganPostprocessing) -> Array:
    trace_ml = TRACE_SHARE * settings.usual_ml.get(label.name, (0, 0))[0]
    keeps = found.rivals & (label.name in settings.winding)
    keeps[1] = True
    keeps &= found.ml >= trace_ml
    # Pieces that the edge cuts may join beyond it, or be the tip of a whole organ.
    if found.at_edge[1]:
        keeps |= found.at_edge & found.sure
    return np.asarray(keeps & (found.ml >= LEAST_PIECE_ML))


def _rim(scores: Scores, greys: GreyStack) -> Array:
    """[slice, y, x]: beside the window's edge, the scan's, or the blank that pads the scan."""
    outline = greys.cut(greys.pixels.max(axis=0), scores.frame) == 0
    outline[[0, -1]] = outline[:, [0, -1]] = True
    blank = np.pad(~greys.pixels.any(axis=(1, 2)), 1, constant_values=True)
    ends = grown(blank, (0,))[1:-1][scores.first :][: scores.values.shape[1]]
    return np.asarray(ends[:, None, None] | grown(grown(outline, (0, 1)), (0, 1)))
