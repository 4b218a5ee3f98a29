"""A folder of corrected cases to train on. It gets voxels and geometry, and no name or header."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.files import written_whole
from datsegment.imaging.labels import Label
from datsegment.imaging.outline import Outline, flattened
from datsegment.imaging.scan import Scan
from datsegment.imaging.writing import write_scan
from datsegment.settings import parse

STRUCTURES_FILE = "structures.json"


@dataclass(frozen=True)
class Structures:
    """`absent` names, by case, the structures that a person found not to be there."""

    task: str
    labels: tuple[Label, ...]
    absent: dict[str, tuple[str, ...]] = field(default_factory=dict)


def read_structures(folder: Path) -> Structures | None:
    if not (folder / STRUCTURES_FILE).is_file():
        return None
    try:
        fields = json.loads((folder / STRUCTURES_FILE).read_bytes())
    except ValueError as error:
        raise InputError(f"{STRUCTURES_FILE} is not JSON; correct or delete it.") from error
    return parse(Structures, fields, STRUCTURES_FILE)


def add_case(folder: Path, task: str, scan: Scan, frames: Sequence[Sequence[Outline]]) -> int:
    """Gives the number of cases. A scan that is added again replaces its earlier labels."""
    known = read_structures(folder) or Structures(task, ())
    if known.task != task:
        raise InputError("That training set holds another kind of scan; choose another folder.")
    labels = {label.name: label for label in known.labels}
    frames = [[_renumbered(outline, labels, task) for outline in own] for own in frames]
    if task != "lesions" and not all(any(o.mask.size for o in own) for own in frames):
        raise InputError("A frame has no segment at all; outline something in it first.")
    name = f"case-{scan.fingerprint()}"
    present = {o.label.name for own in frames for o in own if o.mask.size}
    absent = tuple(sorted({o.label.name for own in frames for o in own} - present))
    volumes = np.stack([flattened(own, scan.voxels.shape[1:]) for own in frames])
    updated = Structures(task, tuple(labels.values()), known.absent | {name: absent})
    with written_whole(folder / STRUCTURES_FILE) as scratch:
        scratch.write_text(json.dumps(asdict(updated), indent=1))
    # The image comes last: labels without one are ignored.
    write_scan(scan.with_voxels(volumes), folder / "labels" / f"{name}.nii.gz")
    write_scan(scan, folder / "images" / f"{name}.nii.gz")
    return len(list((folder / "images").glob("[!.]*")))


def _renumbered(outline: Outline, labels: dict[str, Label], task: str) -> Outline:
    """One name has one value in the whole set; all lesions are one structure."""
    label = outline.label
    if task == "lesions":
        label = replace(label, value=1, name="Lesion", side=None)
    if label.name not in labels:
        taken = {other.value for other in labels.values()}
        value = max(taken) + 1 if label.value in taken else label.value
        labels[label.name] = replace(label, value=value)
    return replace(outline, label=labels[label.name])
