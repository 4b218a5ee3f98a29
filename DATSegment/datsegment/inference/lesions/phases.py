"""Which frame is before contrast, which after, and how bright the patient's own tissue is."""

from dataclasses import dataclass

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.scan import Array

LEAST_ENHANCEMENT, DIFFUSE_ENHANCEMENT = 0.15, 0.5  # Of the tissue's level.
EARLY_SHARE = 0.7  # Of the strongest phase's enhancement.
UNENHANCED_PERCENTILE = 25
SUBTRACTED_SHARE, RINGING = 0.05, 0.02
LEAST_LIKENESS = 0.5


@dataclass(frozen=True)
class Phases:
    """Frame numbers. A frame divided by its level is 1 in unenhanced tissue."""

    pre: int | None
    posts: tuple[int, ...]
    early: int
    levels: dict[int, float]
    enhances: bool


def true_frames(voxels: Array) -> list[int]:
    """Not the subtractions, which lie around zero, or are cut off at it, where there is tissue."""
    sample = voxels[:, :: 1 + voxels.shape[1] // 40, ::3, ::3].reshape(len(voxels), -1)
    brightest = sample.max(axis=0)
    dark = (sample[:, brightest >= brightest.mean()] <= 0).mean(axis=1)
    below = (sample < -RINGING * np.percentile(sample, 99.9, axis=1, keepdims=True)).mean(axis=1)
    frames = np.flatnonzero((dark < SUBTRACTED_SHARE) & (below < SUBTRACTED_SHARE)).tolist()
    if not frames:
        raise InputError(
            "Much of the scan is below zero, as in a CT or a subtraction; give a breast MRI's "
            "phases as the scanner made them."
        )
    return list(frames)


def refuse_unlike_phases(coarse: dict[int, Array]) -> None:
    """By rank, so that what enhances counts for little."""
    ranks = [frame.ravel()[::5].argsort().argsort() for frame in coarse.values()]
    if np.min(np.corrcoef(ranks)) < LEAST_LIKENESS:
        raise InputError(
            "The phases do not show the same anatomy; give those of one study, in one geometry."
        )


def find_phases(coarse: dict[int, Array], breast: Array) -> Phases:
    """By content: the order of files and the contrast agent's tag are often wrong."""
    tissue = {n: frame[breast].clip(min=1e-20) for n, frame in coarse.items()}
    first, *_ = tissue
    if len(tissue) == 1:
        return Phases(None, (first,), first, {first: float(tissue[first].mean())}, enhances=True)
    rises = {n: _rise(tissue[first], values) for n, values in tissue.items()}
    # Either sign alone misleads: scales differ, and all of a small view may enhance.
    pre = min(tissue, key=lambda n: float(tissue[n].mean()))
    if rises[pre] > -max(LEAST_ENHANCEMENT, *rises.values()):
        pre = first
    rises = {n: _rise(tissue[pre], values) for n, values in tissue.items() if n != pre}
    strongest = max(rises.values())
    early = next((n for n in rises if rises[n] >= EARLY_SHARE * strongest), next(iter(rises)))
    level = float(tissue[pre].mean())
    levels = {n: level * _gain(tissue[pre], v, UNENHANCED_PERCENTILE) for n, v in tissue.items()}
    posts = tuple(n for n in rises if n >= early or rises[n] >= LEAST_ENHANCEMENT)
    # Where most of the view enhances, only its least enhancing part shows that.
    diffuse = _rise(tissue[pre], tissue[early], UNENHANCED_PERCENTILE) >= DIFFUSE_ENHANCEMENT
    return Phases(pre, posts, early, levels, strongest >= LEAST_ENHANCEMENT or diffuse)


def _gain(before: Array, after: Array, percentile: float) -> float:
    """Scanners may scale each phase anew. Most tissue hardly enhances, so it shows by how much."""
    clear = before > 0.5 * before.mean()
    return float(np.percentile(after[clear] / before[clear], percentile))


def _rise(before: Array, after: Array, percentile: float = 50) -> float:
    """How far the brightening outruns the darkening; noise and motion give as much of each."""
    change = (after / _gain(before, after, percentile) - before) / before.mean()
    return float(np.percentile(change, [0.1, 99.9]).sum())
