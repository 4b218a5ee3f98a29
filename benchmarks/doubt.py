"""How many of a model's wrong voxels lie in the tenth of slices that it doubts most.

python benchmarks/doubt.py MODEL DATA [PATIENT...]      by default, every fifth patient
"""

import sys
from pathlib import Path

import numpy as np

from datsegment.imaging.region import CORNERS
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.training.datasets import find_cases, validation_cases


def main(model: str, data: str, *patients: str) -> None:
    segmenter, shares, wrong = Segmenter(find_model(model)), [], []
    for case in validation_cases(find_cases(Path(data)), 5, patients):
        image, true = case.read(segmenter.card)
        result = segmenter.segment(image, keeps_scores=True)
        scores = result.scores
        assert scores
        mistakes = image.grid.to_mm(np.argwhere(result.labels.voxels != true.voxels)[:, :0:-1])
        slices = np.rint(scores.grid.to_index(mistakes)[:, 2]).astype(int)
        count = scores.values.shape[2]
        counts = np.bincount(slices[(slices >= 0) & (slices < count)], minlength=count)
        corners = image.grid.to_mm((CORNERS + 0.5) * image.voxels.shape[:0:-1])
        count = round(np.ptp(scores.grid.to_index(corners)[:, 2]))  # Of the whole scan.
        tenth = max(1, round(count / 10))
        first = [index for _, index in scores.doubtful_slices()[:tenth]]
        found, best = counts[first].sum(), np.sort(counts)[-tenth:].sum()
        shares.append(np.array([found, best]) * count / tenth)
        wrong.append(len(slices))
    found, best = np.sum(shares, axis=0) / sum(wrong)
    print(f"They hold {found:.1f} times their share; a perfect ranking would give {best:.1f}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
