"""What the slice and 3D views show."""

from typing import Any

import numpy as np
import slicer

from DATSegmentLib.scene.displays import ROLE
from DATSegmentLib.scene.sequences import browser_of

OVERLAY_OPACITY = 0.7


def volume_on_show() -> Any:
    """The background of the first slice view that has one, else the active volume, else None."""
    scene = slicer.mrmlScene
    ids = [
        n.GetBackgroundVolumeID() for n in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode")
    ]
    ids.append(slicer.app.applicationLogic().GetSelectionNode().GetActiveVolumeID())
    return next((scene.GetNodeByID(node_id) for node_id in ids if node_id), None)


def show_volume(volume: Any) -> None:
    if slicer.app.layoutManager() is None:
        return
    if volume is not volume_on_show():
        slicer.util.setSliceViewerLayers(background=volume, fit=True)
    for logic in _slice_logics():
        # Painting in a plane oblique to thick slices leaves stripes.
        logic.RotateSliceToLowestVolumeAxes(False)
    if browser := browser_of(volume):
        slicer.modules.sequences.showSequenceBrowser(browser)


def centre_on(place: list[float]) -> None:
    for logic in _slice_logics():
        logic.GetSliceNode().JumpSliceByOffsetting(*place)
        logic.SnapSliceOffsetToIJK()
    for view in slicer.util.getNodesByClass("vtkMRMLCameraNode"):
        camera = view.GetCamera()
        camera.SetPosition(np.add(camera.GetPosition(), place) - camera.GetFocalPoint())
        camera.SetFocalPoint(place)
        view.ResetClippingRange()


def show_overlay(overlay: Any) -> None:
    """With None, only an overlay of ours is taken away."""
    for view in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode"):
        shown = view.GetNodeReference("foregroundVolume")
        if overlay is not None:
            view.SetForegroundVolumeID(overlay.GetID())
            view.SetForegroundOpacity(OVERLAY_OPACITY)
        elif shown and shown.GetAttribute(ROLE):
            view.SetForegroundVolumeID(None)


def show_chart(chart: Any) -> None:
    slicer.modules.plots.logic().ShowChartInLayout(chart)


def _slice_logics() -> list[Any]:
    layout = slicer.app.layoutManager()
    return [layout.sliceWidget(n).sliceLogic() for n in layout.sliceViewNames()] if layout else []
