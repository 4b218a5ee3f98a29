"""What the slice and 3D views show."""

from typing import Any

import slicer


def volume_on_show() -> Any:
    """The background of the first slice view that has one, else the active volume, else None."""
    scene = slicer.mrmlScene
    ids = [
        n.GetBackgroundVolumeID() for n in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode")
    ]
    ids.append(slicer.app.applicationLogic().GetSelectionNode().GetActiveVolumeID())
    return next((scene.GetNodeByID(node_id) for node_id in ids if node_id), None)


def show_result(volume: Any, centre: list[float]) -> None:
    layout = slicer.app.layoutManager()
    if layout is None:
        return
    if volume is not volume_on_show():
        slicer.util.setSliceViewerLayers(background=volume, fit=True)
    for name in layout.sliceViewNames():
        logic = layout.sliceWidget(name).sliceLogic()
        # Painting in a plane oblique to thick slices leaves stripes.
        logic.RotateSliceToLowestVolumeAxes(False)
        logic.GetSliceNode().JumpSliceByOffsetting(*centre)
        logic.SnapSliceOffsetToIJK()
    for index in range(layout.threeDViewCount):
        layout.threeDWidget(index).threeDView().resetFocalPoint()
