"""Times each model through each interface, beside nnU-Net's networks.

    python benchmarks/speed.py ../shared/data [MODEL...]

The peer needs `dynamic-network-architectures`; the panel is timed where SLICER names a Slicer.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import peers
import scans
import torch
from timing import command, median_seconds, panel_seconds
from torch.utils.flop_counter import FlopCounterMode

from datsegment.exports.result_file import write_result
from datsegment.imaging.reading import read_study
from datsegment.imaging.scan import Array
from datsegment.imaging.source import WANTED
from datsegment.inference.model import find_model
from datsegment.inference.runtime import Runtime
from datsegment.inference.segmenter import Segmenter
from datsegment.inference.torch_runtime import load_network

MODELS = {"abdomen": scans.abdomen, "cardiac": scans.cardiac, "breast": scans.breast}
BATCH = 4
HEADINGS = (
    *("input", "command", "peer", "times faster", "MB", "read", "network", "rest", "write"),
    *("warm worker", f"batch of {BATCH}, each", "click", "longest stall"),
)


class CountingRuntime(Runtime):
    windows = 0

    def __call__(self, inputs: Array) -> Array:
        self.windows += len(inputs)
        return super().__call__(inputs)


def seconds_per_window(runtime: Runtime) -> float:
    settings = runtime.model.card.input
    inputs = torch.rand(32, settings.channels, *settings.shape).numpy()
    return median_seconds(lambda: runtime(inputs), 3) / len(inputs)


def print_rows(name: str, data: Path, scratch: Path) -> float:
    """Returns the network's GFLOP/s."""
    segmenter = Segmenter(model := find_model(name), "cpu")
    runtime = segmenter.runtime = CountingRuntime(model, "cpu")
    window, peer, out = seconds_per_window(runtime), peers.PEERS[name](), scratch / "out.seg.nrrd"
    for sample in MODELS[name](data, scratch):
        seconds, megabytes = command(name, sample.paths, out, sample.runs)
        runtime.windows, times = 0, [time.perf_counter()]
        source = read_study(sample.paths, WANTED[model.card.task])
        times.append(time.perf_counter())
        result = segmenter.segment(source.scan)
        times.append(time.perf_counter())
        write_result(source, result, (), out)
        read, warm, write = times[1] - times[0], times[2] - times[1], time.perf_counter() - times[2]
        network, theirs = min(warm, runtime.windows * window), peer(source.scan)
        row = [sample.name, seconds, theirs, f"{theirs / seconds:.1f}", round(megabytes)]
        row += [read, network, warm - network, write, warm]
        if sample.is_usual:
            row.append(seconds_in_batch(name, sample, scratch))
            if "SLICER" in os.environ:
                row += panel_seconds(sample.paths, scratch / "seconds")
        print_row(row)
    with FlopCounterMode(display=False) as flops, torch.no_grad():
        settings = model.card.input
        load_network(model)(torch.rand(1, settings.channels, *settings.shape))
    return float(flops.get_total_flops()) / window / 1e9


def print_row(row: Sequence[object]) -> None:
    cells = [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row]
    print("|", " | ".join(cells + [""] * (len(HEADINGS) - len(row))), "|", flush=True)


def seconds_in_batch(name: str, sample: scans.Sample, scratch: Path) -> float:
    cases = Path(tempfile.mkdtemp(dir=scratch))
    for number in range(BATCH):
        (folder := cases / str(number)).mkdir()
        for path in sample.paths:
            (folder / path.name).symlink_to(path)
    return command(name, sorted(cases.glob("*/*")), cases / "out", 1)[0] / BATCH


def peak_gflops() -> float:
    """The better of two libraries, since each neglects some processors."""
    matrix = torch.rand(2048, 2048)
    products = (lambda: matrix @ matrix, lambda: matrix.numpy() @ matrix.numpy())
    return 2 * 2048**3 / min(median_seconds(product, 5) for product in products) / 1e9


def main(data: Path, names: list[str], scratch: Path) -> None:
    print_row(HEADINGS)
    print_row(["---"] * len(HEADINGS))
    gflops = {name: print_rows(name, data, scratch) for name in names}
    gflops["a large matrix product"] = peak_gflops()
    print("\nGFLOP/s:", ", ".join(f"{name} {speed:.0f}" for name, speed in gflops.items()))
    asking = [sys.executable, "-m", "datsegment", "--help"]
    print(f"--help: {median_seconds(lambda: subprocess.check_output(asking), 5):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="*", default=list(MODELS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(arguments.data.resolve(), arguments.models, Path(folder))
