"""Steps through a batch's results. Edits are saved on leaving a case, however it is left."""

from pathlib import Path
from typing import Any

import slicer
from slicer.i18n import tr as _

from datsegment.batch.record import Record, lowest_confidence
from datsegment.batch.worklist import Worklist
from datsegment.errors import InputError
from DATSegmentLib.panel import packages
from DATSegmentLib.panel.model_list import ModelList
from DATSegmentLib.panel.runner import Runner
from DATSegmentLib.panel.session import Session
from DATSegmentLib.panel.widgets import (
    WARNING_STYLE,
    Message,
    button,
    fill,
    path_selector,
    row,
    section,
    table,
)
from DATSegmentLib.panel.worker_client import WorkerClient
from DATSegmentLib.scene.cases import OpenCase, open_case
from DATSegmentLib.steps import Steps, in_thread


class WorklistPane:
    def __init__(self, layout: Any, session: Session, models: ModelList) -> None:
        self.session, self.models = session, models
        self.message, self.worker = Message("worklistLabel"), WorkerClient()
        self.runner, self.scoring = Runner(self.message.show_error), Runner(lambda _sentence: None)
        self.worklist: Worklist | None = None
        self.case: OpenCase | None = None
        self.number = 0
        _box, form = section(layout, _("Worklist"), "worklistSection")
        self.results, self.scans = path_selector("resultsFolder"), path_selector("scansFolder")
        self.scans.toolTip = _("The folder, or the CSV list, that the batch was run on.")
        self.table = table("caseTable", (_("Case"), _("Confidence"), _("Approved")))
        self.moves = row(
            button(_("Previous"), "previousButton", lambda: self.go_to(self.number - 1)),
            button(_("Next"), "nextButton", lambda: self.go_to(self.number + 1)),
            button(_("Save"), "saveButton", lambda: self._start(self._saving())),
            button(
                _("Approve and next"), "approveCaseButton", lambda: self._start(self._approving())
            ),
        )
        form.addRow(_("Results:"), self.results)
        form.addRow(_("Scans:"), self.scans)
        form.addRow(button(_("Open"), "worklistButton", lambda: self._start(self._opening())))
        for widget in (self.table, self.moves, self.message.label):
            form.addRow(widget)
        self.table.visible = self.moves.visible = False
        self.table.connect("cellClicked(int,int)", lambda number, _column: self.go_to(number))
        slicer.app.connect("aboutToQuit()", self.close)

    def go_to(self, number: int) -> None:
        if self.worklist and 0 <= number < len(self.worklist.cases):
            self._start(self._going_to(number))

    def close(self) -> None:
        """Nothing can stop a scene from closing, so a failed save goes to another folder."""
        for part in (self.runner, self.scoring, self.worker):
            part.stop()
        case, self.case = self.case, None
        if case and (rescued := case.save_or_rescue()):
            text = _("The case could not be saved in the results folder; its edits are in {path}")
            self.message.show_error(text.format(path=rescued))

    def _start(self, steps: Steps[None]) -> None:
        if not self.runner.is_busy:
            self.runner.start(steps)

    def _opening(self) -> Steps[None]:
        results, scans = (selector.text for selector in (self.results, self.scans))
        if not (results and scans and Path(scans).exists()):
            raise InputError(
                _("Choose the batch's results folder, and the scans that it was run on.")
            )
        worklist = yield from in_thread(lambda: Worklist(Path(results), Path(scans)))
        approved = yield from in_thread(lambda: list(map(worklist.is_approved, worklist.cases)))
        yield from self._leaving()
        self.worklist = worklist
        fill(self.table, [_cells(*pair) for pair in zip(worklist.cases, approved, strict=True)], 6)
        self.table.visible = self.moves.visible = True
        yield from self._going_to(approved.index(False) if False in approved else 0)

    def _going_to(self, number: int) -> Steps[None]:
        assert self.worklist
        worklist, record = self.worklist, self.worklist.cases[number]
        self.table.selectRow(self.number)
        yield from self._leaving()
        self.number = number
        self.table.selectRow(number)
        self.message.show(_("Opening..."))
        source = yield from in_thread(lambda: worklist.read_scan(record))
        volume = yield from self.session.add_source(source, record["case"])
        self.case = yield from open_case(worklist, record, volume, source.body)
        yield from self.session.show(self.case.review)
        place = _("Case {number} of {count}.").format(number=number + 1, count=len(worklist.cases))
        self.message.show(
            "\n".join([place, *record["warnings"]]), WARNING_STYLE * bool(record["warnings"])
        )
        self.scoring.start(self._scoring(self.case))

    def _scoring(self, case: OpenCase) -> Steps[None]:
        """A batch keeps no scores, so its model looks again. The segments are not touched."""
        review = case.review
        model = self.models.named(review.notes.model) if packages.are_installed() else None
        if model:
            scan = yield from review.current_scan()
            _result, scores = yield from self.worker.segment(scan, model.folder, "auto")
            review.keep_scores(scores)
            self.session.refresh()

    def _leaving(self) -> Steps[None]:
        if self.case:
            self.scoring.stop()
            self.session.editor.release()
            yield from self._saving()  # It ends with the save, so no edit can come after.
            self.case.remove()
            self.case = None

    def _saving(self) -> Steps[None]:
        if self.case and self.worklist:
            yield
            self.case.save()
            approved = self.worklist.is_approved(self.case.record)
            self.table.item(self.number, 2).setText(_cells(self.case.record, approved)[2])
            self.message.show(_("Saved."))

    def _approving(self) -> Steps[None]:
        if self.case and self.worklist:
            shown = self.session.review
            if shown is None or shown.node is not self.case.review.node:
                raise InputError(
                    _("The editor shows another segmentation; choose the case's own to approve it.")
                )
            self.case.approve()
            yield from self._saving()
            if self.number + 1 < len(self.worklist.cases):
                yield from self._going_to(self.number + 1)
            else:
                self.message.show(_("Approved. That was the last case."))


def _cells(record: Record, is_approved: bool) -> list[str]:
    confidence = lowest_confidence(record)
    return [
        record["case"],
        "" if confidence is None else f"{confidence:.2f}",
        _("yes") * is_approved,
    ]
