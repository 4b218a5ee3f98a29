"""What any scan must be before a model sees it."""

import math

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.scan import Array, Scan

MOST_VOXELS = 1_000_000_000
SPACING_RANGE_MM = (0.1, 30.0)


def check_size(size: tuple[int, ...]) -> None:
    if math.prod(size) > MOST_VOXELS:
        raise InputError(
            f"The scan has {' x '.join(map(str, size))} voxels, more than the limit of "
            f"{MOST_VOXELS:,}; crop or downsample it."
        )


def usable_scan(scan: Scan) -> Scan:
    check_size(scan.voxels.shape)
    scan = scan.with_voxels(_without_gaps(scan.voxels))
    spacing = scan.grid.spacing
    if not all(SPACING_RANGE_MM[0] <= mm <= SPACING_RANGE_MM[1] for mm in spacing):
        raise InputError(
            f"A voxel of {' x '.join(f'{mm:g}' for mm in spacing)} mm is not plausible; "
            "set the true spacing, in millimetres."
        )
    if min(scan.voxels.shape[1:]) < 2:
        raise InputError("The scan is a single slice; give the whole stack of slices.")
    if any(all((own == frame[0, 0, 0]).all() for own in frame) for frame in scan.voxels):
        raise InputError("The scan, or one of its frames, is blank; export it again.")
    return scan


def _without_gaps(voxels: Array) -> Array:
    """NaN and infinity mark voxels without signal, so they take the lowest value."""
    if voxels.dtype.kind != "f" or (finite := np.isfinite(voxels)).all():
        return voxels
    return np.where(finite, voxels, voxels[finite].min() if finite.any() else 0)
