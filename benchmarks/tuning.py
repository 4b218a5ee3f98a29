"""Fine-tunes the cardiac model to a new convention: the epicardium as one label.

python benchmarks/tuning.py ACDC
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np

from datsegment.cli.main import main as datsegment
from datsegment.imaging.writing import write_scan
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.measurements.accuracy import compare_masks
from datsegment.training.datasets import find_cases, validation_cases

CONVENTION = np.array([0, 1, 2, 2], np.uint8)
MINUTES = 5


def main(acdc: Path, scratch: Path) -> None:
    old = Segmenter(find_model("cardiac"))
    cases = validation_cases(find_cases(acdc), 5)  # None of which the old model has seen.
    patients = sorted({case.patient for case in cases})[::4]
    for number, patient in enumerate(patients):
        case = [case for case in cases if case.patient == patient][number % 2]
        image, labels = case.read(old.card)
        write_scan(image, scratch / "images" / f"{patient}.nii")
        write_scan(
            labels.with_voxels(CONVENTION[labels.voxels]), scratch / "labels" / f"{patient}.nii"
        )
    flags = [f"--data={scratch}", f"--max-minutes={MINUTES}", f"--output={scratch / 'new'}"]
    datsegment(["train", "--from=cardiac", *flags])
    unseen = [case.read(old.card) for case in cases if case.patient not in patients]
    for name, segmenter in (("old", old), ("new", Segmenter(find_model(str(scratch / "new"))))):
        pairs = [
            (segmenter.segment(image).labels.voxels[0], CONVENTION[true.voxels[0]])
            for image, true in unseen
        ]
        for structure, values, value in (
            ("right ventricle", [1], 1),
            ("epicardium, as label 2", [2], 2),
            ("epicardium, as label 3", [3], 2),
            ("epicardium, as both", [2, 3], 2),
        ):
            compared = (compare_masks(np.isin(a, values), b == value, (1, 1, 1)) for a, b in pairs)
            dice = statistics.fmean(metrics["dice_percent"] or 0 for metrics in compared)
            print(f"{name} model, {structure}: Dice {dice:.1f} on {len(pairs)} scans")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
