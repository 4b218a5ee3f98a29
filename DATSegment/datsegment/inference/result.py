"""What segmenting a scan gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from datsegment.imaging import tags
from datsegment.imaging.labels import Label
from datsegment.imaging.outline import Outline
from datsegment.imaging.scan import Array, Scan
from datsegment.inference.score_map import ScoreMap


@dataclass(frozen=True)
class Segment:
    label: Label
    volume_ml: float
    confidence: float
    cut_by_edge: bool = False  # Its volume is then a lower bound.
    warnings: tuple[str, ...] = ()
    state: tags.State = "automatic"


@dataclass(frozen=True)
class Findings:
    """`segments` holds only the structures that were found."""

    segments: tuple[Segment, ...]
    warnings: tuple[str, ...]
    measurements: dict[str, float]
    frame: int = 0  # The scan's frame that the volumes are of.
    phases: tuple[int, ...] = ()  # Of a DCE study: the frame before contrast, and those after.
    model: str = ""  # Its title and version.
    task: str = ""

    def tags_of(self, segment: Segment, outline: Outline) -> dict[str, str]:
        fields = {
            tags.MODEL: self.model,
            tags.TASK: self.task,
            tags.VALUE: str(segment.label.value),
            tags.CONFIDENCE: f"{segment.confidence:.3f}",
            tags.WARNINGS: " ".join(segment.warnings),
            tags.CUT: "yes" * segment.cut_by_edge,
            tags.STATE: "automatic",
            tags.AS_SEGMENTED: outline.checksum(),
        }
        return {name: tags.as_tag(text) for name, text in fields.items() if text}

    def report(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        segments = [
            {
                "label": segment.label.value,
                "name": segment.label.name,
                "volume_ml": round(segment.volume_ml, 2),
                "confidence": round(segment.confidence, 3),
                "cut_by_edge": segment.cut_by_edge,
                **({"side": segment.label.side} if segment.label.region else {}),
            }
            for segment in self.segments
        ]
        measurements = {name: round(value, 2) for name, value in self.measurements.items()}
        return {"warnings": list(self.warnings), "segments": segments, "measurements": measurements}


@dataclass(frozen=True)
class Result:
    labels: Scan
    findings: Findings
    scores: ScoreMap | None = None

    @property
    def main_volume(self) -> Array:
        """The labels of `findings.frame`; those of a DCE study serve all its frames."""
        return np.asarray(self.labels.voxels[self.findings.frame if self.labels.is_cine else 0])
