"""The segments of a stored `.seg.nrrd`, as a person may have left them."""

from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging import tags
from datsegment.imaging.labels import label_of, unused_name
from datsegment.imaging.outline import Outline, outline_of
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Scan
from datsegment.imaging.segment_header import segment_fields
from datsegment.imaging.writing import FRAME_NAME


def read_outlines(path: Path, scan: Scan, is_cine: bool) -> list[list[Outline]]:
    layers = read_scan(path)
    if layers.voxels.shape[1:] != scan.voxels.shape[1:] or not layers.grid.matches(scan.grid):
        raise InputError(f"{path.name} is not on its scan's grid; open it, and add it on its own.")
    frames: list[list[Outline]] = [[] for _ in range(len(scan.voxels) if is_cine else 1)]
    for fields in segment_fields(path):
        named = FRAME_NAME.fullmatch(fields["Name"]) if is_cine else None
        frame = frames[int(named[2]) - 1 if named else 0]
        name = unused_name(named[1] if named else fields["Name"], (o.label.name for o in frame))
        frame.append(_outline(fields, name, layers))
    return frames


def is_approved_as_is(path: Path) -> bool:
    """From the voxels: a program that edits a file leaves its tags as they were."""
    layers = read_scan(path)
    checksums = ((own, _outline(own, "", layers).checksum()) for own in segment_fields(path))
    return all(tags.state_of(*pair) == "approved" for pair in checksums)


def _outline(fields: dict[str, str], name: str, layers: Scan) -> Outline:
    value = int(fields.get(tags.VALUE, fields["LabelValue"]))
    rgb = np.array(fields["Color"].split(), float).tolist()
    label = label_of(value, name, rgb, fields.get("TerminologyEntry", ""))
    return outline_of(label, layers.voxels[int(fields["Layer"])] == int(fields["LabelValue"]))
