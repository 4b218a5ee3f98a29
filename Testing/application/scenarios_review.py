"""Correcting, measuring, exporting, the worklist and training."""

import csv
import json
import tempfile
from pathlib import Path

import numpy as np
import pydicom
import qt
import slicer
import vtk

from breasts import DUKE_BOX
from datsegment.imaging.phantom import beating_heart
from datsegment.imaging.reading import read_scan
from datsegment.imaging.writing import write_scan
from DATSegmentLib import console
from dicom_files import PATIENT, headers, save
from driver import (
    Skipped,
    cells,
    erase,
    mask,
    panel,
    public,
    results,
    saved_and_reopened,
    segment,
    settled,
    show_heart,
    until,
    wait,
    widget,
)


def number(text):
    return float(text.removeprefix("≥").split()[0])


def states():
    return [row[2] for row in cells("segmentTable").values()]


def slice_place():
    matrix = slicer.util.getNode("vtkMRMLSliceNodeRed").GetSliceToRAS()
    return matrix.GetElement(2, 3)


def open_cine(folder, frames=4):
    write_scan(beating_heart(frames)[0], path := Path(folder) / "cine.nii.gz")
    panel().open(path)
    wait()
    return path


def browser():
    return slicer.util.getNodesByClass("vtkMRMLSequenceBrowserNode")[0]


def test_the_table_follows_edits_approval_and_undo_through_a_saved_scene():
    volume = show_heart()
    segment()
    assert states() == ["automatic"] * 3
    before = number(cells("segmentTable")["Left ventricle"][0])
    widget("segmentTable").cellClicked(2, 0)
    widget("growthSlider").value = 8
    assert number(cells("segmentTable")["Left ventricle"][0]) > 1.03 * before
    assert states() == ["automatic", "edited", "edited"]
    widget("undoButton").click()
    assert states() == ["automatic"] * 3 and widget("growthSlider").value == 0
    widget("approveButton").click()
    erase("Right ventricle")
    saved_and_reopened()
    until(lambda: panel().session.snapshot)
    assert states() == ["edited", "automatic", "approved"]
    widget("segmentTable").cellClicked(1, 0)
    widget("growthSlider").value = -6
    assert states() == ["edited", "edited", "approved"]
    import SegmentStatistics

    logic, (node,) = SegmentStatistics.SegmentStatisticsLogic(), results()
    logic.getParameterNode().SetParameter("Segmentation", node.GetID())
    logic.computeStatistics()
    theirs = logic.getStatistics()["Myocardium", "LabelmapSegmentStatisticsPlugin.volume_cm3"]
    assert abs(number(cells("segmentTable")["Myocardium"][0]) - theirs) < 0.06
    assert volume.GetScene() is None


def test_doubtful_slices_and_the_overlay():
    show_heart()
    segment()
    places = set()
    for _ in range(4):
        widget("doubtButton").click()
        places.add(round(slice_place()))
    assert len(places) == 4
    widget("uncertaintyBox").checked = True
    view = slicer.util.getNode("vtkMRMLSliceCompositeNodeRed")
    assert slicer.util.arrayFromVolume(view.GetNodeReference("foregroundVolume")).max() > 100
    assert widget("inputSelector").currentNode().GetName() == "heart"
    widget("uncertaintyBox").checked = False
    assert view.GetForegroundVolumeID() is None


def test_the_sample_cine_plays_with_its_segments_and_keeps_each_frames_edits():
    (source,) = slicer.modules.sampleDataSources["DATSegment"]
    source.customDownloader(source)
    assert "Cardiac" in widget("modelSelector").currentText
    segment()
    (node,), volume = results(), widget("inputSelector").currentNode()
    measured = cells("measurementTable")
    assert measured["End systole frame"] == ["6"]
    browser().SetSelectedItemNumber(0)
    full = mask(node, "Left ventricle", volume).sum()
    browser().SetSelectedItemNumber(5)
    assert 0 < mask(node, "Left ventricle", volume).sum() < 0.6 * full
    erase("Right ventricle")
    browser().SetSelectedItemNumber(0)
    widget("segmentEditor").undo()
    assert states() == ["automatic"] * 3 and mask(node, "Left ventricle", volume).sum() == full
    assert "RV ejection fraction" not in cells("measurementTable")
    widget("heightBox").value, widget("weightBox").value = 180, 80
    assert cells("measurementTable")["Body surface"] == ["2.00 m²"]
    widget("curveButton").click()
    assert slicer.util.getNode("DATSegment curve").GetClassName().startswith("vtkMRML")
    saved_and_reopened()
    until(lambda: panel().session.snapshot)
    assert cells("measurementTable")["LV ejection fraction"] == measured["LV ejection fraction"]
    browser().SetSelectedItemNumber(5)
    assert states() == ["edited", "automatic", "automatic"]


def test_a_multivolume_becomes_a_sequence():
    """The MultiVolume modules may be absent; their node is a volume of this layout."""
    volume = show_heart()
    image = vtk.vtkImageData()
    image.SetDimensions(volume.GetImageData().GetDimensions())
    frames = np.moveaxis(beating_heart(2)[0].voxels, 0, -1).reshape(-1, 2)
    image.GetPointData().SetScalars(vtk.util.numpy_support.numpy_to_vtk(frames, deep=True))
    volume.SetAttribute("MultiVolume.NumberOfFrames", "2")
    volume.SetAndObserveImageData(image)
    segment()
    assert number(cells("measurementTable")["LV ejection fraction"][0]) > 40


def test_exports_give_the_commands_numbers():
    with tempfile.TemporaryDirectory() as name:
        folder, made = Path(name), headers(beating_heart(2)[0])
        for header in made.values():
            header.PatientSize, header.PatientWeight = 1.8, 80
        save(made, folder / "dicom")
        panel().open(folder / "dicom")
        wait()
        segment()
        assert console.segment(folder / "dicom", folder / "out", "cardiac", format="nii.gz") == 0
        widget("approveAllButton").click()
        for ending in ("seg.nrrd", "nii.gz", "dcm", "stl", "csv", "html"):
            panel().exports.export(folder / f"a.{ending}")
            settled()
            assert widget("exportLabel").text.startswith("Wrote"), widget("exportLabel").text
        expected = read_scan(folder / "out" / "dicom.nii.gz").voxels
        for ending in ("seg.nrrd", "nii.gz"):
            assert np.array_equal(read_scan(folder / f"a.{ending}").voxels, expected)
        (case,) = json.loads((folder / "out" / "summary.json").read_text())["cases"]
        rows = {
            r["measurement"]: r for r in csv.DictReader((folder / "a.csv").read_text().splitlines())
        }
        assert {n: float(rows[n]["value"]) for n in case["measurements"]} == case["measurements"]
        assert "lv_edv_ml_per_m2" in rows and rows["myocardium_ml"]["state"] == "approved"
        segmentation = pydicom.dcmread(folder / "a.dcm")
        assert segmentation.pixel_array.sum() == np.count_nonzero(expected[0])
        assert segmentation.SegmentSequence[0].SegmentAlgorithmType == "SEMIAUTOMATIC"
        report = (folder / "a.html").read_text("utf-8")
        assert "<svg" in report and "ejection fraction" in report and PATIENT not in report


def test_a_breast_study_whole_and_at_a_point_and_in_a_box():
    pre, post = (
        slicer.util.loadVolume(str(public(f"dce/duke153_{n}.nii.gz"))) for n in ("pre", "post1")
    )
    assert "Breast" in widget("modelSelector").currentText
    assert "machine-made" in widget("cardLabel").text
    widget("preSelector").setCurrentNode(pre)
    middle = DUKE_BOX.mean(axis=0) * (-1, -1, 1)
    for tool in (None, "pointButton", "boxButton"):
        if tool:
            widget(tool).click()
            markup = widget("regionSelector").currentNode()
            if tool == "pointButton":
                assert "not been placed" in segment()
                markup.AddControlPoint(*middle)
            else:
                markup.SetCenter(*middle)
                markup.SetSize(*np.ptp(DUKE_BOX, axis=0))
        assert "weaker" not in segment()
        assert 3 < number(cells("segmentTable")["Lesion 1, right breast"][0]) < 7
        assert abs(slice_place() - middle[2]) < 8
    assert number(cells("measurementTable")["Lesion 1 enhancement, phase 1"][0]) > 100
    entry, logic = slicer.vtkSlicerTerminologyEntry(), slicer.modules.terminologies.logic()
    logic.DeserializeTerminologyEntry(
        results()[-1].GetSegmentation().GetNthSegment(0).GetTerminology(), entry
    )
    assert logic.UpdateEntryFromLoadedTerminologies(entry, [], [])
    assert entry.GetRegionObject().GetCodeValue() == "76752008"
    assert entry.GetRegionModifierObject().GetCodeValue() == "24028007"
    widget("inputSelector").setCurrentNode(show_heart())
    assert widget("preSelector").currentNode() is None and post.GetScene()


def open_worklist(folder):
    heart = beating_heart(1)[0]
    write_scan(heart, folder / "in" / "sure.nii.gz")
    write_scan(heart.with_voxels(heart.voxels[:, :3]), folder / "in" / "short.nii.gz")
    write_scan(beating_heart(2, 1)[0], folder / "in" / "cine.nii.gz")
    assert console.segment(folder / "in", folder / "out", "cardiac") == 0
    widget("resultsFolder").text = str(folder / "out")
    widget("scansFolder").text = str(folder / "in")
    widget("worklistButton").click()
    return list(cells("caseTable"))


def go_to(names, name):
    widget("caseTable").cellClicked(names.index(name), 0)
    settled()
    assert widget("segmentEditor").sourceVolumeNode().GetName().startswith(name)


def test_the_worklist_drops_no_edit():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        names, untouched = open_worklist(folder), (folder / "out" / "sure.seg.nrrd").read_bytes()
        assert names[0] == "short" and states() == ["automatic"] * 3
        until(lambda: widget("doubtButton").enabled)
        erase("Myocardium")
        widget("nextButton").click()
        settled()
        go_to(names, "sure")
        go_to(names, "cine")
        browser().SetSelectedItemNumber(1)
        erase("Right ventricle")
        widget("approveCaseButton").click()
        assert [row[1] for row in cells("caseTable").values()] == [
            "yes" * (n == "cine") for n in names
        ]
        go_to(names, "short")
        assert states() == ["automatic", "edited", "automatic"] and len(results()) == 1
        widget("trainingSetFolder").text = str(folder / "set")
        widget("addApprovedButton").click()
        settled()
        (labels,) = map(read_scan, (folder / "set" / "labels").glob("*"))
        assert [np.unique(frame).tolist() for frame in labels.voxels] == [[0, 1, 2, 3], [0, 2, 3]]
        erase("Left ventricle")
        slicer.mrmlScene.Clear()
        assert np.unique(read_scan(folder / "out" / "short.seg.nrrd").voxels).tolist() == [0, 1]
        assert (folder / "out" / "sure.seg.nrrd").read_bytes() == untouched
        assert "approved" in (folder / "out" / "reviewed" / "cine.csv").read_text()


def test_the_worklist_refuses_another_scan_of_the_same_name():
    with tempfile.TemporaryDirectory() as name:
        names = open_worklist(Path(name))
        write_scan(beating_heart(1, 5)[0], Path(name) / "in" / "sure.nii.gz")
        widget("caseTable").cellClicked(names.index("sure"), 0)
        settled()
        assert "has changed" in widget("worklistLabel").text and not results()


def test_the_worklist_approves_only_what_is_on_show_and_keeps_a_second_result():
    with tempfile.TemporaryDirectory() as name:
        names = open_worklist(Path(name))
        segment()
        widget("approveCaseButton").click()
        assert cells("caseTable")["short"][1] == "" and "another" in widget("worklistLabel").text
        go_to(names, "sure")
        assert len(results()) == 2 and slicer.util.getNode("short")


def test_the_export_dialog_writes_the_chosen_file():
    show_heart()
    segment()
    with tempfile.TemporaryDirectory() as folder:

        def choose():
            dialog = slicer.app.activeModalWidget()
            slicer.util.findChild(dialog, "fileNameEdit").text = f"{folder}/mine"
            dialog.accept()

        qt.QTimer.singleShot(500, choose)
        widget("exportButton").click()
        settled()
        assert read_scan(Path(folder) / "mine.seg.nrrd").voxels.max() == 3


def test_training_on_added_cases_with_cancel_and_resume():
    import importlib.util

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        widget("trainingSetFolder").text = str(folder / "set")
        widget("newModelFolder").text = str(folder / "mine")
        for shift in (0, 9):
            volume = show_heart()
            volume.SetOrigin(shift, 0, 0)
            volume.SetName(PATIENT)
            segment()
            widget("addCaseButton").click()
            settled()
        assert widget("trainingLabel").text == "Cases in the training set: 2."
        assert (
            "Secret"
            not in str(list(folder.rglob("*"))) + (folder / "set" / "structures.json").read_text()
        )
        widget("minutesBox").value = 0.2
        widget("trainButton").click()
        if importlib.util.find_spec("torch") is None:
            until(lambda: "PyTorch" in widget("trainingLabel").text)
            raise Skipped("this Slicer has no PyTorch")
        until(lambda: slicer.util.getNodesByClass("vtkMRMLPlotChartNode"), 120)
        widget("cancelTrainingButton").click()
        assert panel().training.process.state() == qt.QProcess.NotRunning
        widget("trainButton").click()
        until(lambda: not panel().training.runner.is_busy, 300)
        said = widget("trainingLabel").text
        assert "Resuming" in said and "old model, then the new" in said, said
        models = widget("modelSelector")
        models.currentIndex = models.findText("mine", qt.Qt.MatchStartsWith)
        assert "Fine-tuned" in widget("cardLabel").text and "Left ventricle" in segment()
