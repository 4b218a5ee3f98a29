"""Find the organs, look closely, clean up, and go back to the grid."""

import numpy as np

from datsegment.imaging.axial import GreyStack
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.stack import SliceStack, stack_by_orientation
from datsegment.inference.card import OrganCard
from datsegment.inference.doubt import doubted
from datsegment.inference.organs import doubts
from datsegment.inference.organs.cleanup import clean_up
from datsegment.inference.organs.orientation import is_hazy, refuse_wrong_orientation
from datsegment.inference.organs.passes import Passes, Scores
from datsegment.inference.organs.restore import restore_labels
from datsegment.inference.prepare import axial_greys
from datsegment.inference.request import Request
from datsegment.inference.result import Findings, Result, Segment
from datsegment.inference.runtime import Predict
from datsegment.inference.score_map import ScoreMap, quantised

SURE_ORGAN = 0.8


def segment(scan: Scan, card: OrganCard, predict: Predict, request: Request) -> Result:
    stack = stack_by_orientation(scan)
    doubts.refuse_other_scans(scan, stack)
    greys = axial_greys(stack.held(request.hold), card.input)
    passes = Passes(greys, card, predict)
    sighting = passes.search()
    scores = passes.close_look(sighting, request.on_progress)
    labels = scan.with_voxels(np.zeros(scan.voxels.shape, np.uint8))
    organs = clean_up(scores, greys, card) if scores else {}
    # Organs lie beside each other: one alone is some other part of the body.
    sure = sum(organ.confidence >= SURE_ORGAN for organ in organs.values())
    counts: dict[int, int] = {}
    if scores and sure >= (2 if len(card.labels) > 2 else 1):
        values = {card.class_of_name[label.name]: label.value for label in organs}
        into = stack.arrange(labels.voxels)[0]
        counts = restore_labels(scores, greys, stack.pixel_mm, values, into)
    volumes = {o: counts[o.value] * scan.grid.voxel_ml for o in organs if counts.get(o.value)}
    organs = {label: organs[label] for label in volumes}
    found = list(doubts.about_scan(scan, stack))
    found += doubts.about_organs(organs, volumes, card) if organs else [doubts.NO_ORGANS]
    # It costs passes, so only where the organs look wrong.
    if organs and (is_hazy(sighting) or sum(bool(doubt.about) for doubt in found) > 1):
        refuse_wrong_orientation(passes, sighting)
    segments = tuple(
        doubted(Segment(label, volumes[label], organ.confidence, organ.cut_by_edge), found)
        for label, organ in organs.items()
    )
    findings = Findings(segments, tuple(doubt.warning for doubt in found), {})
    if not (scores and request.keeps_scores):
        return Result(labels, findings)
    kept = np.array([[quantised(own) for own in scores.values[1:]]])
    grid = _grid_of(scores, greys, stack, scan)
    return Result(labels, findings, ScoreMap(kept, grid, tuple(card.class_values[1:])))


def _grid_of(scores: Scores, greys: GreyStack, stack: SliceStack, scan: Scan) -> Grid:
    depth_mm = (scores.first + 0.5) * greys.slice_mm - stack.slice_mm / 2
    steps_mm = np.diag([scores.frame.spacing_mm, scores.frame.spacing_mm, greys.slice_mm])
    return stack.grid_at(scan.grid, np.append(scores.frame.corner_mm, depth_mm), steps_mm)
