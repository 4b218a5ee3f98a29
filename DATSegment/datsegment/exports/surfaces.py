"""Closed, smooth surfaces of the structures, in LPS millimetres, as STL or OBJ."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D, vtkWindowedSincPolyDataFilter

from datsegment.imaging.labels import Label
from datsegment.imaging.masks import bounding_box
from datsegment.imaging.scan import Array, Grid

SPACE = "SPACE=LPS"  # Slicer looks for this in a model's header.
SMOOTHING_STEPS, PASS_BAND = 20, 0.02
STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


@dataclass(frozen=True)
class Surface:
    points: Array
    triangles: Array  # Anticlockwise, seen from outside.


def surface_of(mask: Array, grid: Grid) -> Surface:
    box = bounding_box(mask)
    if box is None:
        return Surface(np.zeros((0, 3)), np.zeros((0, 3), int))
    padded = np.pad(mask[box], 1).astype(np.float32)
    image = vtkImageData()
    image.SetDimensions(padded.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(padded.ravel()))
    contour, smoother = vtkFlyingEdges3D(), vtkWindowedSincPolyDataFilter()
    contour.SetInputData(image)
    contour.SetValue(0, 0.5)
    contour.ComputeNormalsOff()
    smoother.SetInputConnection(contour.GetOutputPort())
    smoother.SetNumberOfIterations(SMOOTHING_STEPS)
    smoother.SetPassBand(PASS_BAND)
    smoother.NormalizeCoordinatesOn()
    smoother.Update()
    mesh = smoother.GetOutput()
    voxels = vtk_to_numpy(mesh.GetPoints().GetData()) + [side.start - 1 for side in box[::-1]]
    triangles = vtk_to_numpy(mesh.GetPolys().GetConnectivityArray()).reshape(-1, 3).copy()
    mirrored = np.linalg.det(grid.axes) < 0
    return Surface(grid.to_mm(voxels), triangles[:, :: -1 if mirrored else 1])


def write_stl(surfaces: Mapping[Label, Surface], path: Path) -> None:
    with path.open("wb") as file:
        file.write(f"DATSegment {SPACE}".encode().ljust(80))
        file.write(sum(len(s.triangles) for s in surfaces.values()).to_bytes(4, "little"))
        for surface in surfaces.values():
            rows = np.zeros(len(surface.triangles), STL_TRIANGLE)
            rows["corners"] = corners = surface.points[surface.triangles]
            normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
            rows["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
            file.write(rows.tobytes())


def write_obj(surfaces: Mapping[Label, Surface], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(f"# DATSegment {SPACE}\n")
        first = 1
        for label, surface in surfaces.items():
            points, triangles = surface.points, surface.triangles + first
            file.write(f"o {label.key}\n")
            file.write("v %.3f %.3f %.3f\n" * len(points) % tuple(points.ravel().tolist()))
            file.write("f %d %d %d\n" * len(triangles) % tuple(triangles.ravel().tolist()))
            first += len(points)
