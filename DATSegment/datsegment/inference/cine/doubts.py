"""Reasons to refuse a scan as a short-axis cine, or to distrust its result."""

from collections.abc import Iterator

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging import arrays
from datsegment.imaging.hounsfield import is_unclipped_ct
from datsegment.imaging.labels import Label
from datsegment.imaging.masks import bounding_box
from datsegment.imaging.scan import Array, Scan
from datsegment.imaging.stack import SliceStack
from datsegment.inference.card import CineCard
from datsegment.inference.doubt import DOUBTFUL, UNUSUAL, Doubt
from datsegment.measurements.cardiac import LV_CAVITY, LV_MYOCARDIUM, coded

LONGEST_STACK_MM = 300
SLICE_WIDTH_RANGE_MM = (60, 800)
SHORTEST_HEART_MM = 40
COARSEST_PIXEL_MM = 3.0
LEAST_CONFIDENCE = 0.9
LEAST_ENCLOSED, LEAST_ENCLOSED_SLICE = 0.9, 0.75


def refuse_ct(scan: Scan) -> None:
    if is_unclipped_ct(scan.voxels[0]):
        raise InputError("This scan is a CT and the model is for MRI; give a short-axis cine MRI.")


def refuse_other_anatomy(stack: SliceStack) -> None:
    _, slices, rows, columns = stack.voxels.shape
    if (length_mm := slices * stack.slice_mm) > LONGEST_STACK_MM:
        raise InputError(
            f"The slices span {length_mm:.0f} mm, far more than a heart; give one short-axis "
            "stack, with any frames along a fourth axis."
        )
    for width_mm in np.multiply((columns, rows), stack.pixel_mm):
        if not SLICE_WIDTH_RANGE_MM[0] <= width_mm <= SLICE_WIDTH_RANGE_MM[1]:
            raise InputError(
                f"The slices are {width_mm:.0f} mm across, which fits no scan of a heart; "
                "set the true spacing, in millimetres."
            )


def touches_edge(mask: Array) -> bool:
    return bool(mask[..., [0, -1], :].any() or mask[..., [0, -1]].any())


def find_doubts(
    stack: SliceStack,
    values: Array,
    areas: dict[Label, Array],
    confidence: dict[Label, float],
    at_edge: bool,
    card: CineCard,
) -> list[Doubt]:
    """`values` holds the label values, arranged as the stack is; `areas` are [frame, slice]."""
    heart = bounding_box(arrays.highest(values, 0), margin=1)
    if heart is None:
        return [Doubt("No heart was found; check that this is a short-axis cine MRI.", 0)]
    doubts = [*_about_result(values[:, *heart], areas, confidence), *_about_scan(stack, card)]
    if at_edge or touches_edge(values):
        warning = "The heart reaches the edge of the field of view, so volumes may be too small."
        doubts.append(Doubt(warning, UNUSUAL))
    if np.any(list(areas.values()), axis=(0, 1)).sum() * stack.slice_mm < SHORTEST_HEART_MM:
        warning = (
            f"Less than {SHORTEST_HEART_MM} mm of the heart's length was found, so volumes may be "
            "too small; give the whole stack, from base to apex."
        )
        doubts.append(Doubt(warning, UNUSUAL))
    return doubts


def _about_scan(stack: SliceStack, card: CineCard) -> Iterator[Doubt]:
    thinnest, thickest = card.training_data.slice_mm
    if not thinnest / 1.5 <= stack.slice_mm <= thickest * 1.5:
        yield Doubt(
            f"The slices are {stack.slice_mm:.3g} mm apart and the model knows {thinnest:g} to "
            f"{thickest:g} mm; check the spacing, and that this is a short-axis cine MRI.",
            UNUSUAL,
        )
    if (pixel_mm := max(stack.pixel_mm)) > COARSEST_PIXEL_MM:
        yield Doubt(f"Pixels of {pixel_mm:.3g} mm are too coarse for exact borders.", UNUSUAL)


def _about_result(
    values: Array, areas: dict[Label, Array], confidence: dict[Label, float]
) -> Iterator[Doubt]:
    for label, sureness in confidence.items():
        if not areas[label].any(axis=1).all():
            where = " in every frame" if len(values) > 1 else ""
            yield Doubt(f"{label.name} was not found{where}; check the scan.", DOUBTFUL)
        elif sureness < LEAST_CONFIDENCE:
            yield Doubt(f"The model is unsure of {label.name}; check every slice.", UNUSUAL)
    cavity, wall = coded(confidence, LV_CAVITY), coded(confidence, LV_MYOCARDIUM)
    if cavity and wall:
        yield from _about_ventricle(values == cavity.value, values == wall.value)


def _about_ventricle(cavity: Array, wall: Array) -> Iterator[Doubt]:
    """The left ventricle is the blood that myocardium surrounds; the atrium has no such wall."""
    outline, walled = _contacts(cavity, ~cavity), _contacts(cavity, wall)
    sizeable = outline > outline.max() / 3
    if walled.sum() < LEAST_ENCLOSED * outline.sum():
        yield Doubt(
            "The myocardium does not enclose the left ventricle; check every slice, and that "
            "this is a short-axis cine MRI.",
            DOUBTFUL,
        )
    elif (walled < LEAST_ENCLOSED_SLICE * outline)[sizeable].any():
        yield Doubt(
            "The myocardium is open in a slice, which may lie in the atrium; check the base.",
            UNUSUAL,
        )


def _contacts(one: Array, other: Array) -> Array:
    """[frame, slice]: how many pixel edges the two masks share."""
    edges = (np.s_[..., 1:], np.s_[..., :-1]), (np.s_[..., 1:, :], np.s_[..., :-1, :])
    shared = ((one[a] & other[b]) | (one[b] & other[a]) for a, b in edges)
    return np.asarray(sum(arrays.counts(mask, 2) for mask in shared))
