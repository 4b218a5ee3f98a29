"""The widgets that choose what to segment, and how they look in each state."""

from collections.abc import Callable
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from datsegment.imaging.source import WANTED
from datsegment.inference.result import Findings
from DATSegmentLib.panel.model_list import ModelList
from DATSegmentLib.panel.runner import errors_shown
from DATSegmentLib.panel.widgets import (
    ERROR_STYLE,
    WARNING_STYLE,
    Message,
    named,
    node_selector,
    row,
    section,
)
from DATSegmentLib.scene.sequences import SEQUENCE, VOLUME

POINT, BOX = "vtkMRMLMarkupsFiducialNode", "vtkMRMLMarkupsROINode"


class Controls:
    def __init__(self, layout: Any, on_model_changed: Callable[[], None]) -> None:
        self.input = node_selector("inputSelector", [VOLUME, SEQUENCE, "vtkMRMLMultiVolumeNode"])
        self.open = _tool(_("Open"), "openButton", _("Open a 4D file or a DICOM folder."))
        self.open.popupMode = qt.QToolButton.InstantPopup
        self.models = ModelList(on_model_changed)
        self.add_model = _tool(_("Add"), "addModelButton", _("Add a model's folder to the list."))
        self.pre, self.late = (
            node_selector(f"{n}Selector", [VOLUME], True) for n in ("pre", "late")
        )
        self.late.toolTip = _("For the shares of persistent, plateau and wash-out voxels.")
        self.region = node_selector("regionSelector", [POINT, BOX], True)
        self.region.noneDisplay = _("Search both breasts")
        self.point = _tool(_("Point"), "pointButton", _("Click on a lesion to outline it alone."))
        self.box = _tool(
            _("Box"), "boxButton", _("Draw a box around a lesion to outline it alone.")
        )
        self.device = named(qt.QComboBox(), "deviceSelector")
        for device, title in (
            ("auto", _("Automatic")),
            ("cpu", _("CPU")),
            ("cuda", _("NVIDIA GPU (needs PyTorch)")),
            ("mps", _("Apple GPU (needs PyTorch)")),
        ):
            self.device.addItem(title, device)
        self.gpu = named(qt.QPushButton(_("Install PyTorch to use the GPU")), "gpuButton")
        self.segment = named(qt.QPushButton(_("Segment")), "segmentButton")
        self.segment.setMinimumHeight(34)
        self.cancel = named(qt.QPushButton(_("Cancel")), "cancelButton")
        self.progress = named(qt.QProgressBar(), "progressBar")
        self.status, self.card = Message("statusLabel"), Message("cardLabel")
        self._lay_out(layout)
        self.show_idle()

    @property
    def takes_phases(self) -> bool:
        return WANTED[self.models.current.task].frames == "phases"

    def show_model(self) -> None:
        self._phases.visible = self.takes_phases
        with errors_shown(self.card.show_error):
            self.card.show(self.models.card_text())

    def place(self, kind: str) -> None:
        markup = slicer.mrmlScene.AddNewNodeByClass(kind, _("Lesion"))
        self.region.setCurrentNode(markup)
        slicer.modules.markups.logic().SetActiveListID(markup)
        slicer.app.applicationLogic().GetInteractionNode().SwitchToSinglePlaceMode()

    def show_busy(self, text: str) -> None:
        self._show(text, "", busy=True)
        self.progress.setRange(0, 0)

    def show_progress(self, share: float) -> None:
        self.progress.setRange(0, 100)
        self.progress.value = round(100 * share)

    def show_idle(self, text: str = "") -> None:
        self._show(text, "")

    def show_error(self, sentence: str) -> None:
        self._show(sentence, ERROR_STYLE)

    def show_findings(self, findings: Findings) -> None:
        names = ", ".join(segment.label.name for segment in findings.segments)
        lines = [_("Found: {names}.").format(names=names)] if names else []
        self._show("\n".join([*lines, *findings.warnings]), WARNING_STYLE * bool(findings.warnings))

    def _lay_out(self, layout: Any) -> None:
        form, self._phases = qt.QFormLayout(), qt.QWidget()
        form.addRow(_("Scan:"), row(self.input, self.open))
        form.addRow(_("Model:"), row(self.models.selector, self.add_model))
        layout.addLayout(form)
        phases = qt.QFormLayout(self._phases)
        phases.setContentsMargins(0, 0, 0, 0)
        phases.addRow(_("Before contrast:"), self.pre)
        phases.addRow(_("Late phase:"), self.late)
        phases.addRow(_("Region:"), row(self.region, self.point, self.box))
        layout.addWidget(self._phases)
        _box, about = section(layout, _("Model card and device"), "cardSection")
        about.addRow(self.card.label)
        about.addRow(_("Device:"), self.device)
        self._running = row(self.progress, self.cancel)
        for widget in (self.gpu, self.segment, self._running, self.status.label):
            layout.addWidget(widget)

    def _show(self, text: str, style: str, busy: bool = False) -> None:
        self.status.show(text, style)
        self._running.visible = busy
        inputs = (self.input, self.open, self.models.selector, self.add_model, self._phases)
        for widget in (*inputs, self.device, self.segment):
            widget.enabled = not busy


def _tool(text: str, name: str, tip: str) -> Any:
    made = named(qt.QToolButton(), name)
    made.text, made.toolTip = text, tip
    return made
