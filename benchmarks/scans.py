"""Inputs of a usual size and of ten times that, made from the public scans."""

import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from enlarged import usual_breast, usual_ct

from datsegment.imaging.reading import read_scan, read_study
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.source import WANTED
from datsegment.imaging.writing import write_scan

CT, BREAST = "ct/ct_3mm.nii.gz", ("dce/duke153_pre.nii.gz", "dce/duke153_post1.nii.gz")


@dataclass(frozen=True)
class Sample:
    name: str
    paths: tuple[Path, ...]
    runs: int
    is_usual: bool = False  # Timed through every interface.


def small_scans(data: Path) -> dict[str, Scan]:
    with tempfile.TemporaryDirectory() as scratch:
        return {
            "abdomen": read_scan(data / CT),
            "cardiac": read_scan(_unpacked_cine(data, Path(scratch))),
            "breast": read_study([data / name for name in BREAST], WANTED["lesions"]).scan,
        }


def _unpacked_cine(data: Path, scratch: Path) -> Path:
    with tarfile.open(next((data / "cine").glob("*.tar.xz"))) as archive:
        archive.extractall(scratch / "cine", filter="data")
    return scratch / "cine"


def abdomen(data: Path, scratch: Path) -> list[Sample]:
    small = data / CT
    write_scan(scan := usual_ct(read_scan(small)), usual := scratch / "ct.nii.gz")
    thin = Grid((*scan.grid.spacing[:2], 0.5))
    slices = (np.arange(-1076, 924) * 150 / 924).astype(int).clip(min=0)
    write_scan(Scan(scan.voxels[:, slices], thin), long := scratch / "long.nii")
    return [
        Sample("CT, 122 x 101 x 112", (small,), 3),
        Sample("CT, 512 x 512 x 150", (usual,), 3, True),
        Sample("CT, 512 x 512 x 2000, uncompressed", (long,), 3),
    ]


def cardiac(data: Path, scratch: Path) -> list[Sample]:
    cine = read_scan(dicom := _unpacked_cine(data, scratch))
    write_scan(cine.with_voxels(np.tile(cine.voxels, (10, 1, 1, 1))), long := scratch / "cines.nii")
    frames, slices = cine.voxels.shape[:2]
    return [
        Sample("heart, 10 slices", (data / "acdc/patient005/patient005_frame01.nii.gz",), 3, True),
        Sample(f"cine, {slices} x {frames} DICOM images", (dicom,), 3, True),
        Sample(f"cine, {slices} x {10 * frames}, uncompressed", (long,), 1),
    ]


def breast(data: Path, scratch: Path) -> list[Sample]:
    small = tuple(data / name for name in BREAST)
    usual = tuple(scratch / path.name for path in small)
    large = tuple(scratch / f"large_{phase}.nii" for phase in ("pre", "post1"))
    for source, target, larger in zip(small, usual, large, strict=True):
        write_scan(fine := usual_breast(read_scan(source)), target)
        voxels = fine.voxels[:, np.arange(400) * 160 // 400].repeat(2, 2).repeat(2, 3)
        write_scan(Scan(voxels, fine.grid.part((0, 0, 0), np.diag([0.5, 0.5, 0.4]))), larger)
    return [
        Sample("breast, 2 x 224 x 224 x 80", small, 1),
        Sample("breast, 2 x 448 x 448 x 160", usual, 3, True),
        Sample("breast, 2 x 896 x 896 x 400, uncompressed", large, 1),
    ]
