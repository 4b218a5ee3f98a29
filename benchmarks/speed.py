"""Times the cardiac model through each interface, beside nnU-Net's 2D network.

    python benchmarks/speed.py ACDC_FOLDER

The peer needs `dynamic-network-architectures`; the panel is timed where SLICER names a Slicer.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from dynamic_network_architectures.architectures.unet import PlainConvUNet

from datsegment.imaging.reading import read_scan
from datsegment.imaging.writing import write_scan
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.training.datasets import find_cases, validation_cases

HERE = Path(__file__).resolve().parent


def median_seconds(act: Callable[[], object], runs: int) -> float:
    act()  # Fills the disk cache, and warms what stays warm.
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        act()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def command_seconds(inputs: list[Path], out: Path, runs: int) -> float:
    command = [sys.executable, "-m", "datsegment", "segment", *map(str, inputs), "-o", str(out)]
    command += ["--model", "cardiac", "--device", "cpu", "--overwrite"]
    return median_seconds(lambda: subprocess.run(command, check=True, capture_output=True), runs)


def peer_seconds_per_slice() -> float:
    network = PlainConvUNet(
        input_channels=1,
        n_stages=6,
        features_per_stage=(32, 64, 128, 256, 512, 512),
        conv_op=torch.nn.Conv2d,
        kernel_sizes=3,
        strides=(1, 2, 2, 2, 2, 2),
        n_conv_per_stage=2,
        num_classes=4,
        n_conv_per_stage_decoder=2,
        conv_bias=True,
        norm_op=torch.nn.InstanceNorm2d,
        norm_op_kwargs={"affine": True},
        nonlin=torch.nn.LeakyReLU,
        nonlin_kwargs={"inplace": True},
    ).eval()
    with torch.inference_mode():
        return median_seconds(lambda: network(torch.rand(1, 1, 256, 224)), runs=10)


def panel_seconds(slicer: str, scan: Path, out: Path) -> float:
    module = ["--additional-module-paths", str(HERE.parent / "DATSegment")]
    script = ["--python-script", str(HERE / "panel_speed.py"), str(scan), str(out)]
    command = [slicer, "--no-splash", "--exit-after-startup", *module, *script]
    subprocess.run(command, check=True, capture_output=True)
    return float(out.read_text())


def main(acdc: Path, scratch: Path) -> None:
    files = [case.image for case in validation_cases(find_cases(acdc), 5)]
    scans = [read_scan(file) for file in files]
    volume, slices = scans[0], scans[0].voxels.shape[1]
    cine = volume.with_voxels(np.concatenate([scans[0].voxels, scans[1].voxels] * 15))
    write_scan(cine, scratch / "cine.nii.gz")
    segmenter = Segmenter(find_model("cardiac"), "cpu")
    rows = [
        ("Command, one volume", slices, command_seconds(files[:1], scratch / "one", 9)),
        ("Warm engine, one volume", slices, median_seconds(lambda: segmenter.segment(volume), 9)),
        (
            "Command, a cine of 30 frames",
            30 * slices,
            command_seconds([scratch / "cine.nii.gz"], scratch / "labels.nii.gz", 3),
        ),
        (
            f"Command, {len(files)} volumes",
            sum(scan.voxels.shape[1] for scan in scans),
            command_seconds(files, scratch / "batch", 1),
        ),
    ]
    if slicer := os.environ.get("SLICER"):
        seconds = panel_seconds(slicer, files[0], scratch / "seconds")
        rows.append(("Panel, warm, click to segments on show", slices, seconds))
    peer = peer_seconds_per_slice()
    print("| | slices | DATSegment, s | peer's network alone, s |\n| --- | --- | --- | --- |")
    for name, count, seconds in rows:
        print(f"| {name} | {count} | {seconds:.2f} | {peer * count:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("acdc", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args().acdc, Path(folder))
