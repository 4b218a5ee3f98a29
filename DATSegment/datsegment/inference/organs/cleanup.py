"""From raw scores to one plausible piece, or a few, for each organ."""

from dataclasses import dataclass

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.axial import GreyStack
from datsegment.imaging.labels import Label
from datsegment.imaging.masks import best_classes, bounding_box, grown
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

    voxels: Array
    scores: Array  # Their sum.
    at_edge: Array
    voxel_ml: float

    @property
    def ml(self) -> Array:
        return self.voxels * self.voxel_ml

    @property
    def sure(self) -> Array:
        return self.scores > SURE_PIECE * self.voxels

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
            numbers, own = arrays.pieces(classes[box] == index), values[index][box]
            found = _measured(numbers, own, rim[box], voxel_ml)
            keeps = _keeps(found, label, card.postprocessing)
            if (found.rivals & ~(found.at_edge & found.at_edge[1])).any():
                in_pieces.add(label)
            if keeps.any():
                dice = (
                    2 * found.scores[keeps].sum() / (found.voxels[keeps].sum() + float(own.sum()))
                )
                is_cut = bool(found.at_edge[keeps].any())
                organs[label] = Organ(float(dice), is_cut, label in in_pieces)
            if keeps[1:].all():
                continue
            stray = (numbers > 0) & arrays.beside(numbers, ~keeps)[numbers]
            contested = values[:, *box][:, stray]
            contested[slice(1, None) if is_last else index] = 0
            values[:, *box][:, stray], classes[box][stray] = contested, best_classes(contested)
    return organs


def _measured(numbers: Array, scores: Array, rim: Array, voxel_ml: float) -> _Pieces:
    inside = numbers > 0
    numbers = arrays.cast(numbers[inside], np.intp)
    scores, at_rim = (arrays.totals(numbers, own[inside]) for own in (scores, rim))
    return _Pieces(arrays.totals(numbers), scores, at_rim > 0, voxel_ml)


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
    outline = arrays.on_host(greys.cut(arrays.highest(greys.pixels, 0), scores.frame) == 0)
    outline[[0, -1]] = outline[:, [0, -1]] = True
    blank = np.pad(arrays.counts(greys.pixels, 2) == 0, 1, constant_values=True)
    ends = grown(blank, (0,))[1:-1][scores.first :][: scores.values.shape[1], None, None]
    near_outline = grown(grown(outline, (0, 1)), (0, 1))
    return arrays.beside(scores.values, ends) | arrays.beside(scores.values, near_outline)
