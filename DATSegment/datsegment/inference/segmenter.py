"""The one entry to inference, for the command, the panel's worker and evaluation."""

from collections.abc import Callable
from dataclasses import replace

from datsegment.imaging.checks import usable_scan
from datsegment.imaging.scan import Scan
from datsegment.inference.cine.pipeline import segment_cine
from datsegment.inference.model import Model
from datsegment.inference.organs.pipeline import segment_organs
from datsegment.inference.result import Result
from datsegment.inference.runtime import Runtime

PIPELINES: dict[str, Callable[..., Result]] = {"cine": segment_cine, "organs": segment_organs}


class Segmenter:
    def __init__(self, model: Model, device: str = "auto") -> None:
        self.card = model.card
        self.runtime = Runtime(model, device)

    def segment(self, scan: Scan, on_progress: Callable[[float], None] = lambda _: None) -> Result:
        scan = usable_scan(scan)
        self.runtime.notices.clear()
        result = PIPELINES[self.card.task](scan, self.card, self.runtime, on_progress)
        warnings = (*result.findings.warnings, *self.runtime.notices)
        return replace(result, findings=replace(result.findings, warnings=warnings))
