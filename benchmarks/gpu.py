"""Times each model on a GPU, from array to labels, and fails unless it agrees with the CPU.

python benchmarks/gpu.py cases.npz --pack ../shared/data    where DATSegment is installed
python benchmarks/gpu.py cases.npz                          needs only PyTorch and NumPy
"""

import argparse
import json
import sys
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

import enlarged
import numpy as np
import torch
from timing import median_seconds

from datsegment.imaging.checks import usable_scan
from datsegment.imaging.scan import Array, Grid, Scan
from datsegment.inference.card import CARDS
from datsegment.inference.model import find_model
from datsegment.inference.request import Request
from datsegment.inference.segmenter import Segmenter, pipeline_of
from datsegment.inference.torch_runtime import TorchRuntime, build_network, load_network
from datsegment.settings import parse

LEAST_DICE = 0.99
USUAL = {
    "abdomen": enlarged.usual_ct,
    "cardiac": enlarged.usual_cine,
    "breast": enlarged.usual_breast,
}


def pack(sources: dict[str, Scan], target: Path) -> None:
    """Each model, its small scan, and the CPU's labels of that scan at the usual size."""
    arrays: dict[str, Any] = {}
    for name, source in sources.items():
        model = find_model(name)
        weights = load_network(model).state_dict()
        arrays |= {f"{name}/weights/{key}": own.half().numpy() for key, own in weights.items()}
        arrays[f"{name}/settings"] = json.dumps([asdict(model.card), astuple(source.grid)])
        arrays[f"{name}/voxels"] = source.voxels
        result = Segmenter(model, "cpu").segment(USUAL[name](source))
        arrays[f"{name}/labels"] = result.labels.voxels
    np.savez_compressed(target, **arrays)


def agrees(name: str, packed: Any, device: str, half: bool | None, runs: int) -> bool:
    fields, grid = json.loads(packed[f"{name}/settings"].item())
    card = parse(CARDS[fields["task"]], fields, name)
    network = build_network(card)
    network.load_state_dict(
        {key: torch.from_numpy(packed[f"{name}/weights/{key}"]) for key in network.state_dict()}
    )
    runtime = TorchRuntime(network, device, half)
    scan = USUAL[name](Scan(packed[f"{name}/voxels"], Grid(*map(tuple, grid))))

    def label() -> Array:
        request = Request(hold=runtime.hold)
        result = pipeline_of(card.task).segment(usable_scan(scan), card, runtime, request)
        return np.asarray(result.labels.voxels)

    dice = least_dice(label(), packed[f"{name}/labels"])
    seconds = f", {median_seconds(label, runs):.3f} s" if runs else ""
    print(f"{name}, {' x '.join(map(str, scan.voxels.shape))}: least Dice {dice:.4f}{seconds}")
    return dice >= LEAST_DICE


def least_dice(one: Array, other: Array) -> float:
    found = (one | other) > 0
    one, other = one[found], other[found]
    masks = ((one == value, other == value) for value in np.union1d(one, other) if value)
    return float(min(2 * (a & b).sum() / (a.sum() + b.sum()) for a, b in masks))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--pack", type=Path, metavar="DATA")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--half", action="store_const", const=True, help="on any device")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.pack:
        from scans import small_scans

        pack(small_scans(arguments.pack), arguments.cases)
        return 0
    packed = np.load(arguments.cases)
    names = [name for name in USUAL if f"{name}/labels" in packed]
    outcomes = [
        agrees(name, packed, arguments.device, arguments.half, arguments.runs) for name in names
    ]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
