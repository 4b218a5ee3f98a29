"""The prepared training data: one compressed file that NumPy alone can read."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from datsegment.errors import InputError
from datsegment.files import written_whole
from datsegment.imaging.scan import Array
from datsegment.training.recipe import Recipe


@dataclass(frozen=True)
class View:
    """One volume around one window. `pixels` (0..255) and `classes` are [slice, row, column].

    The pixels of a DCE study are [slice, phase, row, column].
    """

    pixels: Array
    classes: Array
    pixel_mm: tuple[float, float]
    centre_mm: tuple[float, float]
    angle: float
    slice_mm: float
    is_search: bool
    is_validation: bool
    unlabelled: tuple[int, ...] = ()  # Classes that may lie anywhere in its background.


def write_cache(path: Path, views: list[View], recipe: Recipe) -> None:
    arrays: dict[str, Any] = {}
    rows = []
    for index, view in enumerate(views):
        row = dict(vars(view))
        # Differences between neighbouring pixels compress far better than the pixels.
        arrays[f"pixels{index}"] = np.diff(row.pop("pixels"), prepend=np.uint8(0))
        arrays[f"classes{index}"] = row.pop("classes")
        rows.append(row)
    header = json.dumps({"made_for": _made_for(recipe), "views": rows}).encode()
    with written_whole(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, header=np.frombuffer(header, np.uint8), **arrays)


def read_cache(path: Path, recipe: Recipe) -> list[View]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["made_for"] != _made_for(recipe):
                raise InputError(
                    f"{path.name} was prepared for another input, labels or split; "
                    "run 'datsegment prepare' with this recipe."
                )
            return [
                View(arrays[f"pixels{i}"].cumsum(-1, np.uint8), arrays[f"classes{i}"], **row)
                for i, row in enumerate(header["views"])
            ]
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path.name} is not a whole training cache; make one with 'datsegment prepare'."
        ) from error


def _made_for(recipe: Recipe) -> str:
    model = recipe.model
    split = [recipe.validate_every_nth_patient, *recipe.validation_patients]
    return json.dumps([asdict(model.input), model.class_values, *split])
