"""From a scan to segments, and all that can go wrong on the way."""

import os
import signal
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import qt
import slicer
import vtk

from driver import (
    NAMES,
    assert_next_click_works,
    cells,
    erase,
    mask,
    public,
    results,
    saved_and_reopened,
    segment,
    show_heart,
    start,
    wait,
    widget,
    worker,
)
from samples import ACDC_SCAN, CT_SCAN


def test_an_acdc_scan_gives_three_editable_segments():
    scan = public(ACDC_SCAN)
    true = slicer.util.arrayFromVolume(
        slicer.util.loadLabelVolume(str(scan).replace(".nii", "_gt.nii"))
    )
    volume = slicer.util.loadVolume(str(scan))
    assert "Cardiac" in widget("modelSelector").currentText
    segment()
    (node,) = results()
    for value, name in enumerate(NAMES, 1):
        found = mask(node, name, volume)
        assert 2 * (found & (true == value)).sum() / (found.sum() + (true == value).sum()) > 0.85
    assert node.GetSegmentation().ContainsRepresentation("Closed surface")

    before, editor = [mask(node, name, volume).sum() for name in NAMES], widget("segmentEditor")
    erase(NAMES[0])
    assert [mask(node, name, volume).sum() for name in NAMES] == [0, *before[1:]]
    editor.undo()
    assert [mask(node, name, volume).sum() for name in NAMES] == before


def test_a_ct_gets_the_abdominal_model_and_eight_coded_organs():
    scan = public(CT_SCAN)
    volume = slicer.util.loadVolume(str(scan))
    assert "Abdominal" in widget("modelSelector").currentText
    segment()
    assert cells("segmentTable")["Aorta"][0].startswith("≥")
    (node,) = results()
    assert node.GetSegmentation().GetNumberOfSegments() == 8
    axial = slicer.app.layoutManager().sliceWidget("Red").sliceLogic()
    assert axial.GetSliceOffset() > 320  # Among the organs, not in the middle of the scan.
    logic = slicer.modules.terminologies.logic()
    for name, code, sign in (("Left kidney", "7771000", -1), ("Right kidney", "24028007", 1)):
        segment_id = node.GetSegmentation().GetSegmentIdBySegmentName(name)
        entry = slicer.vtkSlicerTerminologyEntry()
        logic.DeserializeTerminologyEntry(
            node.GetSegmentation().GetSegment(segment_id).GetTerminology(), entry
        )
        assert logic.UpdateEntryFromLoadedTerminologies(entry, [], [])
        assert entry.GetTypeModifierObject().GetCodeValue() == code
        assert sign * node.GetSegmentCenterRAS(segment_id)[0] > 30
        assert mask(node, name, volume).sum() > 3000


def test_a_chosen_model_stands_and_refuses_the_wrong_scan():
    show_heart()
    models = widget("modelSelector")
    models.currentIndex = models.findText("Abdominal", qt.Qt.MatchContains)
    show_heart()
    assert "Hounsfield" in segment() and results() == []


def cases_in(folder):
    for name in ("a", "b ü", "c", "d", "e", "f"):
        assert slicer.util.saveNode(show_heart(), f"{folder}/{name}.nrrd")
    return {"model": "cardiac", "inputFolder": folder, "outputFolder": f"{folder}/out"}


def finish(node):
    deadline, progress = time.monotonic() + 120, set()
    while node.IsBusy():
        assert time.monotonic() < deadline
        progress.add(node.GetProgress())
        slicer.app.processEvents()
        time.sleep(0.005)
    return progress


def test_the_batch_module_runs_from_a_script_with_progress():
    with tempfile.TemporaryDirectory() as folder:
        parameters = cases_in(folder)
        node = slicer.cli.run(slicer.modules.datsegmentbatch, None, parameters)
        assert any(0 < percent < 100 for percent in finish(node))
        assert node.GetStatusString() == "Completed", node.GetErrorText()
        loaded = slicer.util.loadSegmentation(f"{folder}/out/b ü.seg.nrrd")
        assert loaded.GetSegmentation().GetNumberOfSegments() == 3
        Path(folder, "bad.nii").touch()
        finish(slicer.cli.run(slicer.modules.datsegmentbatch, node, {"workers": 2}))
        assert node.GetStatus() == node.CompletedWithErrors and "bad.nii" in node.GetErrorText()


def test_the_batch_module_runs_from_its_panel():
    slicer.util.selectModule("DATSegmentBatch")
    panel = slicer.modules.datsegmentbatch.widgetRepresentation()
    with tempfile.TemporaryDirectory() as folder:
        for name, value in (cases_in(folder) | {"format": "stl"}).items():
            control = slicer.util.findChild(panel, name)
            if name.endswith("Folder"):
                control.directory = value
            else:
                slicer.util.findChildren(control, text=value)[0].click()
        node = panel.currentCommandLineModuleNode()
        slicer.util.findChild(panel, "ApplyPushButton").click()
        finish(node)
        slicer.util.selectModule("DATSegment")
        assert node.GetStatusString() == "Completed", node.GetErrorText()
        surface, true = slicer.util.loadModel(f"{folder}/out/a.stl"), [0.0] * 6
        slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode")[0].GetRASBounds(true)
        bounds = surface.GetPolyData().GetBounds()
        assert true[0] < bounds[0] < bounds[1] < true[1] and true[2] < bounds[2] < true[3]


def test_the_input_follows_the_volume_on_show_until_one_is_chosen():
    first, second = show_heart(), show_heart()
    assert widget("inputSelector").currentNode() is second
    widget("inputSelector").setCurrentNode(first)
    slicer.util.setSliceViewerLayers(foregroundOpacity=0.3)
    assert widget("inputSelector").currentNode() is first


def test_edits_survive_a_second_click_and_saving():
    volume, move = show_heart(), vtk.vtkTransform()
    move.RotateX(30)
    transform = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    transform.SetMatrixTransformToParent(move.GetMatrix())
    volume.SetAndObserveTransformNodeID(transform.GetID())
    segment()
    edited = mask(results()[0], NAMES[2], volume)
    edited[:4] = False
    segment_id = results()[0].GetSegmentation().GetSegmentIdBySegmentName(NAMES[2])
    slicer.util.updateSegmentBinaryLabelmapFromArray(
        edited.astype(np.uint8), results()[0], segment_id, volume
    )
    segment()
    saved_and_reopened()
    (first, second), volume = results(), slicer.util.getNode("heart")
    assert np.array_equal(mask(first, NAMES[2], volume), edited)
    assert mask(second, NAMES[2], volume).sum() > edited.sum() > 0
    assert second.GetParentTransformNode() is volume.GetParentTransformNode() is not None
    entry, logic = slicer.vtkSlicerTerminologyEntry(), slicer.modules.terminologies.logic()
    logic.DeserializeTerminologyEntry(
        second.GetSegmentation().GetNthSegment(1).GetTerminology(), entry
    )
    assert logic.UpdateEntryFromLoadedTerminologies(entry, [], [])
    assert entry.GetTypeObject().GetCodeValue() == "49848007"


def test_cancel_ends_the_worker_and_leaves_nothing():
    show_heart()
    start()
    assert widget("cancelButton").visible and widget("progressBar").visible
    widget("cancelButton").click()
    assert (wait(), results()) == ("Cancelled.", [])
    assert worker().process.state() == qt.QProcess.NotRunning
    assert not list(Path(tempfile.gettempdir()).glob("datsegment-????????"))
    assert_next_click_works()


def test_a_killed_worker_is_reported():
    show_heart()
    start()
    os.kill(worker().process.processId(), getattr(signal, "SIGKILL", signal.SIGTERM))
    assert "stopped" in wait()
    assert_next_click_works()


def test_a_missing_python_is_reported():
    show_heart()
    worker().stop()
    program, worker().program = worker().program, "no-such-python"
    status = segment()
    worker().program = program
    assert "stopped" in status
    assert_next_click_works()


def test_deleting_the_input_or_closing_the_scene_mid_run():
    volume = show_heart()
    start()
    slicer.mrmlScene.RemoveNode(volume)
    assert "deleted" in wait()
    show_heart()
    start()
    slicer.mrmlScene.Clear()
    assert (wait(), results()) == ("", [])
    assert_next_click_works()


def test_errors_are_one_sentence():
    assert segment() == "There is no input volume; load a scan first."
    volume = show_heart()
    slicer.util.updateVolumeFromArray(volume, slicer.util.arrayFromVolume(volume) * 0)
    assert segment() == "The scan, or one of its frames, is blank; export it again."
    assert results() == []


def test_slicer_uses_its_own_engine_and_loads_no_runtime():
    assert_next_click_works()
    assert (
        Path(sys.modules["datsegment"].__file__).parents[1]
        == Path(slicer.modules.datsegment.path).parent
    )
    assert not {"onnxruntime", "torch"} & set(sys.modules)
