"""What the panel and its worker say to each other: a line of JSON, and voxels in a folder."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from datsegment.imaging.region import Region
from datsegment.imaging.scan import Array, Grid
from datsegment.inference.result import Findings

SCAN_FILE, LABELS_FILE, SCORES_FILE = "scan.npy", "labels.npy", "scores.npy"


@dataclass(frozen=True)
class Job:
    model: str
    device: str
    grid: Grid = Grid((1, 1, 1))  # noqa: RUF009
    folder: str = ""  # Empty to load the model and no more.
    region: Region | None = None

    def put(self, name: str, voxels: Array) -> None:
        np.save(Path(self.folder) / name, voxels, allow_pickle=False)

    def put_in_steps(self, name: str, voxels: Array) -> Iterator[None]:
        """A frame at a time, for a caller that has a window to keep alive."""
        with (Path(self.folder) / name).open("wb") as file:
            header = np.lib.format.header_data_from_array_1_0(voxels) | {"fortran_order": False}
            np.lib.format.write_array_header_1_0(file, header)
            for frame in voxels:
                np.ascontiguousarray(frame).tofile(file)
                yield

    def take(self, name: str) -> Array:
        """Deleted once read, so that a crash leaves no scan behind."""
        path = Path(self.folder) / name
        voxels: Array = np.load(path, allow_pickle=False)
        path.unlink()
        return voxels


@dataclass(frozen=True)
class Reply:
    """Any number of replies with `progress`, then one with `findings` or `error`."""

    progress: float | None = None
    findings: Findings | None = None
    error: str | None = None


def to_line(message: Job | Reply) -> str:
    return json.dumps(asdict(message)) + "\n"
