"""Clean-up and restoring, on scores that are drawn rather than predicted."""

import numpy as np
import pytest

from datsegment.imaging.axial import Frame, GreyStack
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.stack import stack_by_orientation
from datsegment.inference.organs.cleanup import clean_up
from datsegment.inference.organs.passes import Scores
from datsegment.inference.organs.restore import restore_labels
from datsegment.inference.prepare import axial_greys
from datsegment.training.recipe import find_recipe
from samples import dice

CARD = find_recipe("abdomen").model
LIVER, SPLEEN, STOMACH = 5, 7, 8
GREYS = GreyStack(np.ones((30, 64, 64), np.uint8), (4, 4), (0, 0), 4, 1)


def cleaned(classes):
    values = np.moveaxis(np.eye(9, dtype=np.float32)[classes], -1, 0)
    organs = clean_up(Scores(values, 0, Frame((126, 126), 4, (64, 64))), GREYS, CARD)
    return values.argmax(axis=0), {label.value: organ for label, organ in organs.items()}


def test_islands_and_traces_go():
    classes = np.zeros((30, 64, 64), int)
    classes[5:25, 10:40, 10:40] = LIVER
    expected = classes.copy()
    classes[8:11, 50:53, 50:53], classes[20:23, 50:53, 50:53] = LIVER, SPLEEN
    kept, organs = cleaned(classes)
    assert np.array_equal(kept, expected)
    assert list(organs) == [LIVER] and not organs[LIVER].cut_by_edge


@pytest.mark.parametrize(("value", "stays"), [(SPLEEN, False), (STOMACH, True)])
def test_a_sizeable_second_piece_is_reported_and_stays_if_the_organ_winds(value, stays):
    classes = np.zeros((30, 64, 64), int)
    classes[5:25, 10:30, 10:30] = classes[5:25, 40:55, 40:55] = value
    kept, organs = cleaned(classes)
    assert kept[10, 20, 20] == value and (kept[10, 45, 45] == value) == stays
    assert organs[value].in_pieces


def test_both_pieces_of_an_organ_that_the_edge_cuts_stay():
    classes = np.zeros((30, 64, 64), int)
    classes[20:, 10:40, 10:40] = classes[28:, 50:54, 50:54] = LIVER
    kept, organs = cleaned(classes)
    assert np.array_equal(kept, classes)
    assert organs[LIVER].cut_by_edge and not organs[LIVER].in_pieces


@pytest.mark.parametrize("seed", range(8))
def test_a_ball_comes_back_where_it_was(seed):
    random = np.random.default_rng(seed)
    spacing = (*random.uniform(0.6, 2.5, 2), random.choice([0.5, 1.25, 2.5, 4]))
    z, y, x = np.ogrid[tuple(slice(round(90 / mm)) for mm in spacing[::-1])]
    centre = random.uniform(38, 50, 3)
    offsets = [along * mm - at for along, mm, at in zip((x, y, z), spacing, centre, strict=True)]
    depth_mm = 25 - np.sqrt(sum(offset**2 for offset in offsets))
    stack = stack_by_orientation(Scan((75 + 25 * depth_mm)[None], Grid(spacing)))
    greys = axial_greys(stack, CARD.input)
    frame = Frame(tuple(random.uniform(20, 70, 2)), 1.75, CARD.input.shape)
    inside = np.array([greys.cut(pixels, frame) for pixels in greys.pixels[1:]])
    labels = np.zeros(depth_mm.shape, np.uint8)
    restore_labels(
        Scores(np.stack([1 - inside, inside]), 1, frame), greys, stack.pixel_mm, {1: 9}, labels
    )
    assert dice(labels == 9, depth_mm > 0) > 0.99
