"""A place that the user points at: one point, or the corners of a box."""

import itertools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.scan import RAS_TO_LPS, Array

CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


@dataclass(frozen=True)
class Region:
    points_mm: tuple[tuple[float, float, float], ...]  # LPS


def region_of(points_mm: Array) -> Region:
    return Region(tuple((x, y, z) for x, y, z in np.reshape(points_mm, (-1, 3)).tolist()))


def parse_region(given: str | Path | Sequence[float | str]) -> Region:
    """Three numbers, six for two corners, or a file of Slicer's Markups."""
    text = str(given) if isinstance(given, str | Path) else " ".join(map(str, given))
    try:
        if text.lower().endswith(".json"):
            points = _from_markups(json.loads(Path(text).read_bytes()))
        else:
            points = np.array(re.split(r"[\s,]+", text.strip("()[] ")), float).reshape(-1, 3)
            if len(points) != 1:
                one, other = points
                points = (one + other) / 2 + CORNERS * (other - one)
        return region_of(np.asarray_chkfinite(points))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            "--roi is neither a point (x y z) nor a box (two corners), in LPS millimetres, nor a "
            ".mrk.json file with one point or ROI; give one of those."
        ) from error


def _from_markups(document: Any) -> Array:
    (markup,) = document["markups"]
    if markup["type"] == "ROI":
        rotation = np.reshape(markup.get("orientation", np.eye(3)), (3, 3))
        points = markup["center"] + CORNERS * markup["size"] @ rotation.T
    else:
        (point,) = markup["controlPoints"]
        points = np.array(point["position"], float).reshape(1, 3)
    return np.asarray(points * (RAS_TO_LPS if markup.get("coordinateSystem") == "RAS" else 1))
