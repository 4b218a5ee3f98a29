"""Results as segmentation nodes, and those as files."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import slicer

from datsegment.errors import CannotWrite, InputError
from datsegment.files import written_whole
from datsegment.imaging.masks import bounding_box, whole
from datsegment.imaging.outline import NOWHERE, outlines_in
from datsegment.imaging.scan import Array, Grid
from datsegment.imaging.writing import FRAME_NAME, FRAME_SUFFIX
from datsegment.inference.result import Findings, Result
from DATSegmentLib.scene.segments import LABELMAP, SURFACE, labelmap_of, new_segment, segments_of
from DATSegmentLib.scene.sequences import frames_of, new_node, play_with
from DATSegmentLib.scene.volumes import grid_of_volume, is_in_scene, nodes_of, shape_of
from DATSegmentLib.steps import Steps, in_thread

SEGMENTATION = "vtkMRMLSegmentationNode"
MADE_BY = "DATSegment.Model"  # A node attribute.
# Several times faster than the default, after each edit too.
SURFACE_NETS = {"Conversion method": "1", "SurfaceNets smoothing": "1"}


def add_segmentation(volume: Any, result: Result, model_name: str) -> Steps[Any]:
    """Always a new node, so that no edit is overwritten. Earlier results are hidden."""
    frames = []
    for voxels in result.labels.voxels:
        frames.append(_empty_frame(volume))
        yield from _fill(frames[-1], voxels, result.labels.grid, result.findings)
    return (yield from _shown(volume, frames, model_name))


def open_segmentation(volume: Any, path: Path, is_cine: bool) -> Steps[Any]:
    stored = _read(path)
    if stored is None:
        raise InputError("The case's result is damaged; segment it again with --overwrite.")
    frames = [_empty_frame(volume) for _ in (frames_of(volume) if is_cine else [volume])]
    for segment_id, segment in segments_of(stored).items():
        named = FRAME_NAME.fullmatch(segment.GetName()) if len(frames) > 1 else None
        if len(frames) > 1 and not (named and 0 < int(named[2]) <= len(frames)):
            raise InputError(
                f"The segment '{segment.GetName()}' belongs to no frame; end its name as in "
                f"'{FRAME_SUFFIX}1'."
            )
        segment.SetName(named[1] if named else segment.GetName())
        yield
        _add(frames[int(named[2]) - 1 if named else 0], segment, named[1] if named else segment_id)
    return (yield from _shown(volume, frames, "review"))


def save_segmentation(frames: list[Any], path: Path) -> None:
    """By Slicer's own writer, which keeps overlaps and all tags. Frames become layers."""
    merged = slicer.vtkMRMLSegmentationNode()
    merged.GetSegmentation().CopyConversionParameters(frames[0].GetSegmentation())
    copies: dict[Any, Any] = defaultdict(slicer.vtkOrientedImageData)
    for number, frame in enumerate(frames, 1):
        for segment_id, segment in segments_of(frame).items():
            copy, layer = slicer.vtkSegment(), segment.GetRepresentation(LABELMAP)
            copy.DeepCopyMetadata(segment)
            copies[layer].ShallowCopy(layer)
            copy.AddRepresentation(LABELMAP, copies[layer])
            if len(frames) > 1:
                copy.SetName(f"{segment.GetName()}{FRAME_SUFFIX}{number}")
            merged.GetSegmentation().AddSegment(
                copy, f"{segment_id} {number}" if len(frames) > 1 else segment_id
            )
    with written_whole(path) as scratch:
        # ITK does not report a full disk.
        if not (_storage(scratch).WriteData(merged) and _read(scratch)):
            raise CannotWrite


def source_of(node: Any) -> Any:
    return node.GetNodeReference(node.GetReferenceImageGeometryReferenceRole())


def _read(path: Path) -> Any:
    scene = slicer.vtkMRMLScene()  # The reader adds display nodes to its node's scene.
    node = scene.AddNode(slicer.vtkMRMLSegmentationNode())
    return node if _storage(path).ReadData(node) else None


def _storage(path: Path) -> Any:
    storage = slicer.vtkMRMLSegmentationStorageNode()
    storage.SetFileName(str(path))
    return storage


def _empty_frame(volume: Any) -> Any:
    if not is_in_scene(volume):
        raise InputError("The volume was deleted; choose another.")
    node = new_node(volume.GetScene(), SEGMENTATION)
    geometry = labelmap_of(None, whole(shape_of(volume)), grid_of_volume(volume))
    converter = slicer.vtkSegmentationConverter
    reference = {"Reference image geometry": converter.SerializeImageGeometry(geometry)}
    for name, value in (SURFACE_NETS | reference).items():
        node.GetSegmentation().SetConversionParameter(name, value)
    return node


def _fill(node: Any, voxels: Array, grid: Grid, findings: Findings) -> Steps[None]:
    labels = [segment.label for segment in findings.segments]
    outlines = yield from in_thread(lambda: outlines_in(voxels, labels))
    box = bounding_box(voxels) or NOWHERE
    labelmap = labelmap_of(voxels[box], box, grid)
    for found, outline in zip(findings.segments, outlines, strict=True):
        yield
        _add(
            node,
            new_segment(found.label, labelmap, findings.tags_of(found, outline)),
            found.label.name,
        )


def _add(node: Any, segment: Any, segment_id: str) -> None:
    """With its surface, one segment at a time."""
    node.GetSegmentation().AddSegment(segment, segment_id)
    node.GetSegmentation().CreateRepresentation(SURFACE)


def _shown(volume: Any, frames: list[Any], model_name: str) -> Steps[Any]:
    yield
    scene, node = volume.GetScene(), _empty_frame(volume) if len(frames) > 1 else frames[0]
    if not is_in_scene(volume):
        raise InputError("The volume was deleted; choose another.")
    node.SetName(scene.GenerateUniqueName(f"{volume.GetName()} {model_name}"))
    for made in (node, *frames):
        made.SetAttribute(MADE_BY, model_name)
    earlier = [n for n in nodes_of(scene, SEGMENTATION) if source_of(n) is volume]
    if len(frames) > 1:
        yield from play_with(volume, node, frames)
    else:
        scene.AddNode(node)
    for other in earlier:
        if other.GetAttribute(MADE_BY):
            other.SetDisplayVisibility(False)
    node.CreateDefaultDisplayNodes()
    node.SetAndObserveTransformNodeID(volume.GetTransformNodeID())
    node.SetNodeReferenceID(node.GetReferenceImageGeometryReferenceRole(), volume.GetID())
    return node
