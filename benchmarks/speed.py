"""Times each model through each interface, beside nnU-Net's networks.

    python benchmarks/speed.py ACDC_FOLDER ABDOMINAL_CT

The peer needs `dynamic-network-architectures`; the panel is timed where SLICER names a Slicer.
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import peers
import torch
from timing import command, median_seconds, panel_seconds

from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.stack import stack_by_orientation
from datsegment.imaging.writing import write_scan
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.training.datasets import find_cases, validation_cases

Row = tuple[str, float, float | None, float]  # What, seconds, megabytes, the peer's seconds.
CT_SHAPE, CT_SIZE_MM, CT_NOISE_HU = (150, 512, 512), (462, 474, 474), 15


def usual_ct(source: Scan) -> Scan:
    """The scan on a scanner's usual grid, with noise, which makes a file slow to unpack."""
    stack = stack_by_orientation(source)
    voxel_mm = (stack.slice_mm, *stack.pixel_mm[::-1])
    lacking = (np.divide(CT_SIZE_MM, voxel_mm).round() - stack.voxels.shape[1:]).clip(min=0)
    slices, rows, columns = lacking.astype(int)
    voxels = np.pad(stack.voxels[0], ((slices, 0), (0, 0), (0, 0)), "edge")
    margins = ((0, 0), (rows // 2, (rows + 1) // 2), (columns // 2, (columns + 1) // 2))
    coarse = torch.from_numpy(np.pad(voxels, margins, constant_values=-1000).astype(np.float32))
    fine = torch.nn.functional.interpolate(coarse[None, None], CT_SHAPE, mode="trilinear")[0]
    fine += CT_NOISE_HU * torch.randn(fine.shape, generator=torch.Generator().manual_seed(0))
    return Scan(fine.short().numpy(), Grid(tuple(np.divide(CT_SIZE_MM, CT_SHAPE)[::-1].tolist())))


def warm_rows(model: str, path: Path, scratch: Path, peer: float) -> Iterator[Row]:
    segmenter, scan = Segmenter(find_model(model), "cpu"), read_scan(path)
    yield "the same, warm engine", median_seconds(lambda: segmenter.segment(scan), 3), None, peer
    if "SLICER" in os.environ:
        yield "the same, warm panel", panel_seconds(path, scratch / "seconds"), None, peer


def linked(files: list[Path], folder: Path) -> Path:
    folder.mkdir()
    for number, file in enumerate(files):
        (folder / f"{number}.nii.gz").symlink_to(file.resolve())
    return folder


def abdomen_rows(small: Path, scratch: Path) -> Iterator[Row]:
    patch, out = peers.seconds_per_ct_patch(), scratch / "organs.seg.nrrd"
    source, path = read_scan(small), scratch / "ct.nii.gz"
    write_scan(scan := usual_ct(source), path)
    peer = patch * peers.ct_patches(scan)
    yield "CT, 512 x 512 x 150", *command("abdomen", path, out, 5), peer
    yield from warm_rows("abdomen", path, scratch, peer)
    folder = linked([path] * 10, scratch / "cts")
    yield "10 such CTs", *command("abdomen", folder, scratch / "ct-results", 1), 10 * peer
    size = " x ".join(map(str, source.voxels.shape[:0:-1]))
    yield f"CT, {size}", *command("abdomen", small, out, 3), patch * peers.ct_patches(source)
    thin = Grid((*scan.grid.spacing[:2], 0.5))
    slices = (np.arange(-1076, 924) * 150 / 924).astype(int).clip(min=0)
    write_scan(scan := Scan(scan.voxels[:, slices], thin), path := scratch / "long.nii")
    peer = patch * peers.ct_patches(scan)
    yield "CT, 512 x 512 x 2000, uncompressed", *command("abdomen", path, out, 1), peer


def cardiac_rows(acdc: Path, scratch: Path) -> Iterator[Row]:
    peer, out = peers.seconds_per_cine_slice(), scratch / "heart.nii.gz"
    files = [case.images[0] for case in validation_cases(find_cases(acdc), 5)]
    scans = [read_scan(file) for file in files]
    slices = [scan.voxels.shape[1] for scan in scans]
    yield f"heart, {slices[0]} slices", *command("cardiac", files[0], out, 5), peer * slices[0]
    yield from warm_rows("cardiac", files[0], scratch, peer * slices[0])
    cine = scans[0].with_voxels(np.concatenate([scans[0].voxels, scans[1].voxels] * 15))
    write_scan(cine, path := scratch / "cine.nii.gz")
    yield "cine, 30 such frames", *command("cardiac", path, out, 1), peer * 30 * slices[0]
    folder, results = linked(files, scratch / "hearts"), scratch / "heart-results"
    yield f"{len(files)} hearts", *command("cardiac", folder, results, 1), peer * sum(slices)


def main(acdc: Path, ct: Path, scratch: Path) -> None:
    print("| input | DATSegment, s | peak memory, MB | peer's network alone, s |")
    print("| --- | --- | --- | --- |")
    for rows in (abdomen_rows(ct, scratch), cardiac_rows(acdc, scratch)):
        for name, seconds, megabytes, peer in rows:
            memory = f"{megabytes:.0f}" if megabytes else ""
            print(f"| {name} | {seconds:.2f} | {memory} | {peer:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("acdc", type=Path)
    parser.add_argument("ct", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(arguments.acdc, arguments.ct, Path(folder))
