"""What a caller may ask of a pipeline, beside the scan."""

from collections.abc import Callable
from dataclasses import dataclass

from datsegment.imaging.region import Region
from datsegment.imaging.scan import Array


@dataclass(frozen=True)
class Request:
    on_progress: Callable[[float], None] = lambda _: None
    region: Region | None = None
    keeps_scores: bool = False
    hold: Callable[[Array], Array] = lambda voxels: voxels  # Puts them where the work is done.
