"""What a label value stands for."""

import re
from dataclasses import dataclass
from typing import Literal

from datsegment.settings import require

# The name of the terminology that the extension loads into Slicer.
TERMINOLOGY = "Segmentation category and type - DATSegment"


@dataclass(frozen=True)
class Code:
    """A SNOMED CT concept."""

    code: str
    meaning: str

    def __post_init__(self) -> None:
        require(not set("^~|\n") & set(self.code + self.meaning), "meaning cannot hold ^, ~ or |")

    def __str__(self) -> str:
        return f"SCT^{self.code}^{self.meaning}"


SIDES = {"left": Code("7771000", "Left"), "right": Code("24028007", "Right")}


@dataclass(frozen=True)
class Label:
    value: int
    name: str
    colour: tuple[int, int, int]
    snomed: Code
    category: Code = Code("123037004", "Anatomical Structure")
    side: Literal["left", "right"] | None = None

    def __post_init__(self) -> None:
        require(0 < self.value < 256, "value must be from 1 to 255")
        require(self.name.isprintable(), "name must be one line")
        require(all(0 <= part < 256 for part in self.colour), "colour must be from 0 to 255")

    @property
    def key(self) -> str:
        return key_of(self.name)

    @property
    def rgb(self) -> list[float]:
        return [part / 255 for part in self.colour]

    @property
    def terminology_entry(self) -> str:
        """Slicer's form: terminology, category, type, modifier, then the same for a region."""
        regions = "Anatomic codes - DICOM master list"
        side = SIDES[self.side] if self.side else "^^"
        return f"{TERMINOLOGY}~{self.category}~{self.snomed}~{side}~{regions}~^^~^^"


def key_of(name: str) -> str:
    """A label's name as it stands in those of measurements, columns and files."""
    return re.sub(r"[ /\\:]", "_", name.lower())
