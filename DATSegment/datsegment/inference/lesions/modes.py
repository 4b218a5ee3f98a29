"""The two ways to look: over both breasts, or where the user points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.masks import Box, whole, widened
from datsegment.imaging.scan import Array
from datsegment.inference.card import LesionPostprocessing
from datsegment.inference.doubt import UNUSUAL, Doubt
from datsegment.inference.lesions.candidates import Candidate, find_candidates
from datsegment.inference.lesions.scoring import MIRRORS, Scorer

MOST_CLOSE_LOOKS, MOST_LESIONS = 4, 10
RIVAL_SHARE = 0.1  # Of the first lesion's volume: a smaller one must be surer still.
AROUND_POINT_MM, NEAR_POINT_MM = (30, 100), 10
FAINTEST_SCORE = 0.15
IN_CHEST = Doubt(
    "Something enhances behind the estimated chest wall, and was left out; if it is a lesion, "
    "mark it with a point or a box.",
    1,
)
FAINT = Doubt(
    "The model hardly sees a lesion there; check the outline in every slice.", UNUSUAL / 2
)


@dataclass(frozen=True)
class Found:
    """`scores` are those of `box`, from which the lesions' own boxes count."""

    box: Box
    scores: Array
    lesions: list[Candidate]
    threshold: float
    doubts: list[Doubt]


def search_breasts(
    scorer: Scorer, settings: LesionPostprocessing, on_progress: Callable[[float], None]
) -> Found:
    box, threshold = whole(scorer.shape), settings.outline_score
    scorer.search(lambda share: on_progress(0.8 * share))
    seen = find_candidates(scorer.scores(box), scorer.spacing_mm, settings, threshold)
    scorer.look([c.box for c in seen if not _in_chest(c, scorer)][:MOST_CLOSE_LOOKS], MIRRORS)
    scores = scorer.scores(box)
    seen = find_candidates(scores, scorer.spacing_mm, settings, threshold)
    hidden = [c for c in seen if _in_chest(c, scorer)]
    seen = [c for c in seen if not any(c is other for other in hidden)]
    lesions = [c for c in seen[:1] if c.confidence >= settings.least_confidence]
    lesions += [c for c in seen[1:] if lesions and _is_further(c, lesions[0], settings)]
    best = max([settings.least_further_confidence, *(c.confidence for c in lesions)])
    doubts = [IN_CHEST] if any(c.confidence >= best for c in hidden) else []
    if len(lesions) > MOST_LESIONS:
        doubts.append(Doubt(f"Only {MOST_LESIONS} of {len(lesions)} findings are kept.", UNUSUAL))
    return Found(box, scores, lesions[:MOST_LESIONS], threshold, doubts)


def search_region(scorer: Scorer, settings: LesionPostprocessing, places: Array) -> Found:
    """`places` is [n, (slab, y, x)]: one point, or the corners of a box."""
    low, high = np.floor([places.min(axis=0) + 0.5, places.max(axis=0) + 1.5]).astype(int)
    if (high <= 0).any() or (low >= scorer.shape).any():
        raise InputError(
            "The point or box lies outside the scan; place it on the lesion. As numbers, it is "
            "in LPS millimetres: Slicer's R and A with their signs changed."
        )
    marked = widened(tuple(map(slice, low, high)), (0, 0, 0), scorer.shape)
    if len(places) > 1:
        return _best_in(scorer, settings, marked, None)
    for reach_mm in AROUND_POINT_MM:
        box = widened(marked, np.ceil(reach_mm / scorer.spacing_mm).astype(int), scorer.shape)
        found = _best_in(scorer, settings, box, places[0] - [side.start for side in box])
        if not any(_is_cut(lesion, box, scorer.shape) for lesion in found.lesions):
            break
    return found


def _best_in(
    scorer: Scorer, settings: LesionPostprocessing, box: Box, point: Array | None
) -> Found:
    def distance_mm(candidate: Candidate) -> float:
        if point is None:
            return 0.0
        return float(np.linalg.norm((candidate.voxels - point) * scorer.spacing_mm, axis=1).min())

    scorer.look([box], ((), MIRRORS[-1]))
    scores = scorer.scores(box)
    # The user says that there is a lesion, so a faint one is outlined too.
    for threshold, doubts in ((settings.outline_score, []), (FAINTEST_SCORE, [FAINT])):
        seen = find_candidates(scores, scorer.spacing_mm, settings, threshold)
        if near := [candidate for candidate in seen if distance_mm(candidate) <= NEAR_POINT_MM]:
            return Found(box, scores, [min(near, key=distance_mm)], threshold, doubts)
    return Found(box, scores, [], settings.outline_score, [])


def _is_further(candidate: Candidate, first: Candidate, settings: LesionPostprocessing) -> bool:
    least = settings.least_further_confidence
    if candidate.mask.sum() < RIVAL_SHARE * first.mask.sum():
        least = (1 + least) / 2
    return candidate.confidence >= least


def _in_chest(candidate: Candidate, scorer: Scorer) -> bool:
    chest = scorer.study.tissue.chest
    cells = ((candidate.voxels + 0.5) * np.divide(chest.shape, scorer.shape)).astype(int)
    return bool(chest[tuple(cells.T)].mean() > 0.5)


def _is_cut(lesion: Candidate, box: Box, shape: tuple[int, ...]) -> bool:
    """By the box, where the scan goes on."""
    starts, stops = np.array([[side.start, side.stop] for side in box]).T
    low, high = lesion.voxels.min(axis=0), lesion.voxels.max(axis=0) + starts + 1
    return bool((((low == 0) & (starts > 0)) | ((high == stops) & (stops < shape))).any())
