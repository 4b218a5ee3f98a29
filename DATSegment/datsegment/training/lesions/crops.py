"""BreastDCEDL's crops: slices around a tumour, with its box and sometimes its area."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from datsegment.errors import InputError
from datsegment.imaging.scan import Array, Grid, Scan

CROPS_FOLDER, TABLE_FILE = "breast-crops", "slices.csv"
CROP_MM = 80.0


@dataclass(frozen=True)
class CroppedPatient:
    name: str
    is_test: bool
    files: tuple[Path, ...]
    slice_mm: float  # Between the crops, which skip slices.
    boxes: Array  # [slice, (x, y, width, height)], in pixels.
    areas_mm2: Array | None  # With them, each box fits its slice; without, the whole tumour.

    def read(self) -> Scan:
        """The frames are the phases before contrast, early and late."""
        pixels = np.stack([np.asarray(Image.open(file).convert("RGB")) for file in self.files])
        pixel_mm = CROP_MM / pixels.shape[2]
        return Scan(np.moveaxis(pixels, -1, 0), Grid((pixel_mm, pixel_mm, self.slice_mm)))

    def in_boxes(self, shape: tuple[int, ...]) -> Array:
        x, y, width, height = self.boxes.T[:, :, None, None]
        rows, columns = np.indices(shape) + 0.5
        inside = (columns >= x) & (columns <= x + width) & (rows >= y) & (rows <= y + height)
        return np.asarray(inside)


def crops_folder(data: Path) -> Path | None:
    return next((f for f in (data, data / CROPS_FOLDER) if (f / TABLE_FILE).is_file()), None)


def find_patients(folder: Path) -> list[CroppedPatient]:
    by_patient = defaultdict(list)
    try:
        with (folder / TABLE_FILE).open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                by_patient[row["patient"]].append(row)
        return [_patient(name, rows, folder) for name, rows in sorted(by_patient.items())]
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"{TABLE_FILE} is not the table of the breast crops ({error}); copy it again."
        ) from error


def _patient(name: str, rows: list[dict[str, str]], folder: Path) -> CroppedPatient:
    def column(key: str) -> Array:
        return np.array([float(row[key]) for row in rows])

    step = np.ptp(column("slice_index")) / max(1, len(rows) - 1) or 1
    return CroppedPatient(
        name,
        rows[0]["split"] == "test",
        tuple(folder / "images" / row["file"] for row in rows),
        float(step * column("slice_mm")[0]),
        np.column_stack([column(f"box_{part}") for part in "xywh"]),
        column("tumour_mm2") if all(row["tumour_mm2"] for row in rows) else None,
    )
