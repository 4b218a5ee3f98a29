"""The one entry to inference, for the command, the panel's worker and evaluation."""

import importlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from types import ModuleType

from datsegment.errors import InputError
from datsegment.imaging.checks import usable_scan
from datsegment.imaging.outline import outlines_in
from datsegment.imaging.region import Region
from datsegment.imaging.scan import Scan
from datsegment.inference.model import Model
from datsegment.inference.request import Request
from datsegment.inference.result import Result
from datsegment.inference.runtime import Runtime, is_out_of_memory
from datsegment.measurements.by_task import measure

GPU_FULL = "The GPU ran out of memory, so the CPU was used."
GPU_FAILED = "The GPU failed, so the CPU was used; check that PyTorch's build suits the GPU."


def pipeline_of(task: str) -> ModuleType:
    """Late, so that no task waits for the files of another."""
    return importlib.import_module(f"datsegment.inference.{task}.pipeline")


class Segmenter:
    def __init__(self, model: Model, device: str = "auto") -> None:
        self.card = model.card
        self.runtime = Runtime(model, device)

    def warm_up(self) -> None:
        self.runtime.warm_up()
        pipeline_of(self.card.task)

    def segment(
        self,
        scan: Scan,
        on_progress: Callable[[float], None] = lambda _: None,
        region: Region | None = None,
        keeps_scores: bool = False,
    ) -> Result:
        task = self.card.task
        if region and not self.card.counts_findings:
            raise InputError("This model takes no point or box; leave it out.")
        scan = usable_scan(scan)
        result = self._label(scan, Request(on_progress, region, keeps_scores))
        labels = [segment.label for segment in result.findings.segments]
        frames = [outlines_in(volume, labels) for volume in result.labels.voxels]
        measured = measure(task, scan, frames, result.findings.phases)
        findings = replace(result.findings, measurements=measured, model=self.card.name, task=task)
        return replace(result, findings=findings)

    def _label(self, scan: Scan, request: Request) -> Result:
        segment: Callable[..., Result] = pipeline_of(self.card.task).segment
        try:
            return segment(scan, self.card, self.runtime, replace(request, hold=self.runtime.hold))
        except RuntimeError as error:
            if self.runtime.device == "cpu":
                raise
            notice = GPU_FULL if is_out_of_memory(error) else GPU_FAILED
        result = segment(scan, self.card, self._spare_runtime, request)
        warnings = (*result.findings.warnings, notice)
        return replace(result, findings=replace(result.findings, warnings=warnings))

    @cached_property
    def _spare_runtime(self) -> Runtime:
        return Runtime(self.runtime.model, "cpu")
