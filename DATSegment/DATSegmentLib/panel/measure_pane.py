"""The measurements, as the outlines stand now."""

from dataclasses import replace
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from datsegment.measurements.names import in_words
from DATSegmentLib.panel import views
from DATSegmentLib.panel.session import Session
from DATSegmentLib.panel.widgets import button, fill, named, row, section, table
from DATSegmentLib.scene.displays import chart_of, has_chart

CHART = "DATSegment curve"


class MeasurePane:
    def __init__(self, layout: Any, session: Session) -> None:
        self.session = session
        self.box, form = section(layout, _("Measurements"), "measureSection", is_open=True)
        self.table = table("measurementTable", (_("Measurement"), _("Value")))
        self.height = self._size_box("heightBox", _("Height unknown"), " cm", 260)
        self.weight = self._size_box("weightBox", _("Weight unknown"), " kg", 400)
        self.body = row(self.height, self.weight)
        self.plot = button(_("Show curve"), "curveButton", self.show_curve)
        for widget in (self.table, self.body, self.plot):
            form.addRow(widget)
        session.listeners.append(self._show)
        self._show()

    def show_curve(self) -> None:
        views.show_chart(self._chart())

    def _show(self) -> None:
        review, snapshot = self.session.review, self.session.snapshot
        measured = snapshot.findings.measurements if snapshot else {}
        self.box.visible = bool(measured)
        fill(self.table, [in_words(name, value) for name, value in measured.items()], 8)
        if has_chart(slicer.mrmlScene, CHART):  # It must never keep another case's curve.
            self._chart()
        if not (review and snapshot):
            return
        self.plot.visible, self.body.visible = bool(snapshot.curve), review.notes.task == "cine"
        for box, value in zip((self.height, self.weight), review.notes.body, strict=True):
            box.blockSignals(True)
            box.value = value * (100 if box is self.height else 1)
            box.blockSignals(False)

    def _chart(self) -> Any:
        snapshot = self.session.snapshot
        curve = snapshot.curve if snapshot else None
        return chart_of(slicer.mrmlScene, curve, CHART)

    def _size_box(self, name: str, unknown: str, unit: str, most: int) -> Any:
        box = named(qt.QDoubleSpinBox(), name)
        box.specialValueText, box.suffix, box.maximum, box.decimals = unknown, unit, most, 1
        box.keyboardTracking = False
        box.connect("valueChanged(double)", lambda _value: self._on_body())
        return box

    def _on_body(self) -> None:
        if review := self.session.review:
            review.notes = replace(review.notes, body=(self.height.value / 100, self.weight.value))
            self.session.refresh()
