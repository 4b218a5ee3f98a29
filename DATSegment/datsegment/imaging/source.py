"""What to look for in an input, and what reading it gave."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from datsegment.imaging.scan import Scan

if TYPE_CHECKING:  # pydicom is slow to import.
    from datsegment.imaging.dicom.geometry import Layout
    from datsegment.imaging.dicom.images import Image


@dataclass(frozen=True)
class Wanted:
    modality: str | None = None
    cine: bool = True
    series: str | None = None


@dataclass(frozen=True)
class DicomOrigin:
    frames: "list[list[Image]]"  # [frame][slice]
    layout: "Layout"


@dataclass(frozen=True)
class Source:
    scan: Scan
    notices: tuple[str, ...] = ()
    dicom: DicomOrigin | None = None
