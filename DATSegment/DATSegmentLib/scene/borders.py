"""Moves a segment's border in the scene."""

from typing import Any

from datsegment.errors import InputError
from datsegment.imaging import tags
from datsegment.review.borders import move_border
from DATSegmentLib.scene.review import Review
from DATSegmentLib.scene.segments import (
    change_voxels,
    labels_of,
    outline_from,
    segments_of,
    set_tags,
    tags_of,
)
from DATSegmentLib.scene.volumes import grid_of_volume, shape_of


def growth_of(segment: Any) -> float:
    return float(tags_of(segment).get(tags.GROWTH, 0))


def has_scores(review: Review, segment: Any) -> bool:
    value = tags_of(segment).get(tags.VALUE) if segment else None
    return bool(value and review.scores and review.scores.structure_of(int(value)) is not None)


def set_growth(review: Review, segment_id: str, growth: float) -> None:
    """In the frame on show. Another organ gives way, or follows, unless it is approved."""
    node, volume, scores = review.segmentation, review.inputs.volume, review.scores
    grid, shape, segments = grid_of_volume(volume), shape_of(volume), segments_of(node)
    (labels,) = labels_of([node])
    outlines = {n: outline_from(s, labels[n], grid, shape) for n, s in segments.items()}
    own = outlines.pop(segment_id)
    structure = scores.structure_of(own.label.value) if scores else None
    if not (scores and own.mask.size) or structure is None:
        raise InputError("This segment is empty or has no scores; use the editor's tools.")
    growths = (growth_of(segments[segment_id]), growth)
    move = move_border(own, scores, (review.frame, structure), grid, shape, growths)
    gained, yielding = move.gained.copy(), {}
    for other_id, other in outlines.items():
        covered = other.within(move.box)
        state = tags.state_of(tags_of(segments[other_id]), other.checksum())
        if state == "approved" or other.label.value not in scores.label_values:
            gained &= ~covered
        else:
            yielding[other_id] = scores.structure_of(other.label.value)
            change_voxels(node, other_id, covered & move.gained, move.box, grid, add=False)
    change_voxels(node, segment_id, gained, move.box, grid, add=True)
    change_voxels(node, segment_id, move.lost, move.box, grid, add=False)
    for other_id, heir in yielding.items():
        change_voxels(node, other_id, move.heirs == heir, move.box, grid, add=True)
    set_tags(segments[segment_id], {tags.GROWTH: str(growth)})
