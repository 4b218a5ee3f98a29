"""Find the organs, look closely, clean up, and go back to the grid."""

from collections.abc import Callable

import numpy as np

from datsegment.imaging.scan import Scan
from datsegment.imaging.stack import stack_by_orientation
from datsegment.inference.card import OrganCard
from datsegment.inference.doubt import capped
from datsegment.inference.organs import doubts
from datsegment.inference.organs.cleanup import clean_up
from datsegment.inference.organs.orientation import is_hazy, refuse_wrong_orientation
from datsegment.inference.organs.passes import Passes
from datsegment.inference.organs.restore import restore_labels
from datsegment.inference.prepare import axial_greys
from datsegment.inference.result import Findings, Result, Segment
from datsegment.inference.runtime import Predict
from datsegment.measurements.organs import organ_measurements

SURE_ORGAN = 0.8


def segment_organs(
    scan: Scan, card: OrganCard, predict: Predict, on_progress: Callable[[float], None]
) -> Result:
    stack = stack_by_orientation(scan)
    doubts.refuse_other_scans(scan, stack)
    greys = axial_greys(stack, card.input)
    passes = Passes(greys, card, predict)
    sighting = passes.search()
    scores = passes.close_look(sighting, on_progress)
    labels = scan.with_voxels(np.zeros(scan.voxels.shape, np.uint8))
    organs = clean_up(scores, greys, card) if scores else {}
    # Organs lie beside each other: one alone is some other part of the body.
    if scores and sum(organ.confidence >= SURE_ORGAN for organ in organs.values()) > 1:
        values = {card.class_of_name[label.name]: label.value for label in organs}
        restore_labels(scores, greys, stack.pixel_mm, values, into=stack.arrange(labels.voxels)[0])
    volumes, means = organ_measurements(scan, labels, card.labels)
    organs = {label: organs[label] for label in volumes}
    found = list(doubts.about_scan(scan, stack))
    found += doubts.about_organs(organs, volumes, card) if organs else [doubts.NO_ORGANS]
    # It costs passes, so only where the organs look wrong.
    if organs and (is_hazy(sighting) or sum(bool(doubt.about) for doubt in found) > 1):
        refuse_wrong_orientation(passes, sighting)
    segments = tuple(
        Segment(label, volumes[label], capped(organ.confidence, label, found), organ.cut_by_edge)
        for label, organ in organs.items()
    )
    return Result(labels, Findings(segments, tuple(doubt.warning for doubt in found), means))
