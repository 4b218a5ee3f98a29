"""What a segment records of its making and its review, as Slicer's segment tags."""

from collections.abc import Mapping
from typing import Literal

State = Literal["automatic", "edited", "approved"]

MODEL, TASK, VALUE = "DATSegment.Model", "DATSegment.Task", "DATSegment.Value"
CONFIDENCE, WARNINGS, STATE = "DATSegment.Confidence", "DATSegment.Warnings", "DATSegment.State"
# Checksums of the outline: as the model made it, and as a person approved it.
AS_SEGMENTED, AS_APPROVED = "DATSegment.AsSegmented", "DATSegment.AsApproved"
GROWTH, CUT = "DATSegment.Growth", "DATSegment.CutByEdge"
NAMES = (MODEL, TASK, VALUE, CONFIDENCE, WARNINGS, STATE, AS_SEGMENTED, AS_APPROVED, GROWTH, CUT)


def state_of(tags: Mapping[str, str], checksum: str) -> State:
    """From the outline itself, so that an undo or an edit by any tool is never missed."""
    if tags.get(AS_APPROVED) == checksum:
        return "approved"
    return "automatic" if tags.get(AS_SEGMENTED) == checksum else "edited"


def as_tag(text: str) -> str:
    """A `.seg.nrrd` ends a tag at a bar or a line's end."""
    return " ".join(text.replace("|", "/").split())
