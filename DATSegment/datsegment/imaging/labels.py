"""What a label value stands for."""

import itertools
import re
from collections.abc import Iterable, Sequence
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


TISSUE = Code("85756007", "Tissue")
SIDES: dict[Literal["left", "right"], Code] = {
    "left": Code("7771000", "Left"),
    "right": Code("24028007", "Right"),
}


@dataclass(frozen=True)
class Label:
    value: int
    name: str
    colour: tuple[int, int, int]
    snomed: Code
    category: Code = Code("123037004", "Anatomical Structure")
    side: Literal["left", "right"] | None = None  # The region's, if there is one.
    region: Code | None = None  # Where a finding lies.

    def __post_init__(self) -> None:
        require(0 < self.value < 256, "value must be from 1 to 255")
        require(self.name.isprintable(), "name must be one line")
        require(all(0 <= part < 256 for part in self.colour), "colour must be from 0 to 255")

    @property
    def key(self) -> str:
        return key_of(self.name)

    @property
    def title(self) -> str:
        """A finding's name does not say where it is."""
        where = f", {self.side} {self.region.meaning.lower()}" if self.region and self.side else ""
        return self.name + where

    @property
    def rgb(self) -> list[float]:
        return [part / 255 for part in self.colour]

    @property
    def terminology_entry(self) -> str:
        """Slicer's form: terminology, category, type, modifier, then the same for a region."""
        regions = "Anatomic codes - DICOM master list"
        side = SIDES[self.side] if self.side else "^^"
        modifier, region = ("^^", f"{self.region}~{side}") if self.region else (side, "^^~^^")
        return f"{TERMINOLOGY}~{self.category}~{self.snomed}~{modifier}~{regions}~{region}"


def label_of(value: int, name: str, rgb: Sequence[float], terminology_entry: str) -> Label:
    """The reverse of `Label.terminology_entry`; what is not in SNOMED CT is plain tissue."""
    parts = [part.split("^") for part in (terminology_entry.split("~") + [""] * 7)[:7]]
    _, category, kind, modifier, _, region, region_modifier = (
        Code(*part[1:]) if len(part) == 3 and part[0] == "SCT" else None for part in parts
    )
    side = next((side for side, code in SIDES.items() if code in (modifier, region_modifier)), None)
    red, green, blue = (round(255 * part) for part in rgb)
    name = "".join(filter(str.isprintable, name))
    return Label(value, name, (red, green, blue), kind or TISSUE, category or TISSUE, side, region)


def unused_name(name: str, taken: Iterable[str]) -> str:
    """Unlike the others in measurements' names too."""
    keys = set(map(key_of, taken))
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    return next(own for own in itertools.chain([name], numbered) if key_of(own) not in keys)


def key_of(name: str) -> str:
    """A label's name as it stands in those of measurements, columns and files."""
    return re.sub(r"[ /\\:]", "_", name.lower())
