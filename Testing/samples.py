"""The public scans beside the checkout, and ways to rearrange a scan."""

import itertools
import tarfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from datsegment.imaging.scan import Grid, Scan

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
ACDC_SCAN = "acdc/patient005/patient005_frame01.nii.gz"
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


def dice(one, other):
    return 2 * np.count_nonzero(one & other) / (np.count_nonzero(one) + np.count_nonzero(other))


def sunnybrook_cine(scratch):
    """The other site's study as one scan, on the grid of its experts' masks."""
    with tarfile.open(DATA / "cine" / "SCD0000101_dicom.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
    mask = sitk.ReadImage(DATA / "cine" / "SCD0000101_frame08_gt.nii.gz")
    by_slice = {}
    for path in scratch.rglob("*.dcm"):
        image = sitk.ReadImage(path)
        z = mask.TransformPhysicalPointToIndex(image.GetOrigin())[2]
        by_slice.setdefault(z, {})[float(image["0018|1060"])] = sitk.GetArrayFromImage(image)[0]
    voxels = [[frames[t] for t in sorted(frames)] for _, frames in sorted(by_slice.items())]
    grid = Grid(mask.GetSpacing(), mask.GetOrigin(), mask.GetDirection())
    return Scan(np.array(voxels).swapaxes(0, 1), grid)
