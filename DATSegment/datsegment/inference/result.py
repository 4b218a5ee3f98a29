"""What segmenting a scan gives."""

from dataclasses import dataclass
from typing import Any

from datsegment.imaging.labels import Label
from datsegment.imaging.scan import Scan


@dataclass(frozen=True)
class Segment:
    label: Label
    volume_ml: float
    confidence: float
    cut_by_edge: bool = False  # Its volume is then a lower bound.


@dataclass(frozen=True)
class Findings:
    """`segments` holds only the structures that were found."""

    segments: tuple[Segment, ...]
    warnings: tuple[str, ...]
    measurements: dict[str, float]
    frame: int = 0  # The one that the volumes are of.

    def report(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        segments = [
            {
                "label": segment.label.value,
                "name": segment.label.name,
                "volume_ml": round(segment.volume_ml, 2),
                "confidence": round(segment.confidence, 3),
                "cut_by_edge": segment.cut_by_edge,
            }
            for segment in self.segments
        ]
        measurements = {name: round(value, 2) for name, value in self.measurements.items()}
        return {"warnings": list(self.warnings), "segments": segments, "measurements": measurements}


@dataclass(frozen=True)
class Result:
    labels: Scan
    findings: Findings
