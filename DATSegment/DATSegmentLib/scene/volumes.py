"""Volume nodes as scans, and scans as volume nodes."""

from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from datsegment.errors import InputError
from datsegment.imaging.checks import check_size
from datsegment.imaging.hounsfield import is_in_hounsfield_units
from datsegment.imaging.scan import RAS_TO_LPS, Array, Grid, Scan, grid_of

THINNEST_CINE_SLICE_MM = 4.5


def scan_from_volume(volume: Any) -> Scan:
    """Not a copy. It is in the volume's own space: a result goes under the same transform."""
    return Scan(_voxels(volume), grid_of_volume(volume))


def grid_of_volume(volume: Any) -> Grid:
    matrix = vtkMatrix4x4()
    volume.GetIJKToRASMatrix(matrix)
    return grid_of_matrix(matrix)


def shape_of(volume: Any) -> tuple[int, ...]:
    return tuple(volume.GetImageData().GetDimensions()[::-1])


def grid_of_matrix(matrix: vtkMatrix4x4) -> Grid:
    lps = RAS_TO_LPS[:, None] * [[matrix.GetElement(r, c) for c in range(4)] for r in range(3)]
    return grid_of(lps[:, :3], lps[:, 3])


def matrix_of(grid: Grid) -> vtkMatrix4x4:
    ras = RAS_TO_LPS[:, None] * np.column_stack([grid.axes, grid.origin])
    matrix = vtkMatrix4x4()
    matrix.DeepCopy([*ras.ravel(), 0, 0, 0, 1])
    return matrix


def set_voxels(volume: Any, voxels: Array, grid: Grid) -> None:
    image = vtkImageData()
    image.SetDimensions(voxels.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(voxels.ravel(), deep=True))
    volume.SetIJKToRASMatrix(matrix_of(grid))
    volume.SetAndObserveImageData(image)


def to_world(volume: Any, place_mm: Array) -> list[float]:
    """From LPS in the volume's own space to the views' RAS."""
    world = [0.0] * 3
    volume.TransformPointToWorld((place_mm * RAS_TO_LPS).tolist(), world)
    return world


def is_in_scene(node: Any) -> bool:
    return bool(node is not None and node.GetScene() and node.GetScene().IsNodePresent(node))


def nodes_of(scene: Any, kind: str) -> list[Any]:
    nodes = scene.GetNodesByClass(kind)
    nodes.UnRegister(None)
    return list(nodes)


def likely_task(volume: Any) -> str | None:
    try:
        scan = scan_from_volume(volume)
    except InputError:
        return None
    if is_in_hounsfield_units(scan.voxels[0]):
        return "organs"
    return "cine" if max(scan.grid.spacing) > THINNEST_CINE_SLICE_MM else "lesions"


def _voxels(volume: Any) -> Array:
    """A MultiVolume keeps its frames as the components of a voxel."""
    image = volume.GetImageData() if volume else None
    if image is None or not image.GetNumberOfPoints():
        raise InputError("The volume is empty; load a scan and choose it.")
    frames = image.GetNumberOfScalarComponents()
    if frames > 1 and not volume.GetAttribute("MultiVolume.NumberOfFrames"):
        raise InputError("The volume has several values in each voxel; choose a grey image.")
    check_size((*image.GetDimensions(), frames) if frames > 1 else image.GetDimensions())
    voxels: Array = vtk_to_numpy(image.GetPointData().GetScalars())
    return np.moveaxis(voxels.reshape(*shape_of(volume), frames), -1, 0)
