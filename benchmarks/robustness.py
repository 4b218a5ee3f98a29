"""Dice of an abdomen model on labelled scans that are changed as other hospitals' differ.

python benchmarks/robustness.py MODEL SYNAPSE_FOLDER
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from datsegment.imaging.masks import grown
from datsegment.imaging.scan import Array, Scan
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.training.datasets import find_cases, validation_cases
from datsegment.training.recipe import find_recipe

GALLBLADDER, LEFT_KIDNEY, SPLEEN = 2, 3, 7
FAT_HU = -100
Change = tuple[str, Scan, Array, tuple[int, ...]]  # Name, scan, true labels, labels to score.
ALL = tuple(range(1, 9))


def other_scanners(scan: Scan, true: Array) -> Iterator[Change]:
    x_mm, y_mm, slice_mm = scan.grid.spacing
    noise = np.random.default_rng(0).standard_normal(true.shape, np.float32)
    yield "noise of 60 HU", scan.with_voxels(scan.voxels + 60 * noise), true, ALL
    starts = np.arange(0, true.shape[1] - 3, 7.5 / slice_mm)
    within = (starts[:, None] + (np.arange(5) + 0.5) * 1.5 / slice_mm).astype(int)
    thick = np.stack([scan.voxels[0, own].mean(axis=0) for own in within])[None]
    grid = replace(scan.grid, spacing=(x_mm, y_mm, 7.5))
    yield "7.5 mm slices", Scan(thick, grid), true[:, within[:, 2]], ALL
    z, y, x = np.argwhere(true[0] == 6).mean(axis=0).astype(int)
    part = np.s_[:, z - 2 : z + 3]
    yield "a slab of five", scan.with_voxels(scan.voxels[part]), true[part], ALL
    rows, columns = np.ogrid[: true.shape[2], : true.shape[3]]
    seen = np.hypot((rows - y) * y_mm, (columns - x) * x_mm) < 100
    narrow = scan.with_voxels(np.where(seen, scan.voxels, -1024))
    yield "a 200 mm field of view", narrow, true * seen, ALL


def other_anatomy(scan: Scan, true: Array) -> Iterator[Change]:
    for name, value in (("gallbladder", GALLBLADDER), ("spleen", SPLEEN), ("kidney", LEFT_KIDNEY)):
        bed = grown(grown(true == value, (1, 2, 3)), (2, 3))
        without, rest = np.where(bed, FAT_HU, scan.voxels), true * ~bed
        yield f"no {name} (100 is not found)", scan.with_voxels(without), rest, (value,)
    z, y, x = np.nonzero(true[0] == LEFT_KIDNEY)
    mid_y, mid_x = int(y.mean()), int(x.mean())
    inwards, down = round(20 / scan.grid.spacing[0]), round(70 / scan.grid.spacing[2])
    moved = (0, z - down, mid_y - (x - mid_x) - inwards, mid_x + (y - mid_y) - inwards)
    without[moved], rest[moved] = scan.voxels[0, z, y, x], LEFT_KIDNEY
    yield "a kidney 70 mm lower, turned 90 degrees", scan.with_voxels(without), rest, (LEFT_KIDNEY,)


def dice_percent(found: Array, true: Array) -> float:
    both, total = np.count_nonzero(found & true), np.count_nonzero(found) + np.count_nonzero(true)
    return float(200 * both / total) if total else 100.0


def main(model: str, data: Path) -> None:
    segmenter, recipe = Segmenter(find_model(model)), find_recipe("abdomen")
    figures = defaultdict(list)
    for case in validation_cases(find_cases(data), 5, recipe.validation_patients):
        scan, labels = case.read(segmenter.card)
        for changes in (other_scanners, other_anatomy):
            for name, changed, true, values in changes(scan, labels.voxels):
                found = segmenter.segment(changed).labels.voxels
                scored = [v for v in values if len(values) == 1 or (true == v).any()]
                figures[name].append(np.mean([dice_percent(found == v, true == v) for v in scored]))
    for name, by_case in figures.items():
        print(f"| {name} | {np.mean(by_case):.1f} | {min(by_case):.1f} |")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
