"""A batch's approved cases, as a training set."""

from pathlib import Path

import numpy as np

from datsegment.batch.worklist import Worklist, task_of
from datsegment.errors import InputError
from datsegment.imaging import tags
from datsegment.imaging.labels import label_of
from datsegment.imaging.outline import Outline, outline_of
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Scan
from datsegment.imaging.segment_header import segment_fields
from datsegment.imaging.writing import FRAME_NAME
from datsegment.review.training_set import add_case


def add_approved_cases(worklist: Worklist, folder: Path) -> int:
    approved = list(filter(worklist.is_approved, worklist.cases))
    for case in approved:
        scan, task = worklist.read_scan(case).scan, task_of(case)
        frames = read_outlines(worklist.file_of(case), scan, task == "cine" and scan.is_cine)
        add_case(folder, task, scan, frames)
    return len(approved)


def read_outlines(path: Path, scan: Scan, is_cine: bool) -> list[list[Outline]]:
    layers = read_scan(path)
    if layers.voxels.shape[1:] != scan.voxels.shape[1:] or not layers.grid.matches(scan.grid):
        raise InputError(f"{path.name} is not on its scan's grid; open it, and add it on its own.")
    frames: list[list[Outline]] = [[] for _ in range(len(scan.voxels) if is_cine else 1)]
    for fields in segment_fields(path):
        named = FRAME_NAME.fullmatch(fields["Name"]) if is_cine else None
        value = int(fields.get(tags.VALUE, fields["LabelValue"]))
        rgb = np.array(fields["Color"].split(), float).tolist()
        label = label_of(
            value, named[1] if named else fields["Name"], rgb, fields.get("TerminologyEntry", "")
        )
        mask = layers.voxels[int(fields["Layer"])] == int(fields["LabelValue"])
        frames[int(named[2]) - 1 if named else 0].append(outline_of(label, mask))
    return frames
