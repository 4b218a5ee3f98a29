"""A DCE study whose phases are separate files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.checks import check_size
from datsegment.imaging.formats import case_name
from datsegment.imaging.resampling import resampled
from datsegment.imaging.scan import Array, Scan

PHASE = re.compile(r"(?:^|[_\-. ])(?:pre|post[_\- ]?(\d*)|(\d{4}))(?:[_\-]?contrast)?$", re.I)
MOST_PHASES = 10  # More files that are numbered so are patients.
LEAST_COVERED = 0.9


def studies_among(files: Iterable[Path]) -> dict[Path, tuple[str, tuple[Path, ...]]]:
    """For each file, its study's name and files in order. A study has a `_pre` or a `_0000`."""
    numbered = defaultdict(list)
    for file in dict.fromkeys(files):
        if found := PHASE.search(name := case_name(file)):
            number = int(found[1] or found[2] or found[1] is not None)
            numbered[file.parent, name[: found.start()]].append((number + (found[1] == "0"), file))
    studies: dict[Path, tuple[str, tuple[Path, ...]]] = {}
    for (folder, name), members in numbered.items():
        numbers, paths = zip(*sorted(members), strict=True)
        if numbers[0] == 0 and 0 < numbers[-1] < MOST_PHASES:
            studies |= dict.fromkeys(paths, (name or case_name(folder), paths))
    return studies


def joined(phases: Sequence[Scan], reference: Scan) -> Scan:
    """All frames, on the reference's grid."""
    check_size((*reference.voxels.shape[:0:-1], sum(len(scan.voxels) for scan in phases)))
    frames = [_on_grid(frame, scan, reference) for scan in phases for frame in scan.voxels]
    return reference.with_voxels(np.stack(frames))


def _on_grid(frame: Array, scan: Scan, reference: Scan) -> Array:
    shape = reference.voxels.shape[1:]
    if frame.shape == shape and scan.grid.matches(reference.grid):
        return frame
    moved = resampled(np.nan_to_num(frame), scan.grid, reference.grid, shape, np.nan)
    if np.isfinite(moved).mean() < LEAST_COVERED:
        raise InputError(
            "The phases do not cover the same place; give those of one study, with their "
            "geometry intact."
        )
    # Where a phase has no data, nothing may seem to enhance.
    return np.where(np.isfinite(moved), moved, reference.voxels[0])
