"""Runs the engine in another process, so that Slicer neither freezes nor crashes with it."""

import json
import logging
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import qt
from slicer.i18n import tr as _

from datsegment.imaging.scan import Scan
from datsegment.inference.jobs import LABELS_FILE, SCAN_FILE, Job, Reply, to_line
from datsegment.inference.result import Result
from datsegment.settings import parse
from DATSegmentLib.engine_process import engine_command

KILL_WAIT_MS = 500


@dataclass(frozen=True)
class Listener:
    on_progress: Callable[[float], None]
    on_result: Callable[[Result], None]
    on_error: Callable[[str], None]


@dataclass(frozen=True)
class _Running:
    job: Job
    scan: Scan
    listener: Listener
    folder: "tempfile.TemporaryDirectory[str]"


class WorkerClient:
    def __init__(self) -> None:
        self.program, *self.arguments = engine_command("datsegment.inference.worker")
        self.process: Any = qt.QProcess()
        self._running: _Running | None = None
        self.process.connect("readyReadStandardOutput()", self._read_replies)
        self.process.connect("readyReadStandardError()", self._read_log)
        # A missing program emits no `finished`, but every end passes through this state.
        self.process.connect("stateChanged(QProcess::ProcessState)", self._on_state)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def warm_up(self) -> None:
        if self.process.state() == qt.QProcess.NotRunning:
            self.process.start(self.program, self.arguments)

    def segment(self, scan: Scan, model: Path, device: str, listener: Listener) -> None:
        folder = tempfile.TemporaryDirectory(prefix="datsegment-", ignore_cleanup_errors=True)
        job = Job(str(model), device, scan.grid, folder.name)
        job.put(SCAN_FILE, scan.voxels)
        self._running = _Running(job, scan, listener, folder)
        self.warm_up()
        if self.is_busy:
            self.process.write(to_line(job))

    def stop(self) -> None:
        """Ends the worker at once, and drops its job without a word to the listener."""
        running, self._running = self._running, None
        if self.process.state() != qt.QProcess.NotRunning:
            self.process.kill()
            self.process.waitForFinished(KILL_WAIT_MS)
        if running:
            running.folder.cleanup()

    def _read_replies(self) -> None:
        while self.process.canReadLine():
            reply = parse(Reply, json.loads(self.process.readLine().data()), "the reply")
            if self._running:
                self._deliver(self._running, reply)

    def _deliver(self, running: _Running, reply: Reply) -> None:
        if reply.progress is not None:
            running.listener.on_progress(reply.progress)
            return
        self._running = None
        with running.folder:
            labels = running.job.take(LABELS_FILE) if reply.findings else None
        if reply.findings and labels is not None:
            running.listener.on_result(Result(running.scan.with_voxels(labels), reply.findings))
        else:
            running.listener.on_error(reply.error or "")

    def _read_log(self) -> None:
        logging.warning(self.process.readAllStandardError().data().decode(errors="replace"))

    def _on_state(self, state: Any) -> None:
        if state == qt.QProcess.NotRunning and self._running:
            error = _(
                "The segmentation process stopped, perhaps for lack of memory; try again, and see "
                "Slicer's error log if it recurs."
            )
            self._deliver(self._running, Reply(error=error))
