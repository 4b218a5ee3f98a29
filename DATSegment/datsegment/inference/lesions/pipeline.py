"""Find the phases and the breasts, look for lesions, and go back to the grid."""

from dataclasses import replace

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.labels import Label
from datsegment.imaging.masks import Box, grown, shifted
from datsegment.imaging.scan import Array, Grid, Scan
from datsegment.inference.card import LesionCard
from datsegment.inference.doubt import UNUSUAL, Doubt, doubted
from datsegment.inference.lesions import doubts
from datsegment.inference.lesions.candidates import Candidate
from datsegment.inference.lesions.modes import Found, search_breasts, search_region
from datsegment.inference.lesions.scoring import Scorer
from datsegment.inference.lesions.sides import side_of
from datsegment.inference.lesions.study import study_of
from datsegment.inference.request import Request
from datsegment.inference.result import Findings, Result, Segment
from datsegment.inference.runtime import Predict
from datsegment.inference.score_map import ScoreMap, quantised

FURTHER_COLOURS = ((244, 208, 72), (80, 204, 212), (160, 108, 208), (96, 186, 96), (236, 144, 188))


def segment(scan: Scan, card: LesionCard, predict: Predict, request: Request) -> Result:
    doubts.refuse_other_anatomy(scan)
    study = study_of(scan, request.hold)
    scorer = Scorer(study, card, predict)
    steps = scorer.steps[::-1]
    grid = study.stack.grid_in(scan.grid).part((steps - 1) / 2, np.diag(steps))
    if request.region:
        places = grid.to_index(np.array(request.region.points_mm))[:, ::-1]
        found = search_region(scorer, card.postprocessing, np.unique(places, axis=0))
    else:
        found = search_breasts(scorer, card.postprocessing, request.on_progress)
    grid = grid.part([side.start for side in found.box[::-1]])
    labels = scan.with_voxels(np.zeros((1, *scan.voxels.shape[1:]), np.uint8))
    values = study.stack.arrange(labels.voxels)[0]
    found_doubts = [*doubts.about_study(study, card), *found.doubts]
    segments: list[Segment] = []
    for lesion in found.lesions:
        box, mask = _outline(lesion, found, scorer)
        if not mask.any():
            continue
        side = side_of(grid.to_mm(lesion.voxels.mean(axis=0)[::-1]), study, scan.grid)
        label = replace(_numbered(card.labels[0], len(segments) + 1), side=side)
        values[box][mask] = label.value
        volume_ml, is_cut = (
            float(mask.sum()) * scan.grid.voxel_ml,
            _at_edge(box, mask, values.shape),
        )
        segments.append(Segment(label, volume_ml, lesion.confidence, is_cut))
        if lesion.confidence < doubts.LEAST_CONFIDENCE:
            warning = f"The model is unsure of {label.name}; it may be normal enhancement."
            found_doubts.append(Doubt(warning, UNUSUAL, label))
    if not segments:
        found_doubts.append(doubts.NONE_IN_REGION if request.region else doubts.NO_LESION)
    elif not all(segment.label.side for segment in segments):
        found_doubts.append(doubts.NO_SIDE)
    segments = [doubted(segment, found_doubts) for segment in segments]
    phases = () if study.phases.pre is None else (study.phases.pre, *study.phases.posts)
    warnings = tuple(doubt.warning for doubt in found_doubts)
    findings = Findings(tuple(segments), warnings, {}, study.phases.early, phases)
    return Result(
        labels, findings, _score_map(found, scorer, grid) if request.keeps_scores else None
    )


def _outline(lesion: Candidate, found: Found, scorer: Scorer) -> tuple[Box, Array]:
    """Interpolate first and choose after, so that edges are smooth."""
    own = grown(lesion.mask, (0, 1, 2)) * arrays.on_host(found.scores[lesion.box])
    placed = shifted(lesion.box, [side.start for side in found.box])
    box, scores = scorer.on_voxels(own, placed)
    return box, scores > found.threshold


def _numbered(kind: Label, number: int) -> Label:
    colours = (kind.colour, *FURTHER_COLOURS)
    colour = colours[(number - 1) % len(colours)]
    return replace(kind, value=number, name=f"{kind.name} {number}", colour=colour)


def _at_edge(box: Box, mask: Array, shape: tuple[int, ...]) -> bool:
    voxels = np.argwhere(mask) + [side.start for side in box]
    return bool((voxels == 0).any() or (voxels == np.subtract(shape, 1)).any())


def _score_map(found: Found, scorer: Scorer, grid: Grid) -> ScoreMap:
    """What scored high and was not kept is as doubtful as can be, except in the chest."""
    values = quantised(found.scores.clip(max=found.threshold))
    values[scorer.masks(scorer.study.tissue.chest, found.box[0])[:, *found.box[1:]]] = 0
    for lesion in found.lesions:
        near = grown(lesion.mask, (0, 1, 2))
        np.copyto(values[lesion.box], quantised(found.scores[lesion.box]), where=near)
    return ScoreMap(values[None, None], grid, ())
