"""Size and kinetics of each lesion."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull, distance

from datsegment.imaging.masks import grown
from datsegment.imaging.outline import Outline
from datsegment.imaging.scan import Array, Grid, Scan

PLATEAU = 0.1  # BI-RADS: the signal changes by at most a tenth after the early phase.


def lesion_measurements(outline: Outline, scan: Scan, phases: Sequence[int]) -> dict[str, float]:
    """`phases` are frames: the one before contrast, then those after it. It may be empty."""
    signal = np.array([scan.voxels[n][outline.box][outline.mask] for n in phases], float)
    size = {"longest_diameter_mm": longest_diameter_mm(outline.mask, scan.grid)}
    return size | (kinetics(signal) if phases else {})


def longest_diameter_mm(mask: Array, grid: Grid) -> float:
    """In any direction, between the middles of the outermost voxels; at least one voxel."""
    rim = mask & grown(np.pad(~mask, 1, constant_values=True), (0, 1, 2))[1:-1, 1:-1, 1:-1]
    points = grid.to_mm(np.argwhere(rim)[:, ::-1])
    if len(points) > 100:
        points = points[ConvexHull(points, qhull_options="QJ").vertices]  # QJ: it may be flat.
    return float(distance.pdist(points).max(initial=min(grid.spacing)))


def kinetics(signal: Array) -> dict[str, float]:
    """`signal` is [phase, voxel]."""
    before, *after = np.nanmean(signal, axis=1)
    if not before > 0:
        return {}
    values = {
        f"enhancement_{number}_percent": float(100 * (mean / before - 1))
        for number, mean in enumerate(after, 1)
    }
    if len(after) > 1:
        early, late = signal[1], signal[-1]
        rises, falls = late > (1 + PLATEAU) * early, late < (1 - PLATEAU) * early
        shares = {"persistent": rises, "plateau": ~rises & ~falls, "washout": falls & ~rises}
        values |= {f"{name}_percent": float(100 * own.mean()) for name, own in shares.items()}
    return values
