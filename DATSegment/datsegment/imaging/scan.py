"""Voxels and their place in the patient, as one value."""

import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
RAS_TO_LPS = np.array([-1.0, -1.0, 1.0])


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

    def to_mm(self, indices: Array) -> Array:
        return np.asarray(indices @ self.axes.T + self.origin)

    def to_index(self, places_mm: Array) -> Array:
        return np.asarray((places_mm - self.origin) @ np.linalg.inv(self.axes).T)

    def matches(self, other: "Grid", step_mm: float = 0.001) -> bool:
        same_place = np.allclose(self.origin, other.origin, atol=0.1)
        return same_place and np.allclose(self.axes, other.axes, atol=step_mm)

    def part(self, first: ArrayLike, steps: Array | None = None) -> "Grid":
        """The grid that starts at an index, and whose axes are the columns of `steps`."""
        axes = self.axes if steps is None else self.axes @ steps
        return grid_of(axes, self.to_mm(np.asarray(first)))


def grid_of(axes: Array, origin: Array) -> Grid:
    spacing = np.linalg.norm(axes, axis=0)
    return Grid(*(tuple(part.ravel().tolist()) for part in (spacing, origin, axes / spacing)))


@dataclass(frozen=True)
class Scan:
    """An image or its labels. `voxels` is [frame, z, y, x]; a plain volume has one frame."""

    voxels: Array
    grid: Grid
    frame_spacing: float = 1.0

    @property
    def is_cine(self) -> bool:
        return len(self.voxels) > 1

    def fingerprint(self) -> str:
        grid = np.array([*self.grid.origin, *self.grid.axes.ravel()], np.float32)
        return f"{zlib.crc32(np.ascontiguousarray(self.voxels).data, zlib.crc32(grid.data)):08x}"

    def with_voxels(self, voxels: Array) -> "Scan":
        return replace(self, voxels=voxels)
