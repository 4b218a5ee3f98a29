"""What to look for in an input, and what reading it gave."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from datsegment.imaging.scan import Scan

if TYPE_CHECKING:  # pydicom is slow to import.
    from datsegment.imaging.dicom.geometry import Layout
    from datsegment.imaging.dicom.images import Image


@dataclass(frozen=True)
class Wanted:
    modality: str | None = None
    frames: Literal["one", "cine", "phases", "any"] = "cine"
    series: str | None = None


WANTED = {
    "cine": Wanted("MR", "cine"),
    "organs": Wanted("CT", "one"),
    "lesions": Wanted("MR", "phases"),
}  # By task.


@dataclass(frozen=True)
class DicomOrigin:
    frames: "list[list[Image]]"  # [frame][slice]
    layout: "Layout"

    @property
    def body(self) -> tuple[float, float]:
        return self.frames[0][0].body


@dataclass(frozen=True)
class Source:
    scan: Scan
    notices: tuple[str, ...] = ()
    dicom: DicomOrigin | None = None

    @property
    def body(self) -> tuple[float, float]:
        return self.dicom.body if self.dicom else (0, 0)
