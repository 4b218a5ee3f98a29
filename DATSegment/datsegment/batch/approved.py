"""A batch's approved cases, as a training set."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from datsegment.batch.worklist import Worklist, task_of
from datsegment.errors import InputError
from datsegment.imaging import tags
from datsegment.imaging.labels import label_of
from datsegment.imaging.outline import Outline, outline_of
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Scan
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
    layers, header = read_scan(path), sitk.ImageFileReader()
    header.SetFileName(str(path))
    header.ReadImageInformation()
    if layers.voxels.shape[1:] != scan.voxels.shape[1:] or not layers.grid.matches(scan.grid):
        raise InputError(f"{path.name} is not on its scan's grid; open it, and add it on its own.")
    segments: dict[str, dict[str, str]] = defaultdict(dict)
    for key in header.GetMetaDataKeys():
        owner, _, field = key.partition("_")
        if owner.removeprefix("Segment").isdigit():
            segments[owner][field] = header.GetMetaData(key)
    frames: list[list[Outline]] = [[] for _ in range(len(scan.voxels) if is_cine else 1)]
    for fields in segments.values():
        own = dict(tag.partition(":")[::2] for tag in fields["Tags"].split("|"))
        named = FRAME_NAME.fullmatch(fields["Name"]) if is_cine else None
        value = int(own.get(tags.VALUE, fields["LabelValue"]))
        rgb = np.array(fields["Color"].split(), float).tolist()
        label = label_of(
            value, named[1] if named else fields["Name"], rgb, own.get("TerminologyEntry", "")
        )
        mask = layers.voxels[int(fields["Layer"])] == int(fields["LabelValue"])
        frames[int(named[2]) - 1 if named else 0].append(outline_of(label, mask))
    return frames
