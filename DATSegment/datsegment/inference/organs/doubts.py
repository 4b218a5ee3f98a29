"""Reasons to refuse a scan as a CT of the trunk, or to distrust its result."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.hounsfield import is_in_hounsfield_units
from datsegment.imaging.labels import Label
from datsegment.imaging.scan import Scan
from datsegment.imaging.stack import SliceStack
from datsegment.inference.card import OrganCard
from datsegment.inference.doubt import DOUBTFUL, UNUSUAL, Doubt
from datsegment.inference.organs.cleanup import Organ

WIDEST_SLICE_MM = 1500
SHORTEST_SCAN_MM = 50
THICKEST_SLICE_MM = 8
COARSEST_PIXEL_MM = 3.5
STEEPEST_DEGREES = 25
LEAST_CONFIDENCE = 0.75

NO_ORGANS = Doubt("No organs were found; check that this CT shows the abdomen.", 0)


def refuse_other_scans(scan: Scan, stack: SliceStack) -> None:
    if scan.is_cine:
        raise InputError(
            f"The scan holds {len(scan.voxels)} volumes and the model takes one; give one phase."
        )
    if not is_in_hounsfield_units(scan.voxels[0]):
        raise InputError(
            f"The scan is not a CT in Hounsfield units (its values run from "
            f"{scan.voxels.min():.4g} to {scan.voxels.max():.4g}); give the CT as the scanner "
            "made it, not an MRI or a rescaled copy."
        )
    for width_mm in np.multiply(stack.voxels.shape[:1:-1], stack.pixel_mm):
        if width_mm > WIDEST_SLICE_MM:
            raise InputError(
                f"The axial slices are {width_mm:.0f} mm across, which fits no patient; "
                "set the true spacing and orientation."
            )


def about_scan(scan: Scan, stack: SliceStack) -> Iterator[Doubt]:
    lengths_mm = np.multiply(stack.voxels.shape[1:], (stack.slice_mm, *stack.pixel_mm[::-1]))
    if lengths_mm.min() < SHORTEST_SCAN_MM:
        yield Doubt(
            f"The scan is a slab of only {lengths_mm.min():.0f} mm, too little to be sure of "
            "the organs; give the whole scan if you have it.",
            UNUSUAL,
        )
    if stack.slice_mm > THICKEST_SLICE_MM or max(stack.pixel_mm) > COARSEST_PIXEL_MM:
        sizes = " x ".join(f"{mm:.3g}" for mm in (*stack.pixel_mm, stack.slice_mm))
        yield Doubt(f"Voxels of {sizes} mm are too coarse for exact borders.", UNUSUAL)
    cosine = np.abs(np.reshape(scan.grid.direction, (3, 3))).max(axis=0).min()
    if (degrees := math.degrees(math.acos(min(1, cosine)))) > STEEPEST_DEGREES:
        yield Doubt(
            f"The scan is turned {degrees:.0f} degrees from the patient's axes; check every "
            "slice, or resample it to axial slices.",
            UNUSUAL,
        )


def about_organs(
    organs: dict[Label, Organ], volumes_ml: dict[Label, float], card: OrganCard
) -> Iterator[Doubt]:
    settings = card.postprocessing
    if missing := [label for label in card.labels if label not in organs]:
        yield Doubt(f"Not found: {_names(missing)}; absent, outside the scan, or missed.", 1)
    cut = [label for label, organ in organs.items() if organ.cut_by_edge]
    # Nearly every scan cuts the aorta: its own flag says so, and alone it is no cause for doubt.
    if any(label.name not in settings.beyond_region for label in cut):
        yield Doubt(
            f"Cut by the edge of the scan, so the volume is a lower bound: {_names(cut)}.", 1
        )
    for label, organ in organs.items():
        low, high = settings.usual_ml.get(label.name, (0, math.inf))
        volume = volumes_ml[label]
        if volume > high or (volume < low and not organ.cut_by_edge):
            yield Doubt(
                f"{label.name} measures {volume:.0f} mL, outside the usual {low:g} to {high:g}; "
                "check its outline.",
                UNUSUAL,
                label,
            )
        elif organ.confidence < LEAST_CONFIDENCE:
            yield Doubt(f"The model is unsure of {label.name}; check every slice.", UNUSUAL, label)
        elif organ.in_pieces:
            yield Doubt(
                f"{label.name} was seen in several places; check its outline.", UNUSUAL, label
            )
    if np.median([organ.confidence for organ in organs.values()]) < LEAST_CONFIDENCE:
        yield Doubt("The scan is unlike those that the model knows; trust no outline.", DOUBTFUL)


def _names(labels: Iterable[Label]) -> str:
    return ", ".join(label.name for label in labels)
