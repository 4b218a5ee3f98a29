"""Collects corrected cases, and fine-tunes a model on them in a process of its own."""

import json
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from datsegment.batch.approved import add_approved_cases
from datsegment.errors import InputError
from datsegment.plots import Line, Plot
from datsegment.review.training_set import add_case
from DATSegmentLib.engine_process import engine_command
from DATSegmentLib.panel import packages, views
from DATSegmentLib.panel.model_list import ModelList
from DATSegmentLib.panel.runner import Runner
from DATSegmentLib.panel.session import Session
from DATSegmentLib.panel.widgets import Message, button, named, path_selector, row, section
from DATSegmentLib.panel.worker_client import POLL_MS, end_process
from DATSegmentLib.panel.worklist_pane import WorklistPane
from DATSegmentLib.scene.displays import chart_of
from DATSegmentLib.steps import Steps, in_thread

SET_FOLDER = "DATSegment/TrainingSet"  # In Slicer's settings.
CURVE_COLOUR = (204, 51, 51)


class TrainingPane:
    def __init__(
        self, layout: Any, session: Session, models: ModelList, worklist: WorklistPane
    ) -> None:
        self.session, self.models, self.worklist = session, models, worklist
        self.message, self.process = Message("trainingLabel"), qt.QProcess()
        self._is_plotted = False
        self.adding, self.runner = Runner(self.message.show_error), Runner(self._on_error)
        _box, form = section(layout, _("Train on your corrections"), "trainingSection")
        self.data, self.output = path_selector("trainingSetFolder"), path_selector("newModelFolder")
        self.data.text = slicer.app.userSettings().value(SET_FOLDER) or ""
        self.minutes = named(qt.QDoubleSpinBox(), "minutesBox")
        self.minutes.setRange(0.1, 10_000)
        self.minutes.decimals, self.minutes.value = 1, 5
        tip = _("Fine-tunes the model chosen above. After Cancel, it resumes.")
        self.train = button(
            _("Train"), "trainButton", lambda: self.runner.start(self._training()), tip
        )
        self.progress = named(qt.QProgressBar(), "trainingProgress")
        self.running = row(self.progress, button(_("Cancel"), "cancelTrainingButton", self.cancel))
        one = button(
            _("Add to training set"), "addCaseButton", lambda: self.adding.start(self._adding())
        )
        many = button(
            _("Add the worklist's approved"),
            "addApprovedButton",
            lambda: self.adding.start(self._adding_approved()),
        )
        form.addRow(_("Training set:"), self.data)
        form.addRow(row(one, many))
        form.addRow(_("New model:"), self.output)
        form.addRow(_("Minutes:"), row(self.minutes, self.train))
        form.addRow(self.running)
        form.addRow(self.message.label)
        self._show_running(False)

    def cancel(self) -> None:
        self.stop()
        self.message.show(_("Cancelled. Train goes on from the last checkpoint."))

    def stop(self) -> None:
        self.runner.stop()
        end_process(self.process)
        self._show_running(False)

    def _set_folder(self) -> Path:
        if not self.data.text:
            raise InputError(_("There is no training set; choose a folder for it."))
        slicer.app.userSettings().setValue(SET_FOLDER, self.data.text)
        return Path(self.data.text)

    def _adding(self) -> Steps[None]:
        folder, review = self._set_folder(), self.session.review
        if not (review and review.is_alive):
            raise InputError(_("There is nothing to add; segment a scan and correct it first."))
        task, snapshot = review.notes.task, (yield from review.snapshot())
        count = yield from in_thread(
            lambda: add_case(folder, task, snapshot.scan, snapshot.outlines)
        )
        self.message.show(_("Cases in the training set: {count}.").format(count=count))

    def _adding_approved(self) -> Steps[None]:
        folder, worklist = self._set_folder(), self.worklist.worklist
        if worklist is None:
            raise InputError(_("There is no worklist; open one first."))
        if self.worklist.case:
            self.worklist.case.save()
        self.message.show(_("Adding..."))
        added = yield from in_thread(lambda: add_approved_cases(worklist, folder))
        self.message.show(_("Approved cases added: {count}.").format(count=added))

    def _training(self) -> Steps[None]:
        data, output = self._set_folder(), self.output.text
        if not output:
            raise InputError(_("The new model has no folder; choose an empty one."))
        packages.ensure_pytorch()
        packages.ensure_installed((*packages.REQUIREMENTS, *packages.FOR_TRAINING))
        options = {"from": self.models.current.folder, "data": data, "output": output}
        flags = [f"--{n}={v}" for n, v in (options | {"max-minutes": self.minutes.value}).items()]
        program, *arguments = engine_command("datsegment.cli.main")
        self.process.start(program, [*arguments, "train", "--slicer-progress", *flags])
        self._show_running(True)
        self.message.show(_("Checking the training set..."))
        said: list[str] = []
        while self.process.state() != qt.QProcess.NotRunning or self.process.canReadLine():
            self.process.waitForReadyRead(POLL_MS)
            if self.process.canReadLine():
                self._hear(json.loads(self.process.readLine().data()), said)
            yield
        self._show_running(False)
        if self.process.exitCode() or self.process.exitStatus() != qt.QProcess.NormalExit:
            log = self.process.readAllStandardError().data().decode(errors="replace")
            cause = log.rpartition("datsegment: ")[2] if "datsegment: " in log else ""
            raise InputError(cause.strip() or _("Training stopped; click Train to resume it."))
        self.models.add(Path(output))
        self.message.show("\n".join([*said, _("It is now in the list of models.")]))

    def _hear(self, news: dict[str, Any], said: list[str]) -> None:
        if "text" in news:
            said.append(news["text"])
            self.message.show("\n".join(said))
            return
        self.progress.setRange(0, 100)
        self.progress.value = round(100 * news["progress"])
        if len(curves := news["curves"]) > 1:
            x, y = ([point[key] for point in curves] for key in ("epoch", "dice"))
            plot = Plot(
                _("Validation Dice (%)"), _("epoch"), [Line(_("New model"), CURVE_COLOUR, x, y)]
            )
            chart = chart_of(slicer.mrmlScene, plot, "DATSegment training")
            if not self._is_plotted:
                views.show_chart(chart)
            self._is_plotted = True

    def _show_running(self, is_running: bool) -> None:
        self.running.visible, self.train.enabled, self._is_plotted = (
            is_running,
            not is_running,
            False,
        )
        self.progress.setRange(0, 0)

    def _on_error(self, sentence: str) -> None:
        self._show_running(False)
        self.message.show_error(sentence)
