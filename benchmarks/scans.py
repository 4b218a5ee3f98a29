"""Inputs of a usual size and of ten times that, made from the public scans."""

import tarfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.stack import stack_by_orientation
from datsegment.imaging.writing import write_scan

CT_SHAPE, CT_SIZE_MM, CT_NOISE_HU = (150, 512, 512), (462, 474, 474), 15
BREAST_SHAPE, BREAST_NOISE = (160, 448, 448), 6


@dataclass(frozen=True)
class Sample:
    name: str
    paths: tuple[Path, ...]
    runs: int
    is_usual: bool = False  # Timed through every interface.


def abdomen(data: Path, scratch: Path) -> list[Sample]:
    small = data / "ct" / "ct_3mm.nii.gz"
    write_scan(scan := _usual_ct(read_scan(small)), usual := scratch / "ct.nii.gz")
    thin = Grid((*scan.grid.spacing[:2], 0.5))
    slices = (np.arange(-1076, 924) * 150 / 924).astype(int).clip(min=0)
    write_scan(Scan(scan.voxels[:, slices], thin), long := scratch / "long.nii")
    return [
        Sample("CT, 122 x 101 x 112", (small,), 3),
        Sample("CT, 512 x 512 x 150", (usual,), 3, True),
        Sample("CT, 512 x 512 x 2000, uncompressed", (long,), 1),
    ]


def cardiac(data: Path, scratch: Path) -> list[Sample]:
    with tarfile.open(next((data / "cine").glob("*.tar.xz"))) as archive:
        archive.extractall(dicom := scratch / "cine", filter="data")
    cine = read_scan(dicom)
    write_scan(cine.with_voxels(np.tile(cine.voxels, (10, 1, 1, 1))), long := scratch / "cines.nii")
    frames, slices = cine.voxels.shape[:2]
    return [
        Sample("heart, 10 slices", (data / "acdc/patient005/patient005_frame01.nii.gz",), 3, True),
        Sample(f"cine, {slices} x {frames} DICOM images", (dicom,), 3, True),
        Sample(f"cine, {slices} x {10 * frames}, uncompressed", (long,), 1),
    ]


def breast(data: Path, scratch: Path) -> list[Sample]:
    small = tuple(data / "dce" / f"duke153_{phase}.nii.gz" for phase in ("pre", "post1"))
    usual = tuple(scratch / path.name for path in small)
    large = tuple(scratch / f"large_{phase}.nii" for phase in ("pre", "post1"))
    for source, target, larger in zip(small, usual, large, strict=True):
        scan = read_scan(source)
        grid = scan.grid.part((-0.25,) * 3, np.eye(3) / 2)
        write_scan(
            fine := Scan(abs(_finer(scan.voxels[0], BREAST_SHAPE, BREAST_NOISE)), grid), target
        )
        voxels = fine.voxels[:, np.arange(400) * 160 // 400].repeat(2, 2).repeat(2, 3)
        write_scan(Scan(voxels, grid.part((0, 0, 0), np.diag([0.5, 0.5, 0.4]))), larger)
    return [
        Sample("breast, 2 x 224 x 224 x 80", small, 1),
        Sample("breast, 2 x 448 x 448 x 160", usual, 3, True),
        Sample("breast, 2 x 896 x 896 x 400, uncompressed", large, 1),
    ]


def _usual_ct(source: Scan) -> Scan:
    stack = stack_by_orientation(source)
    voxel_mm = (stack.slice_mm, *stack.pixel_mm[::-1])
    lacking = (np.divide(CT_SIZE_MM, voxel_mm).round() - stack.voxels.shape[1:]).clip(min=0)
    slices, rows, columns = lacking.astype(int)
    voxels = np.pad(stack.voxels[0], ((slices, 0), (0, 0), (0, 0)), "edge")
    margins = ((0, 0), (rows // 2, (rows + 1) // 2), (columns // 2, (columns + 1) // 2))
    fine = _finer(np.pad(voxels, margins, constant_values=-1000), CT_SHAPE, CT_NOISE_HU)
    return Scan(fine, Grid(tuple(np.divide(CT_SIZE_MM, CT_SHAPE)[::-1].tolist())))


def _finer(voxels: np.ndarray, shape: tuple[int, ...], noise: float) -> np.ndarray:
    """With noise, which makes a file as slow to unpack as a scanner's."""
    coarse = torch.from_numpy(voxels.astype(np.float32))[None, None]
    fine = torch.nn.functional.interpolate(coarse, shape, mode="trilinear")[0]
    seeded = torch.Generator().manual_seed(int(voxels.sum()) % 1000)
    return (fine + noise * torch.randn(fine.shape, generator=seeded)).short().numpy()
