"""Checks a training set, and learns what the old model makes of each case."""

from dataclasses import dataclass

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.arrays import pieces
from datsegment.imaging.masks import bounding_box
from datsegment.imaging.outline import Outline, outlines_in
from datsegment.imaging.scan import Array, Grid, Scan
from datsegment.inference.organs.cleanup import SIZEABLE_SHARE
from datsegment.inference.segmenter import Segmenter
from datsegment.progress import ProgressBar
from datsegment.training.case import Case

MOST_NAMED = 10
SAME_PATIENT = 0.9  # The correlation of two scans on one grid.


@dataclass(frozen=True)
class Surveyed:
    case: Case
    overlaps: Array  # Voxels, by the value in the labels and by the old model's.
    by_old_model: list[list[Outline]]  # By frame.
    grid: Grid
    sample: Array
    scattered: set[int]  # The values that come in several sizeable pieces.

    @property
    def values(self) -> set[int]:
        return set(np.flatnonzero(self.overlaps.sum(axis=1)).tolist()) - {0}


def survey(cases: list[Case], old: Segmenter, declared: set[int] | None) -> list[Surveyed]:
    """Names all faulty cases at once. `declared` holds the values that the set says it has."""
    surveyed, faults = [], []
    with ProgressBar("Checking") as bar:
        for done, case in enumerate(cases):
            bar.show(done / len(cases))
            try:
                surveyed.append(_surveyed(case, old, declared))
            except InputError as error:
                faults.append(str(error) if case.name in str(error) else f"{case.name}: {error}")
    if faults:
        more = f" And {len(faults) - MOST_NAMED} more." * (len(faults) > MOST_NAMED)
        raise InputError(" ".join(faults[:MOST_NAMED]) + more)
    return surveyed


def patients_of(surveyed: list[Surveyed]) -> tuple[dict[str, str], list[str]]:
    """Each case's patient, and notices. One patient's scans may go by unrelated names."""
    by_name = {own.case.name: own.case.patient for own in surveyed}
    patients, notices = dict(by_name), []
    for number, own in enumerate(surveyed):
        twin = next((other for other in surveyed[:number] if _is_alike(own, other)), None)
        if twin and (old := patients[own.case.name]) != (new := patients[twin.case.name]):
            patients = {
                name: new if patient == old else patient for name, patient in patients.items()
            }
            notices.append(
                f"{twin.case.name} and {own.case.name} seem to be one patient, so they are kept "
                "on one side of the split."
            )
    if len(set(by_name.values())) < 2:
        raise InputError("Training needs a patient to learn from and one to compare on; add scans.")
    if len(set(patients.values())) < 2:
        return by_name, [
            "All the scans seem to be one patient's, who is then on both sides of the split: the "
            "comparison is no test."
        ]
    return patients, notices


def _surveyed(case: Case, old: Segmenter, declared: set[int] | None) -> Surveyed:
    image, labels = case.read_any(old.card.task)
    if not old.card.counts_findings and not all(frame.any() for frame in labels.voxels):
        raise InputError(f"{case.name} has an empty mask; label it or remove it.")
    found = old.segment(image).labels.voxels
    if old.card.counts_findings:
        found = found.clip(max=1)
    either = (labels.voxels | found) > 0
    pairs = labels.voxels[either].astype(np.intp) * 256 + found[either]
    overlaps = np.bincount(pairs, minlength=256**2).reshape(256, 256)
    outlines = [outlines_in(frame, old.card.labels) for frame in found]
    own = Surveyed(
        case, overlaps, outlines, image.grid, _sample(image), _scattered(labels, overlaps)
    )
    if declared is not None and (unknown := sorted(own.values - declared)):
        raise InputError(
            f"The labels of {case.name} hold the unknown values {unknown[:5]}; renumber them, or "
            "add them to structures.json."
        )
    return own


def _scattered(labels: Scan, overlaps: Array) -> set[int]:
    scattered = set()
    for value in np.flatnonzero(overlaps[1:].sum(axis=1)) + 1:
        if box := bounding_box(mask := labels.voxels[0] == value):
            sizes = np.bincount(pieces(mask[box]).ravel(), minlength=3)
            scattered |= {int(value)} if sizes[2] >= SIZEABLE_SHARE * sizes[1] else set()
    return scattered


def _sample(scan: Scan) -> Array:
    steps = [slice(None, None, 1 + side // 32) for side in scan.voxels.shape[1:]]
    return np.asarray(np.nan_to_num(scan.voxels[0][*steps]), np.float32)


def _is_alike(one: Surveyed, other: Surveyed) -> bool:
    if one.sample.shape != other.sample.shape or not one.grid.matches(other.grid):
        return False
    return bool(np.corrcoef(one.sample.ravel(), other.sample.ravel())[0, 1] > SAME_PATIENT)
