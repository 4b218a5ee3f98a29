"""The measurements of each task, for the command and the panel alike."""

from collections.abc import Sequence

import numpy as np

from datsegment.imaging.labels import Label
from datsegment.imaging.outline import Outline
from datsegment.imaging.scan import Array, Grid, Scan
from datsegment.measurements.cardiac import cardiac_measurements

Frames = Sequence[Sequence[Outline]]


def volumes_ml(frames: Frames, grid: Grid) -> dict[Label, Array]:
    """Each structure's volume in each frame."""
    volumes: dict[Label, Array] = {}
    for number, outlines in enumerate(frames):
        for outline in outlines:
            own = volumes.setdefault(outline.label, np.zeros(len(frames)))
            own[number] = outline.count * grid.voxel_ml
    return volumes


def measure(task: str, scan: Scan, frames: Frames, phases: Sequence[int] = ()) -> dict[str, float]:
    if task == "cine":
        return cardiac_measurements(volumes_ml(frames, scan.grid))
    outlines = [outline for outline in frames[0] if outline.mask.size]
    if task == "organs":
        return {
            f"{o.label.key}_mean_hu": float(scan.voxels[0][o.box][o.mask].mean(dtype=np.float64))
            for o in outlines
        }
    from datsegment.measurements.lesions import lesion_measurements  # SciPy is slow to import.

    return {
        f"{outline.label.key}_{name}": value
        for outline in outlines
        for name, value in lesion_measurements(outline, scan, phases).items()
    }
