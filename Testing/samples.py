"""The public scans beside the checkout, and ways to rearrange a scan."""

import itertools
from pathlib import Path

import numpy as np

from datsegment.imaging.scan import Grid, Scan

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
ACDC_SCAN = "acdc/patient005/patient005_frame01.nii.gz"
CT_SCAN = "ct/ct_3mm.nii.gz"
OBLIQUE = Grid(
    (1.5, 1.5, 10.0), (12.0, -30.0, 7.5), (0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6)
)
ARRANGEMENTS = [
    (order, flips)
    for order in itertools.permutations((1, 2, 3))
    for count in range(4)
    for flips in itertools.combinations((1, 2, 3), count)
]


def rearranged(scan, order, flips):
    """The same voxels stored another way, with no direction in the header to say so."""
    spacing = tuple(scan.grid.spacing[3 - axis] for axis in reversed(order))
    return Scan(np.flip(scan.voxels.transpose(0, *order), flips), Grid(spacing))


def reoriented(scan, order, flips):
    """The same patient stored another way, with the header to say so."""
    axes, origin = scan.grid.axes[:, [3 - axis for axis in reversed(order)]], scan.grid.origin
    stored = rearranged(scan, order, flips)
    for axis in flips:
        origin = origin + axes[:, 3 - axis] * (stored.voxels.shape[axis] - 1)
        axes[:, 3 - axis] *= -1
    direction = tuple((axes / stored.grid.spacing).ravel())
    return Scan(stored.voxels, Grid(stored.grid.spacing, tuple(origin), direction))


def dice(one, other):
    return 2 * np.count_nonzero(one & other) / (np.count_nonzero(one) + np.count_nonzero(other))
