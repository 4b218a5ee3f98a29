"""Synapse (BTCV) as its two public downloads lay it out."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.formats import case_name, image_files
from datsegment.imaging.scan import Grid, Scan
from datsegment.training.case import Case

# The challenge's 13 labels, by value, as the papers' eight.
PAPER_VALUES = np.array([0, 7, 4, 3, 2, 0, 5, 8, 1, 0, 0, 6, 0, 0], np.uint8)
SLICES_FOLDER, SPACING_FILE = "train_npz", "spacing.csv"
LOWEST_HU, HU_RANGE = -125, 400


@dataclass(frozen=True)
class RawCase(Case):
    def load(self, task: str) -> tuple[Scan, Scan]:
        image, labels = super().load(task)
        if not np.isin(labels.voxels.max(), range(len(PAPER_VALUES))):
            raise InputError(f"The labels of {self.name} are not Synapse's 13; download it again.")
        return image, labels.with_voxels(PAPER_VALUES[labels.voxels.astype(np.uint8)])


@dataclass(frozen=True)
class SlicedCase(Case):
    """TransUNet's files: transposed slices from 0 to 1, with no spacing."""

    spacing_mm: tuple[float, float, float]

    def load(self, task: str) -> tuple[Scan, Scan]:
        slices = []
        for path in self.images:
            with np.load(path, allow_pickle=False) as arrays:
                slices.append((arrays["image"].T, arrays["label"].T))
        grey, values = (np.stack(part)[None] for part in zip(*slices, strict=True))
        image = Scan(np.rint(grey * HU_RANGE + LOWEST_HU).astype(np.int16), Grid(self.spacing_mm))
        return image, image.with_voxels(values)


def synapse_cases(folder: Path) -> list[Case]:
    if (folder / SLICES_FOLDER).is_dir():
        return _sliced_cases(folder)
    raw = [
        own
        for own in (folder, folder / "Training", folder / "RawData" / "Training")
        if (own / "img").is_dir()
    ]
    return [
        RawCase(f"case{case_name(image)[3:]}", (image,), own / "label" / f"label{image.name[3:]}")
        for own in raw
        for image in image_files(own / "img")
    ]


def _sliced_cases(folder: Path) -> list[Case]:
    files = defaultdict(list)
    for path in sorted((folder / SLICES_FOLDER).glob("case*_slice*.npz")):
        files[path.name.partition("_")[0]].append(path)
    try:
        with (folder / SPACING_FILE).open(encoding="utf-8-sig", newline="") as table:
            rows = {row["case"]: row for row in csv.DictReader(table)}
        sizes = {n: (float(rows[n]["pixel_mm"]), float(rows[n]["slice_mm"])) for n in files}
    except (OSError, KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"TransUNet's slices hold no spacing; put {SPACING_FILE} beside {SLICES_FOLDER}/, with "
            "the columns case, pixel_mm and slice_mm, and a row for each case."
        ) from error
    return [SlicedCase(n, tuple(own), own[0], (sizes[n][0], *sizes[n])) for n, own in files.items()]
