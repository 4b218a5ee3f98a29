"""A warning, and what it does to confidence."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from datsegment.imaging.labels import Label
from datsegment.inference.result import Segment

DOUBTFUL, UNUSUAL = 0.4, 0.7


@dataclass(frozen=True)
class Doubt:
    warning: str
    ceiling: float  # Confidence does not exceed it.
    about: Label | None = None  # None is every structure.


def doubted(segment: Segment, doubts: Iterable[Doubt]) -> Segment:
    own = [doubt for doubt in doubts if doubt.about in (None, segment.label)]
    confidence = min([segment.confidence, *(doubt.ceiling for doubt in own)])
    warnings = tuple(doubt.warning for doubt in own if doubt.about or doubt.ceiling < 1)
    return replace(segment, confidence=confidence, warnings=warnings)
