"""Finding the labelled cases in a folder, and splitting them by patient."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.formats import case_name, image_files
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Scan
from datsegment.inference.card import Card


@dataclass(frozen=True)
class Case:
    name: str
    image: Path
    labels: Path

    @property
    def patient(self) -> str:
        """Frames of one heart are named `<patient>_frame<number>`."""
        return re.sub(r"_frame\d+$", "", self.name)

    def read(self, card: Card) -> tuple[Scan, Scan]:
        image, labels = read_scan(self.image), read_scan(self.labels)
        same_place = np.allclose(image.grid.origin, labels.grid.origin, atol=0.1)
        same_axes = np.allclose(image.grid.axes, labels.grid.axes, atol=0.01)
        if image.voxels.shape != labels.voxels.shape or not (same_place and same_axes):
            raise InputError(
                f"The labels of {self.name} are not on its image's grid; resample them to it."
            )
        if unknown := np.setdiff1d(labels.voxels[labels.voxels != 0], card.class_values).tolist():
            raise InputError(
                f"The labels of {self.name} hold the values {unknown[:5]}, and the model has only "
                f"{card.class_values}; renumber them."
            )
        return image, labels.with_voxels(labels.voxels.astype(np.uint8))


def find_cases(folder: Path) -> list[Case]:
    if (folder / "images").is_dir():
        cases = _paired(folder / "images", folder / "labels", channel="")
    elif (folder / "imagesTr").is_dir():
        cases = _paired(folder / "imagesTr", folder / "labelsTr", channel="_0000")
    else:
        cases = _acdc(folder / "training" if (folder / "training").is_dir() else folder)
    if not cases:
        raise InputError(
            f"There are no labelled scans in '{folder.name}'; give a folder with images/ and "
            "labels/, or one in the ACDC or nnU-Net layout."
        )
    return cases


def validation_cases(cases: list[Case], every_nth: int, named: Collection[str] = ()) -> list[Case]:
    """Those of the named patients; failing them, of every nth patient by name, or the last."""
    patients = sorted({case.patient for case in cases})
    held_out = set(named).intersection(patients) or set(
        patients[every_nth - 1 :: every_nth] or patients[-1:]
    )
    return [case for case in cases if case.patient in held_out]


def _paired(images: Path, labels: Path, channel: str) -> list[Case]:
    label_files = {case_name(path): path for path in image_files(labels)}
    cases = []
    for image in image_files(images):
        name = case_name(image).removesuffix(channel)
        if name not in label_files:
            raise InputError(
                f"{image.name} has no file of the same name in {labels.name}/; add or remove it."
            )
        cases.append(Case(name, image, label_files[name]))
    return cases


def _acdc(folder: Path) -> list[Case]:
    return [
        Case(case_name(labels)[:-3], labels.with_name(labels.name.replace("_gt.", ".")), labels)
        for labels in sorted(folder.glob("*/[!.]*_gt.nii*"))
    ]
