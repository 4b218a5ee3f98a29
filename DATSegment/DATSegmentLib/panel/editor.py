"""Slicer's Segment Editor, embedded."""

from typing import Any

import slicer
from slicer.i18n import tr as _

from DATSegmentLib.panel.widgets import section

SETTINGS_TAG = "DATSegment"
UNDO_STEPS = 10


class EmbeddedEditor:
    def __init__(self) -> None:
        self.widget: Any = slicer.qMRMLSegmentEditorWidget()
        self.widget.objectName = "segmentEditor"
        self.widget.setMaximumNumberOfUndoStates(UNDO_STEPS)
        self.widget.switchToSegmentationsButtonVisible = False
        self.attach()
        self.widget.setMRMLScene(slicer.mrmlScene)

    def add_to(self, layout: Any) -> None:
        _box, form = section(layout, _("Edit"), "editSection", is_open=True)
        form.addRow(self.widget)

    def attach(self) -> None:
        """Its settings node is its own, so that the Segment Editor module keeps its choices."""
        scene = slicer.mrmlScene
        settings = scene.GetSingletonNode(SETTINGS_TAG, "vtkMRMLSegmentEditorNode")
        if settings is None:
            settings = slicer.vtkMRMLSegmentEditorNode()
            settings.SetSingletonTag(SETTINGS_TAG)
            settings = scene.AddNode(settings)
        self.widget.setMRMLSegmentEditorNode(settings)

    def enter(self) -> None:
        self.attach()
        self.widget.updateEffectList()
        self.widget.installKeyboardShortcuts()
        self.widget.updateWidgetFromMRML()

    def exit(self) -> None:
        self.release()
        self.widget.uninstallKeyboardShortcuts()

    def release(self) -> None:
        self.widget.setActiveEffect(None)
        self.widget.removeViewObservations()

    def forget_undo(self) -> None:
        self.widget.setUndoEnabled(True)  # The widget has no call that does only that.

    def edit(self, segmentation: Any, volume: Any) -> None:
        self.widget.setSegmentationNode(segmentation)
        self.widget.setSourceVolumeNode(volume)
