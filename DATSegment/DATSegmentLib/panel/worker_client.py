"""Runs the engine in another process, so that Slicer neither freezes nor crashes with it."""

import json
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
from slicer.i18n import tr as _

from datsegment.errors import InputError
from datsegment.imaging.region import Region
from datsegment.imaging.scan import Scan
from datsegment.inference.jobs import LABELS_FILE, SCAN_FILE, SCORES_FILE, Job, Reply, to_line
from datsegment.inference.result import Result
from datsegment.settings import parse
from DATSegmentLib.engine_process import engine_command
from DATSegmentLib.steps import Steps

KILL_WAIT_MS, POLL_MS = 500, 15


class WorkerClient:
    def __init__(self) -> None:
        self.program, *self.arguments = engine_command("datsegment.inference.worker")
        self.process: Any = qt.QProcess()
        self.process.connect("readyReadStandardError()", self._read_log)

    def warm_up(self, model: Path, device: str) -> None:
        self._send(Job(str(model), device))

    def segment(
        self,
        scan: Scan,
        model: Path,
        device: str,
        region: Region | None = None,
        on_progress: Callable[[float], None] = lambda _share: None,
    ) -> Steps[tuple[Result, str]]:
        """Gives the packed scores too. If the steps are dropped, the worker ends at once."""
        with tempfile.TemporaryDirectory(
            prefix="datsegment-", ignore_cleanup_errors=True
        ) as folder:
            job = Job(str(model), device, scan.grid, folder, region)
            yield from job.put_in_steps(SCAN_FILE, scan.voxels)
            self._send(job)
            try:
                reply = yield from self._last_reply(on_progress)
            except GeneratorExit:
                self.stop()
                raise
            if reply.findings is None:
                raise InputError(reply.error)
            labels, scores = job.take(LABELS_FILE), job.take(SCORES_FILE)
        return Result(scan.with_voxels(labels), reply.findings), scores.tobytes().decode()

    def stop(self) -> None:
        end_process(self.process)

    def _send(self, job: Job) -> None:
        if self.process.state() == qt.QProcess.NotRunning:
            self.process.start(self.program, self.arguments)
        if self.process.waitForStarted():
            self.process.write(to_line(job))

    def _last_reply(self, on_progress: Callable[[float], None]) -> Steps[Reply]:
        while self.process.state() != qt.QProcess.NotRunning:
            self.process.waitForReadyRead(POLL_MS)
            while self.process.canReadLine():
                reply = parse(Reply, json.loads(self.process.readLine().data()), "the reply")
                if reply.progress is None:
                    return reply
                on_progress(reply.progress)
            yield
        return Reply(
            error=_(
                "The segmentation process stopped, perhaps for lack of memory; try again, and see "
                "Slicer's error log if it recurs."
            )
        )

    def _read_log(self) -> None:
        logging.warning(self.process.readAllStandardError().data().decode(errors="replace"))


def end_process(process: Any) -> None:
    if process.state() != qt.QProcess.NotRunning:
        process.kill()
        process.waitForFinished(KILL_WAIT_MS)
