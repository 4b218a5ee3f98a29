"""Voxels and their place in the patient, as one value."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Grid:
    """ITK's convention: LPS millimetres, axes in x, y, z order, `direction` row by row."""

    spacing: tuple[float, ...]
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)
    direction: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)

    @property
    def voxel_ml(self) -> float:
        return float(abs(np.linalg.det(self.axes))) / 1000

    @property
    def axes(self) -> Array:
        """Each column is the step from a voxel to the next along one axis."""
        return np.asarray(np.reshape(self.direction, (3, 3)) * self.spacing)


@dataclass(frozen=True)
class Scan:
    """An image or its labels. `voxels` is [frame, z, y, x]; a plain volume has one frame."""

    voxels: Array
    grid: Grid
    frame_spacing: float = 1.0

    @property
    def is_cine(self) -> bool:
        return len(self.voxels) > 1

    def with_voxels(self, voxels: Array) -> "Scan":
        return replace(self, voxels=voxels)
