"""Views of labelled studies, of boxed crops and of tumour-free slices."""

from collections.abc import Iterator

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.arrays import resized
from datsegment.imaging.masks import bounding_box
from datsegment.imaging.scan import Array, Scan
from datsegment.inference.card import LesionCard
from datsegment.inference.lesions.channels import squashed, unsquashed
from datsegment.inference.lesions.scoring import slice_scores
from datsegment.inference.lesions.study import Study, study_of
from datsegment.inference.prepare import GREY_SPACING_SHARE
from datsegment.inference.runtime import Predict
from datsegment.training.cache import View
from datsegment.training.lesions.classes import BREAST, ELSEWHERE, TUMOUR
from datsegment.training.lesions.crops import CroppedPatient
from datsegment.training.lesions.derived_masks import derive_classes
from datsegment.training.recipe import BoxedStudy

MOST_TUMOUR_SLICES, MOST_FREE_SLICES = 12, 6  # Of a study, so that 1,500 fit in memory.
AROUND_TUMOUR_MM = 64


def lesion_views(
    scan: Scan, classes: Array, card: LesionCard, is_validation: bool
) -> Iterator[View]:
    study, pixel_mm = study_of(scan), GREY_SPACING_SHARE * card.input.spacing_mm
    tumour = study.stack.arrange(classes)[0] > 0
    holds = tumour.any(axis=(1, 2))
    chosen = _spread(np.flatnonzero(holds), MOST_TUMOUR_SLICES)
    masks = resized(tumour[chosen].astype(np.float32), study.shape_at(pixel_mm)) > 0.5
    if box := bounding_box(np.any(masks, axis=0), round(AROUND_TUMOUR_MM / pixel_mm)):
        pixels = _pixels(study, chosen, 1, pixel_mm)[:, :, *box].copy()
        yield _view(study, pixels, masks[:, *box] * np.uint8(TUMOUR), pixel_mm, is_validation)
    if len(free := _spread(np.flatnonzero(~holds), MOST_FREE_SLICES)):
        yield _free_view(study, free, 1, card.input.spacing_mm, is_validation)


def crop_view(
    patient: CroppedPatient, card: LesionCard, is_validation: bool, teacher: Predict | None
) -> View:
    scan = patient.read()
    study, pixel_mm = study_of(scan), scan.grid.spacing[0]
    pixels = _pixels(study, np.arange(len(patient.files)), 1, pixel_mm)
    scores = None
    if teacher:
        scores = slice_scores(study, card, teacher)
    phases, in_box = unsquashed(pixels.swapaxes(0, 1) / 256), patient.in_boxes(pixels.shape[2:])
    classes = derive_classes(phases, in_box, patient.areas_mm2, pixel_mm, scores)
    return _view(study, pixels, classes, pixel_mm, is_validation)


def boxed_study_view(scan: Scan, boxed: BoxedStudy, card: LesionCard) -> View:
    study = study_of(scan)
    axis = 3 - study.stack.axes[1]
    corners = scan.grid.to_index(np.reshape(boxed.box_mm, (2, 3))).T
    numbers = np.arange(study.stack.voxels.shape[1])[:: -1 if 1 in study.stack.flipped else 1]
    margin = boxed.margin_mm / study.stack.slice_mm
    far = (numbers <= corners[axis].min() - margin) | (numbers >= corners[axis].max() + margin)
    merged = study.merged(card.input.thinnest_slice_mm)
    starts = np.flatnonzero([far[n : n + merged].all() for n in range(len(far))])
    if not len(starts):
        raise InputError(f"No slice of {boxed.path} is far enough from its box; check box_mm.")
    pixel_mm = GREY_SPACING_SHARE * card.input.spacing_mm
    return _free_view(study, starts, merged, pixel_mm, is_validation=False)


def _free_view(
    study: Study, starts: Array, merged: int, pixel_mm: float, is_validation: bool
) -> View:
    breast = study.masks(study.tissue.breast, starts, pixel_mm)
    classes = np.where(breast, BREAST, ELSEWHERE).astype(np.uint8)
    return _view(study, _pixels(study, starts, merged, pixel_mm), classes, pixel_mm, is_validation)


def _pixels(study: Study, starts: Array, merged: int, pixel_mm: float) -> Array:
    """[slab, (pre, early, late), y, x]; a study without the first has only the second."""
    phases = study.phases
    frames = [phases.early] if phases.pre is None else [phases.pre, phases.early, phases.posts[-1]]
    planes = np.stack([study.planes(frame, starts, merged, pixel_mm) for frame in frames], axis=1)
    return np.asarray((256 * squashed(planes) + 0.5).clip(0, 255), np.uint8)


def _view(study: Study, pixels: Array, classes: Array, mm: float, is_validation: bool) -> View:
    return View(pixels, classes, (mm, mm), (0, 0), 0, study.stack.slice_mm, False, is_validation)


def _spread(numbers: Array, most: int) -> Array:
    parts = np.array_split(numbers, most)
    return np.array([part[len(part) // 2] for part in parts if len(part)], int)
