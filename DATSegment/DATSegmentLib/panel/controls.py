"""The panel's widgets, and how they look in each state."""

from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from datsegment.inference.catalog import bundled_field, bundled_folders
from datsegment.inference.result import Findings

# These read on both the light and the dark theme.
ERROR_STYLE, WARNING_STYLE = "color: #d9342b;", "color: #b96a00;"


class Controls:
    def __init__(self, layout: Any) -> None:
        self.input = _named(slicer.qMRMLNodeComboBox(), "inputSelector")
        self.input.nodeTypes = ["vtkMRMLScalarVolumeNode"]
        self.input.showChildNodeTypes = False
        self.input.addEnabled = self.input.removeEnabled = False
        self.input.setMRMLScene(slicer.mrmlScene)
        self.model = _named(qt.QComboBox(), "modelSelector")
        for folder in bundled_folders().values():
            self.model.addItem(bundled_field(folder, "title"), str(folder))
        self._model_is_chosen = False
        for signal in ("activated(int)", "currentIndexChanged(int)"):
            self.model.connect(signal, self._on_model_chosen)
        self.device = _named(qt.QComboBox(), "deviceSelector")
        for device, title in (
            ("auto", _("Automatic")),
            ("cpu", _("CPU")),
            ("cuda", _("NVIDIA GPU (needs PyTorch)")),
            ("mps", _("Apple GPU (needs PyTorch)")),
        ):
            self.device.addItem(title, device)
        self.segment = _named(qt.QPushButton(_("Segment")), "segmentButton")
        self.segment.setMinimumHeight(34)
        self.cancel = _named(qt.QPushButton(_("Cancel")), "cancelButton")
        self.progress = _named(qt.QProgressBar(), "progressBar")
        self.status = _named(qt.QLabel(), "statusLabel")
        self.status.wordWrap = True
        self.status.textFormat = qt.Qt.PlainText
        self.status.textInteractionFlags = qt.Qt.TextSelectableByMouse

        form, running = qt.QFormLayout(), qt.QHBoxLayout()
        form.addRow(_("Input volume:"), self.input)
        form.addRow(_("Model:"), self.model)
        form.addRow(_("Device:"), self.device)
        running.addWidget(self.progress)
        running.addWidget(self.cancel)
        layout.addLayout(form)
        layout.addWidget(self.segment)
        layout.addLayout(running)
        layout.addWidget(self.status)
        self.show_idle()

    def suggest_model(self, task: str) -> None:
        """Until the user chooses one."""
        tasks = [bundled_field(folder, "task") for folder in bundled_folders().values()]
        if task in tasks and not self._model_is_chosen:
            self.model.currentIndex = tasks.index(task)
            self._model_is_chosen = False

    def forget_model_choice(self) -> None:
        self._model_is_chosen = False

    def show_busy(self) -> None:
        self._show(_("Segmenting..."), "", busy=True)
        self.progress.setRange(0, 0)

    def show_progress(self, share: float) -> None:
        self.progress.setRange(0, 100)
        self.progress.value = round(100 * share)

    def show_idle(self, text: str = "") -> None:
        self._show(text, "")

    def show_error(self, sentence: str) -> None:
        self._show(sentence, ERROR_STYLE)

    def show_findings(self, findings: Findings) -> None:
        line = _("{name}: {volume:.0f} mL, confidence {confidence:.2f}")
        cut = _("{name}: at least {volume:.0f} mL, confidence {confidence:.2f}")
        lines = [
            (cut if s.cut_by_edge else line).format(
                name=s.label.name, volume=s.volume_ml, confidence=s.confidence
            )
            for s in findings.segments
        ]
        if lines:
            lines.insert(0, _("As segmented, before any edits:"))
        self._show(
            "\n".join([*findings.warnings, *lines]), WARNING_STYLE if findings.warnings else ""
        )

    def _on_model_chosen(self, index: int) -> None:
        self._model_is_chosen = True

    def _show(self, text: str, style: str, busy: bool = False) -> None:
        self.status.text, self.status.styleSheet = text, style
        self.progress.visible = self.cancel.visible = busy
        for widget in (self.input, self.model, self.device, self.segment):
            widget.enabled = not busy


def _named(widget: Any, name: str) -> Any:
    widget.objectName = name
    return widget
