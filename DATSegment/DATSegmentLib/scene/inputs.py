"""The nodes that a model is run on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from datsegment.errors import InputError
from datsegment.imaging.phase_files import joined
from datsegment.imaging.region import CORNERS, Region, region_of
from datsegment.imaging.scan import RAS_TO_LPS, Scan
from datsegment.imaging.source import WANTED
from DATSegmentLib.scene.sequences import frames_of
from DATSegmentLib.scene.volumes import grid_of_volume, is_in_scene, scan_from_volume
from DATSegmentLib.steps import Steps, in_thread


@dataclass(frozen=True)
class Inputs:
    task: str
    volume: Any
    pre: Any = None
    late: Any = None

    @property
    def nodes(self) -> list[Any]:
        return [node for node in (self.pre, self.volume, self.late) if node is not None]

    @property
    def frames(self) -> list[Any]:
        """A model for single volumes takes the frame on show."""
        if WANTED[self.task].frames == "one":
            return [self.volume]
        return [frame for node in self.nodes for frame in frames_of(node)]

    def scan(self) -> Steps[Scan]:
        """A copy, since a playing sequence or a filter may replace the voxels."""
        if not all(map(is_in_scene, self.nodes)):
            raise InputError("The volume was deleted; choose another.")
        if len({node.GetTransformNodeID() for node in self.nodes}) > 1:
            raise InputError("The phases lie under different transforms; harden those first.")
        if len(set(self.nodes)) < len(self.nodes):
            raise InputError("One volume is chosen for two phases; choose each phase once.")
        parts = [scan_from_volume(frame) for frame in self.frames]
        reference = scan_from_volume(self.volume)
        return (yield from in_thread(lambda: joined(parts, reference)))

    def stamp(self) -> object:
        """Changes when Slicer is told that a frame's voxels did, or when a frame moves."""
        images = ((frame.GetImageData(), grid_of_volume(frame)) for frame in self.frames)
        return [(image and image.GetMTime(), grid) for image, grid in images]

    def check_unchanged(self, stamp: object) -> None:
        if not all(map(is_in_scene, self.nodes)):
            raise InputError("The volume was deleted while it was being segmented; choose another.")
        if self.stamp() != stamp:
            raise InputError(
                "The volume changed while it was being segmented; click Segment again."
            )


def region_from_markup(markup: Any, volume: Any) -> Region:
    """An ROI's corners, or a list's last point, in the volume's own space."""
    count = markup.GetNumberOfDefinedControlPoints()
    if not count:
        raise InputError("The point or ROI has not been placed; click in a slice to place it.")
    if markup.IsA("vtkMRMLMarkupsROINode"):
        matrix: vtkMatrix4x4 = markup.GetObjectToWorldMatrix()
        world = [matrix.MultiplyPoint([*corner, 1])[:3] for corner in CORNERS * markup.GetSize()]
    else:
        world = [tuple(markup.GetNthControlPointPositionWorld(count - 1))]
    points = [[0.0] * 3 for _ in world]
    for place, point in zip(world, points, strict=True):
        volume.TransformPointFromWorld(list(place), point)
    return region_of(np.array(points) * RAS_TO_LPS)
