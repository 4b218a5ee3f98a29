"""A warning, and what it does to confidence."""

from collections.abc import Iterable
from dataclasses import dataclass

from datsegment.imaging.labels import Label

DOUBTFUL, UNUSUAL = 0.4, 0.7


@dataclass(frozen=True)
class Doubt:
    warning: str
    ceiling: float  # Confidence does not exceed it.
    about: Label | None = None  # None is every structure.


def capped(confidence: float, label: Label, doubts: Iterable[Doubt]) -> float:
    return min([confidence, *(doubt.ceiling for doubt in doubts if doubt.about in (None, label))])
