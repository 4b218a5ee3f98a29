"""On slicer-core: Slicer's own scene, storage and terminology logic."""

import numpy as np
import pytest
import slicer
from vtkmodules.util.numpy_support import vtk_to_numpy

from datsegment.errors import InputError
from datsegment.imaging.labels import TERMINOLOGY
from datsegment.imaging.scan import Scan
from datsegment.imaging.writing import write_labels, write_scan
from DATSegmentLib.scene.segmentations import add_segmentation
from DATSegmentLib.scene.terminology import load_terminology
from DATSegmentLib.scene.volumes import check_unchanged, scan_from_volume


@pytest.fixture
def scene():
    scene, logic = slicer.vtkMRMLScene(), slicer.vtkSlicerSegmentationsModuleLogic()
    logic.SetMRMLScene(scene)  # Registers the conversion to surfaces, as the application does.
    return scene


def load(scene, kind, path):
    node = scene.AddNewNodeByClass(kind, "heart")
    node.AddDefaultStorageNode(str(path))
    assert node.GetStorageNode().ReadData(node)
    return node


@pytest.fixture
def volume(scene, heart, tmp_path):
    write_scan(heart, tmp_path / "heart.nrrd")
    return load(scene, "vtkMRMLScalarVolumeNode", tmp_path / "heart.nrrd")


@pytest.fixture(scope="module")
def result(segmenter, heart):
    return segmenter.segment(heart)


def segments(node):
    segmentation = node.GetSegmentation()
    return [segmentation.GetNthSegment(n) for n in range(segmentation.GetNumberOfSegments())]


def on_grid_of(volume, node, segment):
    """The segment's mask, resampled by Slicer through physical space."""
    logic, mask = slicer.vtkSlicerSegmentationsModuleLogic, slicer.vtkOrientedImageData()
    node.GetBinaryLabelmapRepresentation(
        node.GetSegmentation().GetSegmentIdBySegment(segment), mask
    )
    reference = logic.CreateOrientedImageDataFromVolumeNode(volume, volume.GetParentTransformNode())
    slicer.vtkOrientedImageDataResample.ResampleOrientedImageToReferenceOrientedImage(
        mask, reference, mask
    )
    return vtk_to_numpy(mask.GetPointData().GetScalars()) > 0


def assert_holds(node, volume, result, model):
    logic = slicer.vtkSlicerTerminologiesModuleLogic()
    load_terminology(logic)
    for segment, label in zip(segments(node), model.card.labels, strict=True):
        assert segment.GetName() == label.name
        assert segment.GetColor() == pytest.approx(label.rgb, abs=1e-5)
        entry = slicer.vtkSlicerTerminologyEntry()
        assert logic.DeserializeTerminologyEntry(segment.GetTerminology(), entry)
        assert entry.GetTypeObject().GetCodeValue() == label.snomed.code
        assert logic.UpdateEntryFromLoadedTerminologies(entry, [TERMINOLOGY], [])
        assert entry.GetTypeObject().GetRecommendedDisplayRGBValue() == label.colour
        expected = result.labels.voxels.ravel() == label.value
        assert np.array_equal(on_grid_of(volume, node, segment), expected)


def test_a_volume_node_gives_the_scan_that_its_file_gives(volume, heart):
    scan = scan_from_volume(volume)
    assert np.array_equal(scan.voxels, heart.voxels)
    assert np.allclose(scan.grid.axes, heart.grid.axes)
    assert np.allclose(scan.grid.origin, heart.grid.origin)


def test_a_result_lies_on_its_volume_under_its_transform(scene, volume, result, model):
    transform = scene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    volume.SetAndObserveTransformNodeID(transform.GetID())
    node = add_segmentation(volume, result, "cardiac")
    assert node.GetParentTransformNode() is transform
    assert_holds(node, volume, result, model)
    assert all(s.GetRepresentation("Closed surface").GetNumberOfPoints() for s in segments(node))


def test_slicer_reads_the_commands_file(scene, volume, result, model, tmp_path):
    write_labels(result.labels, model.card.labels, tmp_path / "heart.seg.nrrd")
    node = load(scene, "vtkMRMLSegmentationNode", tmp_path / "heart.seg.nrrd")
    assert_holds(node, volume, result, model)


def test_slicer_reads_each_frame_of_a_cine(scene, volume, result, model, tmp_path):
    frames = np.concatenate([result.labels.voxels, result.labels.voxels[:, ::-1]])
    write_labels(Scan(frames, result.labels.grid), model.card.labels, tmp_path / "cine.seg.nrrd")
    node = load(scene, "vtkMRMLSegmentationNode", tmp_path / "cine.seg.nrrd")
    last = segments(node)[-1]
    assert last.GetName() == "Left ventricle, frame 2"
    assert np.array_equal(on_grid_of(volume, node, last), frames[1].ravel() == 3)


def test_a_second_result_hides_the_first_and_keeps_its_edits(volume, result):
    first = add_segmentation(volume, result, "cardiac")
    segments(first)[0].SetName("edited")
    second = add_segmentation(volume, result, "cardiac")
    assert (segments(first)[0].GetName(), first.GetDisplayVisibility()) == ("edited", 0)
    assert second.GetName() != first.GetName() and second.GetDisplayVisibility()


def test_a_changed_or_deleted_volume_is_noticed(scene, volume):
    scan = scan_from_volume(volume)
    check_unchanged(volume, scan)
    volume.GetImageData().SetScalarComponentFromDouble(0, 0, 0, 0, 999)
    with pytest.raises(InputError, match="changed"):
        check_unchanged(volume, scan)
    scene.RemoveNode(volume)
    with pytest.raises(InputError, match="deleted"):
        check_unchanged(volume, scan)


def test_an_empty_volume_is_refused(scene):
    with pytest.raises(InputError, match="empty"):
        scan_from_volume(scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode"))


def test_slicer_knows_the_organs_codes_sides_and_colours(abdomen):
    logic = slicer.vtkSlicerTerminologiesModuleLogic()
    load_terminology(logic)
    for label in abdomen.card.labels:
        entry = slicer.vtkSlicerTerminologyEntry()
        assert logic.DeserializeTerminologyEntry(label.terminology_entry, entry)
        assert logic.UpdateEntryFromLoadedTerminologies(entry, [TERMINOLOGY], [])
        named = entry.GetTypeModifierObject() if label.side else entry.GetTypeObject()
        assert (named.GetSlicerLabel(), named.GetRecommendedDisplayRGBValue()) == (
            label.name,
            label.colour,
        )
