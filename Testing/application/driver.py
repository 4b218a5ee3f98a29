"""What the scenarios share. They run inside Slicer, and click the real panel."""

import tempfile
import time
from pathlib import Path

import slicer

from datsegment.imaging.phantom import beating_heart
from samples import DATA

NAMES = ["Right ventricle", "Myocardium", "Left ventricle"]


class Skipped(Exception):
    pass


def widget(name):
    return slicer.util.findChild(slicer.modules.datsegment.widgetRepresentation(), name)


def panel():
    return slicer.modules.datsegment.widgetRepresentation().self().panel


def worker():
    return panel().worker


def public(name):
    if not (DATA / name).exists():
        raise Skipped("the public scans are not in ../shared/data")
    return DATA / name


def until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        slicer.app.processEvents()
        time.sleep(0.005)


def start():
    """Clicks Segment, and returns once the worker has the job."""
    widget("segmentButton").click()
    until(lambda: list(Path(tempfile.gettempdir()).glob("datsegment-????????")))
    slicer.app.processEvents()


def settled():
    own = panel()
    runners = (own.session.runner, own.exports.runner, own.worklist.runner, own.training.adding)
    until(lambda: not any(runner.is_busy for runner in runners))


def cells(name):
    settled()
    table = widget(name)
    rows = [
        [table.item(r, c).text() for c in range(table.columnCount)] for r in range(table.rowCount)
    ]
    return {row[0]: row[1:] for row in rows}


def erase(name):
    editor = widget("segmentEditor")
    editor.setCurrentSegmentID(
        editor.segmentationNode().GetSegmentation().GetSegmentIdBySegmentName(name)
    )
    editor.setActiveEffectByName("Logical operators")
    editor.activeEffect().setParameter("Operation", "CLEAR")
    editor.activeEffect().self().onApply()
    editor.setActiveEffect(None)


def saved_and_reopened():
    with tempfile.TemporaryDirectory() as folder:
        assert slicer.util.saveScene(f"{folder}/scene.mrb")
        slicer.mrmlScene.Clear()
        slicer.util.loadScene(f"{folder}/scene.mrb")


def results():
    return slicer.util.getNodesByClass("vtkMRMLSegmentationNode")


def wait():
    until(lambda: widget("segmentButton").enabled)
    return widget("statusLabel").text


def segment():
    widget("segmentButton").click()
    return wait()


def show_heart():
    volume = slicer.util.addVolumeFromArray(beating_heart(1)[0].voxels[0], name="heart")
    volume.SetSpacing(1.5, 1.5, 10)
    slicer.util.setSliceViewerLayers(background=volume)
    return volume


def mask(node, name, volume):
    segment_id = node.GetSegmentation().GetSegmentIdBySegmentName(name)
    return slicer.util.arrayFromSegmentBinaryLabelmap(node, segment_id, volume) > 0


def assert_next_click_works():
    before = len(results())
    show_heart()
    assert "Left ventricle" in segment() and len(results()) == before + 1
