from dataclasses import replace

import highdicom
import numpy as np
import pytest
from vtkmodules.vtkFiltersCore import vtkFeatureEdges
from vtkmodules.vtkIOGeometry import vtkOBJReader, vtkSTLReader

import datsegment
from datsegment.exports.dicom_seg import write_dicom_seg
from datsegment.exports.overview import overview_of
from datsegment.exports.surfaces import surface_of
from datsegment.imaging.phantom import beating_heart
from datsegment.imaging.reading import read_scan, read_source
from datsegment.imaging.scan import Scan
from datsegment.imaging.source import Wanted
from datsegment.inference.result import Findings, Result, Segment
from dicom_files import enhanced, headers, save
from samples import OBLIQUE


def labels_by_source(path, made):
    segmentation = highdicom.seg.segread(path)
    uids = [made[0, z].SOPInstanceUID for z in range(len(made))]
    return segmentation, segmentation.get_pixels_by_source_instance(
        uids, combine_segments=True, assert_missing_frames_are_empty=True
    )


def test_a_dicom_seg_refers_to_its_images_and_loads_back(heart, segmenter, tmp_path):
    save(made := headers(heart), tmp_path / "in")
    datsegment.segment(tmp_path / "in", tmp_path / "out.dcm", "cardiac")
    segmentation, labels = labels_by_source(tmp_path / "out.dcm", made)
    assert np.array_equal(labels, segmenter.segment(read_scan(tmp_path / "in")).labels.voxels[0])
    assert {s.SegmentAlgorithmType for s in segmentation.SegmentSequence} == {"AUTOMATIC"}
    assert segmentation.get_segment_description(2).segmented_property_type.value == "49848007"
    assert segmentation.StudyInstanceUID == made[0, 0].StudyInstanceUID


def test_a_seg_of_tilted_slices_lies_on_their_own_pixels_and_keeps_the_side(model, tmp_path):
    true = np.zeros((1, 6, 20, 20), np.uint8)
    true[0, 1:5, 5:12, 8:15] = 7
    made = headers(Scan(true, replace(OBLIQUE, direction=(1, 0, 0, 0, 1, 0.3, 0, 0, 1))))
    save(made, tmp_path / "in")
    source = read_source(tmp_path / "in", Wanted())
    label = replace(model.card.labels[0], value=7, side="left")
    write_dicom_seg(
        source.scan.voxels[0], [label], source.dicom, Findings((), (), {}), tmp_path / "out.dcm"
    )
    segmentation, labels = labels_by_source(tmp_path / "out.dcm", made)
    assert source.scan.voxels.shape[2] > 20 and np.array_equal(labels, true[0] // 7)
    (kind,) = segmentation.SegmentSequence[0].SegmentedPropertyTypeCodeSequence
    assert kind.SegmentedPropertyTypeModifierCodeSequence[0].CodeValue == "7771000"


def test_a_seg_of_an_enhanced_file(heart, tmp_path):
    whole = enhanced(made := headers(heart))
    whole.save_as(tmp_path / "in.dcm", enforce_file_format=True)
    datsegment.segment(tmp_path / "in.dcm", tmp_path / "out.dcm", "cardiac")
    datsegment.segment(tmp_path / "in.dcm", tmp_path / "out.nrrd", "cardiac")
    labels = highdicom.seg.segread(tmp_path / "out.dcm").get_pixels_by_source_frame(
        whole.SOPInstanceUID,
        list(range(1, 10)),
        combine_segments=True,
        assert_missing_frames_are_empty=True,
    )
    assert np.array_equal(labels, read_scan(tmp_path / "out.nrrd").voxels[0, [z for _, z in made]])


def test_a_seg_of_a_cine_is_of_end_diastole_and_says_so(tmp_path):
    cine = beating_heart(2)[0]
    save(made := headers(Scan(cine.voxels[::-1], OBLIQUE)), tmp_path / "in")
    report = datsegment.segment(tmp_path / "in", tmp_path / "out.dcm", "cardiac")
    used = {uid for *_, uid in highdicom.seg.segread(tmp_path / "out.dcm").get_source_image_uids()}
    assert used == {made[1, z].SOPInstanceUID for z in range(9)}
    assert "frame 2, end-diastole" in report["warnings"][-1]


def test_a_seg_needs_dicom(heart_file, tmp_path):
    with pytest.raises(datsegment.InputError, match="give the scan as DICOM"):
        datsegment.segment(heart_file, tmp_path / "out.dcm", "cardiac")


@pytest.mark.parametrize("handedness", [1, -1])
def test_a_ball_keeps_its_place_and_volume_and_faces_outwards(handedness):
    grid = replace(
        OBLIQUE, spacing=(1.0, 1.2, 3.0), direction=tuple(handedness * np.array(OBLIQUE.direction))
    )
    points = np.moveaxis(np.indices((20, 50, 60))[::-1], 0, -1) @ grid.axes.T + grid.origin
    surface = surface_of(np.linalg.norm(points - points[10, 24, 31], axis=-1) < 22, grid)
    corners = surface.points[surface.triangles] - points[10, 24, 31]
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(4 / 3 * np.pi * 22**3, rel=0.02)
    assert np.abs(np.linalg.norm(corners, axis=-1) - 22).max() < 1.5


@pytest.mark.parametrize(("ending", "reader"), [("stl", vtkSTLReader), ("obj", vtkOBJReader)])
def test_surfaces_load_back_closed(heart_file, tmp_path, ending, reader):
    datsegment.segment(heart_file, tmp_path / "out", "cardiac", format=ending)
    paths = [tmp_path / "out" / f"heart.{ending}", *(tmp_path / "out").glob("surfaces/heart/*")]
    assert len(paths) == (4 if ending == "stl" else 1)
    for path in paths:
        loaded, edges = reader(), vtkFeatureEdges()
        loaded.SetFileName(str(path))
        edges.SetInputConnection(loaded.GetOutputPort())
        edges.ExtractAllEdgeTypesOff()
        edges.BoundaryEdgesOn()
        edges.Update()
        assert loaded.GetOutput().GetNumberOfCells() > 1000
        assert edges.GetOutput().GetNumberOfCells() == 0


@pytest.mark.parametrize("found", [True, False])
def test_an_overview_outlines_what_was_found(model, tmp_path, found):
    scan, labels = beating_heart(1)
    labels = labels.with_voxels(labels.voxels * found)
    segments = tuple(Segment(label, 1, 1) for label in model.card.labels)
    result = Result(labels, Findings(segments, (), {}, task="cine"))
    above_legend = np.asarray(overview_of(scan, result))[:-24]
    for label in model.card.labels:
        assert (above_legend == label.colour).all(axis=-1).any() == found
