"""A scan as a stack of slices, in an order that does not depend on how its file stores it."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.scan import Array, Grid, Scan

THICK_SLICE_RATIO = 1.5
THICKEST_SLAB_MM, AXIAL_BONUS = 40, 0.3


@dataclass(frozen=True)
class SliceStack:
    """`voxels` is [frame, slice, row, column]; `axes` and `flipped` say how it came about."""

    voxels: Array
    slice_mm: float
    pixel_mm: tuple[float, float]  # column, row
    axes: tuple[int, ...]
    flipped: tuple[int, ...]

    def arrange(self, scan_voxels: Array) -> Array:
        return arrays.flipped(arrays.transposed(scan_voxels, self.axes), self.flipped)

    def restore(self, stack_voxels: Array) -> Array:
        return np.ascontiguousarray(arrays.on_host(self._as_stored(stack_voxels)))

    def held(self, hold: Callable[[Array], Array]) -> "SliceStack":
        """With its voxels where `hold` puts them; they travel fastest in the order of the file."""
        return replace(self, voxels=self.arrange(hold(self._as_stored(self.voxels))))

    def _as_stored(self, stack_voxels: Array) -> Array:
        axes = tuple(np.argsort(self.axes).tolist())
        return arrays.transposed(arrays.flipped(stack_voxels, self.flipped), axes)

    def grid_in(self, scan_grid: Grid) -> Grid:
        """Where the stack's voxels lie in the patient."""
        steps, first = np.zeros((3, 3)), np.zeros(3)
        for place in (1, 2, 3):
            axis, is_flipped = 3 - self.axes[place], place in self.flipped
            steps[axis, 3 - place] = -1 if is_flipped else 1
            first[axis] = (self.voxels.shape[place] - 1) * is_flipped
        return scan_grid.part(first, steps)

    def grid_at(self, scan_grid: Grid, first_mm: Array, steps_mm: Array) -> Grid:
        """As `Grid.part`, in millimetres along the stack's columns, rows and slices."""
        spacing = np.array([*self.pixel_mm, self.slice_mm])
        return self.grid_in(scan_grid).part(first_mm / spacing, steps_mm / spacing[:, None])

    @property
    def centre_mm(self) -> tuple[float, float]:
        rows, columns = self.voxels.shape[2:]
        return (columns - 1) / 2 * self.pixel_mm[0], (rows - 1) / 2 * self.pixel_mm[1]


def stack_by_content(scan: Scan) -> SliceStack:
    """Order and flip the axes by where the scan is bright.

    Cardiac stacks lie any way in their plane and often carry no orientation, so the header
    cannot settle it. Every flipped or transposed copy of a scan gives the same stack.
    """
    spacing = dict(zip((3, 2, 1), scan.grid.spacing, strict=True))
    across = _slice_axis(spacing, scan.voxels.shape)
    bright = scan.voxels[:1] > scan.voxels[0].mean(dtype=np.float64)
    lean = {axis: _lean(bright, axis) for axis in spacing}
    in_plane = [axis for axis in spacing if axis != across]
    rows, columns = sorted(in_plane, key=lambda axis: abs(lean[axis]))
    axes = (0, across, rows, columns)
    flipped = tuple(place for place in (1, 2, 3) if lean[axes[place]] < 0)
    voxels = np.flip(scan.voxels.transpose(axes), flipped)
    return SliceStack(voxels, spacing[across], (spacing[columns], spacing[rows]), axes, flipped)


def stack_by_orientation(scan: Scan) -> SliceStack:
    """Slices from feet to head, rows from front to back, columns towards the patient's left."""
    direction = np.reshape(scan.grid.direction, (3, 3))
    x, y, z = max(
        itertools.permutations(range(3)), key=lambda order: abs(direction[range(3), order]).sum()
    )
    flipped = tuple(3 - lps for lps, axis in enumerate((x, y, z)) if direction[lps, axis] < 0)
    axes, spacing = (0, 3 - z, 3 - y, 3 - x), scan.grid.spacing
    voxels = np.flip(scan.voxels.transpose(axes), flipped)
    return SliceStack(voxels, spacing[z], (spacing[x], spacing[y]), axes, flipped)


def stack_as_acquired(scan: Scan) -> SliceStack:
    """As `stack_by_orientation`, but in the plane that is sharpest; axial where none is."""
    axial = stack_by_orientation(scan)
    spacing = dict(zip((1, 2, 3), (axial.slice_mm, *axial.pixel_mm[::-1]), strict=True))
    lengths = {axis: mm * axial.voxels.shape[axis] for axis, mm in spacing.items()}
    across = min(lengths, key=lengths.__getitem__)
    if lengths[across] > THICKEST_SLAB_MM:
        across = max(spacing, key=lambda axis: spacing[axis] * (1 + AXIAL_BONUS * (axis == 1)))
    order = {1: (0, 1, 2, 3), 2: (0, 2, 1, 3), 3: (0, 3, 2, 1)}[across]
    return SliceStack(
        axial.voxels.transpose(order),
        spacing[across],
        (spacing[order[3]], spacing[order[2]]),
        tuple(axial.axes[axis] for axis in order),
        tuple(order.index(axis) for axis in axial.flipped),
    )


def in_plane_rotation(angle: float) -> Array:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def neighbour_slices(count: int, slice_mm: float, context_mm: tuple[float, ...]) -> Array:
    """[slice, channel]: the slices that make each input. The end slices repeat."""
    offsets = [np.sign(mm) * max(1, round(abs(mm) / slice_mm)) for mm in context_mm]
    return np.asarray(np.arange(count)[:, None] + offsets, int).clip(0, count - 1)


def _slice_axis(spacing: dict[int, float], shape: tuple[int, ...]) -> int:
    thickest, second, _ = sorted(spacing, key=lambda axis: -spacing[axis])
    if spacing[thickest] > THICK_SLICE_RATIO * spacing[second]:
        return thickest
    # Resampled to even spacing: a stack is still much shorter than its slices are wide.
    return min(spacing, key=lambda axis: spacing[axis] * shape[axis])


def _lean(mask: Array, axis: int) -> int:
    """The mask's moment about the middle of an axis, in integers so that a flip negates it."""
    counts = mask.sum(axis=tuple(other for other in range(4) if other != axis))
    return int(counts @ (2 * np.arange(len(counts)) - len(counts) + 1))
