"""The one entry to inference, for the command, the panel's worker and evaluation."""

import importlib
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType

from datsegment.errors import InputError
from datsegment.imaging.checks import usable_scan
from datsegment.imaging.region import Region
from datsegment.imaging.scan import Scan
from datsegment.inference.model import Model
from datsegment.inference.request import Request
from datsegment.inference.result import Result
from datsegment.inference.runtime import Runtime


class Segmenter:
    def __init__(self, model: Model, device: str = "auto") -> None:
        self.card = model.card
        self.runtime = Runtime(model, device)

    def warm_up(self) -> None:
        self.runtime.warm_up()
        self._pipeline()

    def segment(
        self,
        scan: Scan,
        on_progress: Callable[[float], None] = lambda _: None,
        region: Region | None = None,
        keeps_scores: bool = False,
    ) -> Result:
        task = self.card.task
        if region and task != "lesions":
            raise InputError("This model takes no point or box; leave it out.")
        scan = usable_scan(scan)
        self.runtime.notices.clear()
        request = Request(on_progress, region, keeps_scores)
        result: Result = self._pipeline().segment(scan, self.card, self.runtime, request)
        warnings = (*result.findings.warnings, *self.runtime.notices)
        findings = replace(result.findings, warnings=warnings, model=self.card.name, task=task)
        return replace(result, findings=findings)

    def _pipeline(self) -> ModuleType:
        """Late, so that no task waits for the libraries of another."""
        return importlib.import_module(f"datsegment.inference.{self.card.task}.pipeline")
