"""Reasons to distrust a breast study or its result."""

from collections.abc import Iterator

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.scan import Scan
from datsegment.inference.card import LesionCard
from datsegment.inference.doubt import DOUBTFUL, UNUSUAL, Doubt
from datsegment.inference.lesions.study import Study
from datsegment.inference.lesions.tissue import LOWEST_BREAST_MM

COARSEST_PIXEL_MM = 2.0
LEAST_CONFIDENCE = 0.85
NARROWEST_MM, WIDEST_MM = 20, 700
THICKEST_SLICE_MM, TRUNK_MM = 7, 200
NO_LESION = Doubt("No lesion was found. That rules nothing out; read the study as usual.", 0)
NONE_IN_REGION = Doubt("No lesion was found at that place; outline it by hand if there is one.", 0)
NO_SIDE = Doubt("The scan does not show which breast this is, so the lesions have no side.", 1)


def about_study(study: Study, card: LesionCard) -> Iterator[Doubt]:
    phases, stack = study.phases, study.stack
    if phases.pre is None:
        yield Doubt(
            "There is no phase before contrast, so the result is weaker: bright tissue may pass "
            "for a lesion. Add that phase if you have it.",
            UNUSUAL,
        )
    elif not phases.enhances:
        yield Doubt(
            "The phases hardly differ; check that one is from before contrast, and that the "
            "contrast agent arrived.",
            DOUBTFUL,
        )
    elif phases.pre > phases.early:
        yield Doubt("The phases were out of order; the darkest was taken as before contrast.", 1)
    thickest = card.training_data.slice_mm[1]
    if stack.slice_mm > 1.5 * thickest or max(stack.pixel_mm) > COARSEST_PIXEL_MM:
        sizes = " x ".join(f"{mm:.3g}" for mm in (*stack.pixel_mm, stack.slice_mm))
        yield Doubt(
            f"Voxels of {sizes} mm are too coarse; check that this is a breast MRI.", UNUSUAL
        )
    height_mm = study.tissue.breast_height_mm
    if height_mm is not None and height_mm < LOWEST_BREAST_MM:
        yield Doubt(
            "No breast stands out from the chest; check that this is a breast MRI.", DOUBTFUL
        )
    elif height_mm is not None and study.tissue.backwards != study.backwards_by_header:
        yield Doubt("The breasts do not face the way the header says; check its orientation.", 1)


def refuse_other_anatomy(scan: Scan) -> None:
    lengths_mm = np.multiply(scan.voxels.shape[:0:-1], scan.grid.spacing)
    if max(scan.grid.spacing) > THICKEST_SLICE_MM and np.median(lengths_mm) > TRUNK_MM:
        raise InputError(
            f"The slices are {max(scan.grid.spacing):.3g} mm apart, too thick for a breast "
            "DCE-MRI; choose another model, or set the true spacing."
        )
    if lengths_mm.max() > WIDEST_MM or np.median(lengths_mm) < NARROWEST_MM:
        sizes = " x ".join(f"{mm:.0f}" for mm in lengths_mm)
        raise InputError(
            f"The scan measures {sizes} mm, which fits no breast MRI; set the true spacing, in "
            "millimetres."
        )
