"""On slicer-core: Slicer's own scene, storage and terminology logic."""

import numpy as np
import pytest
import SimpleITK as sitk
import slicer
from scipy import ndimage
from vtkmodules.util.numpy_support import vtk_to_numpy

import datsegment
from datsegment.batch.approved import add_approved_cases
from datsegment.batch.worklist import Worklist
from datsegment.errors import InputError
from datsegment.imaging import tags
from datsegment.imaging.labels import TERMINOLOGY
from datsegment.imaging.scan import Scan
from datsegment.imaging.writing import write_labels, write_scan
from DATSegmentLib.scene.borders import set_growth
from DATSegmentLib.scene.cases import open_case
from DATSegmentLib.scene.inputs import Inputs
from DATSegmentLib.scene.review import notes_of, review_of, start_review
from DATSegmentLib.scene.segmentations import add_segmentation, open_segmentation, save_segmentation
from DATSegmentLib.scene.segments import tags_of
from DATSegmentLib.scene.terminology import load_terminology
from DATSegmentLib.scene.volumes import scan_from_volume
from DATSegmentLib.steps import at_once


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
    return segmenter.segment(heart, keeps_scores=True)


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
    node = at_once(add_segmentation(volume, result, "cardiac"))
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
    first = at_once(add_segmentation(volume, result, "cardiac"))
    segments(first)[0].SetName("edited")
    second = at_once(add_segmentation(volume, result, "cardiac"))
    assert (segments(first)[0].GetName(), first.GetDisplayVisibility()) == ("edited", 0)
    assert second.GetName() != first.GetName() and second.GetDisplayVisibility()


def test_a_changed_or_deleted_volume_is_noticed(scene, volume):
    inputs = Inputs("cine", volume)
    stamp = inputs.stamp()
    inputs.check_unchanged(stamp)
    volume.GetImageData().SetScalarComponentFromDouble(0, 0, 0, 0, 999)
    volume.GetImageData().GetPointData().GetScalars().Modified()
    with pytest.raises(InputError, match="changed"):
        inputs.check_unchanged(stamp)
    scene.RemoveNode(volume)
    with pytest.raises(InputError, match="deleted"):
        inputs.check_unchanged(stamp)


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


@pytest.fixture
def review(volume, result):
    node = at_once(add_segmentation(volume, result, "cardiac"))
    notes = notes_of(result.findings)
    return start_review(node, Inputs("cine", volume), notes, result.scores.packed())


def states(review):
    return [segment.state for segment in at_once(review.snapshot()).findings.segments]


def test_the_scene_measures_as_the_command_does(review, result):
    assert at_once(review.snapshot()).findings.report() == result.findings.report()


def test_an_edit_ends_an_approval_and_spares_an_approved_neighbour(review):
    assert states(review) == ["automatic"] * 3
    review.approve(at_once(review.snapshot()), {"Myocardium"})
    set_growth(review, "Right ventricle", 4)
    assert states(review) == ["edited", "approved", "automatic"]
    set_growth(review, "Myocardium", -3)
    assert states(review) == ["edited"] * 3


@pytest.mark.parametrize("name", ["Myocardium", "myocardium"])
def test_two_segments_of_one_name_are_both_measured(review, result, name):
    segments(review.segmentation)[2].SetName(name)
    snapshot = at_once(review.snapshot())
    keys = [segment.label.key for segment in snapshot.findings.segments]
    assert keys == ["right_ventricle", "myocardium", "myocardium_(2)"]
    assert snapshot.findings.measurements == result.findings.measurements
    assert np.array_equal(snapshot.result().labels.voxels, result.labels.voxels)


def test_an_edit_by_another_program_ends_a_cases_approval(volume, tmp_path):
    datsegment.segment(tmp_path / "heart.nrrd", tmp_path / "results", "cardiac")
    worklist = Worklist(tmp_path / "results", tmp_path / "heart.nrrd")
    case = at_once(open_case(worklist, worklist.cases[0], volume, (0, 0)))
    case.approve()
    case.save()
    assert worklist.is_approved(case.record)
    assert add_approved_cases(worklist, tmp_path / "set") == 1
    image = sitk.ReadImage(case.file)
    image[0, 0, 0] = 3
    sitk.WriteImage(image, case.file)
    assert not worklist.is_approved(case.record)
    worklist.table_of(case.record).touch()
    assert add_approved_cases(worklist, tmp_path / "set") == 0


def test_states_and_outlines_survive_a_file(review, volume, tmp_path):
    set_growth(review, "Right ventricle", -3)
    review.approve(at_once(review.snapshot()), {"Left ventricle"})
    before = at_once(review.snapshot()).findings.segments
    save_segmentation(review.frames, tmp_path / "a.seg.nrrd")
    node = at_once(open_segmentation(volume, tmp_path / "a.seg.nrrd", False))
    assert at_once(review_of(node, volume).snapshot()).findings.segments == before
    assert tags_of(segments(node)[2])[tags.MODEL] == "Cardiac MRI (short-axis cine) 1.0"


def test_a_review_of_format_1_opens(scene, volume, review):
    notes = '{"task": "cine", "model": "M 1", "warnings": ["w"], "phases": [], "frame": 0, '
    review.node.SetParameter("notes", notes + '"body": [1.8, 80], "format": 1}')
    grid = "[[1, 1, 2], [0, 0, 0], [1, 0, 0, 0, 1, 0, 0, 0, 1]]"
    review.node.SetParameter("scores", f'[[1, 1, 2, 1, 1], {grid}, [3], "eAH73wAAAoABgA=="]')
    stored = review_of(review.segmentation, None)
    assert at_once(stored.snapshot()).findings.measurements["body_surface_m2"] == 2
    assert stored.scores.doubtful_slices() == [(0, 1)]


def test_a_result_of_release_0_2_is_reviewed_too(scene, volume, result, model, tmp_path):
    write_labels(result.labels, model.card.labels, tmp_path / "old.seg.nrrd")
    node = load(scene, "vtkMRMLSegmentationNode", tmp_path / "old.seg.nrrd")
    node.SetAttribute("DATSegment.Model", "cardiac")
    measured = at_once(review_of(node, volume).snapshot()).findings.measurements
    assert measured == result.findings.measurements


@pytest.mark.parametrize("seed", range(4))
def test_moving_borders_changes_only_what_is_near_the_heart(review, result, seed):
    random, near = np.random.default_rng(seed), result.labels.voxels[0] > 0
    near = ndimage.maximum_filter(near, (3, 19, 19))
    for name in random.choice(["Right ventricle", "Myocardium", "Left ventricle"], 3):
        before = at_once(review.snapshot()).result().labels.voxels[0]
        set_growth(review, str(name), float(random.choice([-3, -1, 2, 5])))
        snapshot = at_once(review.snapshot())
        after, (outlines,) = snapshot.result().labels.voxels[0], snapshot.outlines
        (value,) = (o.label.value for o in outlines if o.label.name == name)
        assert ((before == after) | (before == value) | (after == value)).all()
        assert sum(o.count for o in outlines) == np.count_nonzero(after[near])
    assert all(s.GetRepresentation("Closed surface") for s in segments(review.segmentation))


def test_a_result_is_not_measured_on_another_scan(scene, volume, result, model, tmp_path):
    write_labels(result.labels, model.card.labels, tmp_path / "a.seg.nrrd")
    node = load(scene, "vtkMRMLSegmentationNode", tmp_path / "a.seg.nrrd")
    node.SetAttribute("DATSegment.Model", "cardiac")
    volume.SetOrigin(5, 5, 5)
    assert review_of(node, volume) is None
