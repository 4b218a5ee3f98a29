import numpy as np
import pytest

from breasts import breast_study
from datsegment.imaging.labels import label_of
from datsegment.imaging.outline import outline_of, outlines_in
from datsegment.imaging.reading import read_scan
from datsegment.imaging.resampling import resampled
from datsegment.inference.score_map import unpacked
from datsegment.review.borders import move_border
from samples import CT_SCAN, dice, reoriented


@pytest.mark.parametrize("name", ["segmenter", "abdomen", "breast"])
def test_the_scores_lie_on_the_labels(request, heart, name):
    if name == "abdomen":
        scan = read_scan(request.getfixturevalue("data") / CT_SCAN)
    else:
        scan = heart if name == "segmenter" else breast_study(rises=(0, 3))[0]
    scan = reoriented(scan, (2, 3, 1), (1, 3))
    result = request.getfixturevalue(name).segment(scan, keeps_scores=True)
    scores, labels = unpacked(result.scores.packed()), result.labels.voxels[0]
    assert labels.any()
    for value, own in zip(scores.label_values or [None], scores.values[0], strict=True):
        inside = resampled(own, scores.grid, scan.grid, labels.shape, 0) > 127
        assert dice(inside, labels == value if value else labels > 0) > 0.93


@pytest.fixture(scope="module")
def moved(segmenter, heart):
    result = segmenter.segment(heart, keeps_scores=True)
    shape = heart.voxels.shape[1:]

    def move(mask, growths):
        outline = outline_of(segmenter.card.labels[2], mask)
        change, after = (
            move_border(outline, result.scores, (0, 2), heart.grid, shape, growths),
            mask.copy(),
        )
        after[change.box] = (mask[change.box] | change.gained) & ~change.lost
        return after, change

    return result.labels.voxels[0] == 3, move


def test_a_border_moves_both_ways_and_back(moved):
    cavity, move = moved
    (larger, growth), (smaller, change) = move(cavity, (0, 4)), move(cavity, (0, -4))
    assert smaller.sum() < 0.95 * cavity.sum() < cavity.sum() < 0.95 * larger.sum()
    assert (growth.heirs == -1).all() and (change.heirs[~change.lost] == -1).all()
    assert (larger >= cavity).all() and (smaller <= cavity).all()
    assert (change.heirs[change.lost] == 1).mean() > 0.7  # The myocardium.
    assert dice(move(larger, (4, 0))[0], cavity) > 0.99


def test_what_a_person_erased_or_painted_stays(moved):
    cavity, move = moved
    edited = cavity.copy()
    edited[2], edited[8] = False, cavity[1]
    for growth in (4, -4):
        after, _ = move(edited, (0, growth))
        assert not after[2].any() and (after[8] >= edited[8]).all()
        assert after.sum() != edited.sum()


def test_labels_survive_slicers_terminology(abdomen, breast):
    for label in (*abdomen.card.labels, *breast.card.labels):
        assert label_of(label.value, label.name, label.rgb, label.terminology_entry) == label


def test_the_stored_checksum_does_not_change(model):
    volume = (np.arange(60).reshape(3, 4, 5) % 7 == 3).astype(np.uint8)
    assert outlines_in(volume, model.card.labels)[0].checksum() == "d67f36d3"
