"""The Slicer module's entry: metadata and wiring."""

from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleWidget

from DATSegmentLib.panel.sample import register_sample
from DATSegmentLib.scene.terminology import load_terminology


class DATSegment(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = "DATSegment"
        parent.categories = [translate("qSlicerAbstractCoreModule", "Segmentation")]
        parent.dependencies = ["Segmentations", "SegmentEditor", "Sequences", "Terminologies"]
        parent.contributors = ["DATSegment contributors"]
        parent.helpText = _(
            "Choose a scan and a model, click Segment, and correct the result in the editor below. "
            "Everything runs on this computer. This is research software, not a medical device."
        )
        parent.acknowledgementText = _("Each model names its training data and their terms.")
        # Saved scenes and the command's results use the terminology without the panel.
        slicer.app.connect("startupCompleted()", _load_terminology)
        slicer.app.connect("startupCompleted()", register_sample)


class DATSegmentWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        # Late, so that no start of Slicer waits for SimpleITK and SciPy.
        from DATSegmentLib.panel.panel import Panel

        super().setup()
        _load_terminology()  # Start-up is long past when the module is added to a running Slicer.
        self.panel = Panel(self.layout)

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.cleanup()


def _load_terminology() -> None:
    load_terminology(slicer.modules.terminologies.logic())
