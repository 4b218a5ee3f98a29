"""One labelled scan."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.reading import read_scan, read_study
from datsegment.imaging.scan import Scan
from datsegment.imaging.source import WANTED
from datsegment.inference.card import Card

ROUNDED_STEP_MM = 0.01  # Labelling tools write the spacing with fewer digits.


@dataclass(frozen=True)
class Case:
    name: str
    images: tuple[Path, ...]  # One, or the phases of a DCE study.
    labels: Path

    @property
    def patient(self) -> str:
        """Frames of one heart are named `<patient>_frame<number>`."""
        return re.sub(r"_frame\d+$", "", self.name)

    def read(self, card: Card) -> tuple[Scan, Scan]:
        image, labels = self.read_any(card.task)
        if unknown := np.setdiff1d(labels.voxels[labels.voxels != 0], card.class_values).tolist():
            raise InputError(
                f"The labels of {self.name} hold the values {unknown[:5]}, and the model has only "
                f"{card.class_values}; renumber them."
            )
        return image, labels

    def read_any(self, task: str) -> tuple[Scan, Scan]:
        """Whichever values the labels have."""
        image, labels = self.load(task)
        frames = len(image.voxels)
        if WANTED[task].frames == "phases":  # Lesions are numbered, and are all of one class.
            frames, labels = 1, labels.with_voxels(labels.voxels != 0)
        same_shape = labels.voxels.shape == (frames, *image.voxels.shape[1:])
        if not (same_shape and image.grid.matches(labels.grid, ROUNDED_STEP_MM)):
            raise InputError(
                f"The labels of {self.name} are not on its image's grid; resample them to it."
            )
        values = np.nan_to_num(labels.voxels).astype(np.uint8)
        if not np.array_equal(values, labels.voxels):
            raise InputError(
                f"The labels of {self.name} hold values other than whole numbers from 0 to 255; "
                "renumber them."
            )
        return image, labels.with_voxels(values)

    def load(self, task: str) -> tuple[Scan, Scan]:
        if len(self.images) > 1 and WANTED[task].frames != "phases":
            raise InputError(f"{self.name} has several channels and the model takes one; keep one.")
        return read_study(self.images, WANTED[task]).scan, read_scan(self.labels)
