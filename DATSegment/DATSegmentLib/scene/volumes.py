"""Volume nodes as scans."""

from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from datsegment.errors import InputError
from datsegment.imaging.checks import check_size
from datsegment.imaging.hounsfield import is_in_hounsfield_units
from datsegment.imaging.scan import Array, Grid, Scan

RAS_TO_LPS = np.array([-1.0, -1.0, 1.0])


def scan_from_volume(volume: Any) -> Scan:
    """A copy, in the volume's own space: the result goes under the same parent transform."""
    matrix = ijk_to_ras(volume)
    lps = RAS_TO_LPS[:, None] * [[matrix.GetElement(r, c) for c in range(4)] for r in range(3)]
    spacing = np.linalg.norm(lps[:, :3], axis=0)
    parts = (spacing, lps[:, 3], lps[:, :3] / spacing)
    return Scan(_voxels(volume).copy(), Grid(*(tuple(part.ravel().tolist()) for part in parts)))


def check_unchanged(volume: Any, scan: Scan) -> None:
    """A playing sequence or a filter may replace the voxels while the worker runs."""
    if volume.GetScene() is None or not volume.GetScene().IsNodePresent(volume):
        raise InputError("The volume was deleted while it was being segmented; choose another.")
    if not np.array_equal(_voxels(volume), scan.voxels, equal_nan=True):
        raise InputError("The volume changed while it was being segmented; click Segment again.")


def likely_task(volume: Any) -> str | None:
    if volume is None:
        return None
    try:
        return "organs" if is_in_hounsfield_units(_voxels(volume)[0]) else "cine"
    except InputError:
        return None


def ijk_to_ras(volume: Any) -> vtkMatrix4x4:
    matrix = vtkMatrix4x4()
    volume.GetIJKToRASMatrix(matrix)
    return matrix


def _voxels(volume: Any) -> Array:
    image = volume.GetImageData()
    if image is None or not image.GetNumberOfPoints():
        raise InputError("The volume is empty; load a scan and choose it.")
    if image.GetNumberOfScalarComponents() > 1:
        raise InputError("The volume has several values in each voxel; choose a grey image.")
    check_size(image.GetDimensions())
    voxels: Array = vtk_to_numpy(image.GetPointData().GetScalars())
    return voxels.reshape(1, *image.GetDimensions()[::-1])
