from dataclasses import replace

import numpy as np
import pytest

from breasts import GRID, LEFT, RIGHT, breast_study, by_enhancement
from datsegment.errors import InputError
from datsegment.imaging.outline import outlines_in
from datsegment.imaging.region import parse_region
from datsegment.imaging.scan import Grid, Scan
from datsegment.inference.lesions import pipeline
from datsegment.inference.request import Request
from datsegment.measurements.by_task import measure
from samples import ARRANGEMENTS, dice, reoriented

STUDY, TRUE = breast_study()
PAIR = STUDY.with_voxels(STUDY.voxels[:2])


@pytest.fixture
def segment(breast):
    def run(scan, roi=None):
        request = Request(region=roi and parse_region(roi), keeps_scores=True)
        return pipeline.segment(scan, breast.card, by_enhancement, request)

    return run


def described(result):
    return [(s.label.value, s.label.name, s.label.side) for s in result.findings.segments]


def test_lesions_are_ranked_sided_and_coded_and_the_heart_is_left_out(segment):
    result = segment(STUDY)
    assert described(result) == [(1, "Lesion 1", "right"), (2, "Lesion 2", "left")]
    assert all(dice(result.labels.voxels == n, TRUE.voxels == n) > 0.9 for n in (1, 2))
    entry = result.findings.segments[0].label.terminology_entry
    assert "~SCT^4147007^Mass~^^~" in entry
    assert entry.endswith("~SCT^76752008^Breast~SCT^24028007^Right")
    outlines = outlines_in(result.labels.voxels[0], [s.label for s in result.findings.segments])
    measured = measure("lesions", STUDY, [outlines], result.findings.phases)
    assert measured["lesion_1_longest_diameter_mm"] == pytest.approx(2 * RIGHT[1], abs=1.5)
    assert measured["lesion_1_washout_percent"] > 90


@pytest.mark.parametrize("arrangement", ARRANGEMENTS[5::11])
def test_the_order_of_the_axes_changes_nothing(segment, arrangement):
    result, expected = segment(reoriented(PAIR, *arrangement)), segment(PAIR)
    assert described(result) == described(expected)
    assert np.array_equal(result.labels.voxels, reoriented(expected.labels, *arrangement).voxels)


def test_phases_are_known_by_content_whatever_their_order_and_scale(segment):
    pre, early = PAIR.voxels.astype(np.float32)
    expected = segment(PAIR).labels.voxels
    for frames, phases in (
        ([pre, early, (early - pre).clip(0)], (0, 1)),
        ([early - pre, pre, early], (1, 2)),
        ([pre * 1e-3, early * 0.4e-3], (0, 1)),
        ([early, pre], (1, 0)),
    ):
        result = segment(Scan(np.array(frames), GRID))
        assert result.findings.phases == phases
        assert dice(result.labels.voxels, expected) > 0.99
    assert "out of order" in result.findings.warnings[0]


def test_no_enhancement_is_no_lesion_and_never_no_cancer(segment):
    findings = segment(breast_study(rises=(0, 0))[0]).findings
    said = " ".join(findings.warnings)
    assert not findings.segments and "hardly differ" in said and "rules nothing out" in said
    assert "cancer" not in said


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        ([PAIR.voxels[1] - 1000], "below zero"),
        ([PAIR.voxels[0], PAIR.voxels[1, :, ::-1]], "same anatomy"),
    ],
)
def test_what_is_no_dce_study_is_refused(segment, frames, cause):
    with pytest.raises(InputError, match=cause):
        segment(Scan(np.array(frames), GRID))


def test_one_breast_and_a_slab_of_five_slices(segment):
    result = segment(Scan(PAIR.voxels[:, 8:13, :, 110:], GRID.part((110, 0, 8))))
    assert described(result) == [(1, "Lesion 1", "left")]
    assert result.findings.segments[0].cut_by_edge
    assert dice(result.labels.voxels, TRUE.voxels[:, 8:13, :, 110:] > 0) > 0.9


def test_a_side_is_never_guessed(segment):
    one_breast = Scan(PAIR.voxels[..., :110], Grid(GRID.spacing))
    upside_down = replace(PAIR, voxels=PAIR.voxels[:, :, ::-1, ::-1])
    for scan in (one_breast, upside_down):
        findings = segment(scan).findings
        assert {s.label.side for s in findings.segments} == {None}
        assert "no side" in findings.warnings[-1]
    assert len(findings.segments) == 2


@pytest.mark.parametrize("roi", [LEFT[0], (86, -62, -3), "65,-75,-18, 95,-45,8"])
def test_a_point_or_box_gives_that_lesion_alone(segment, roi):
    result = segment(PAIR, roi)
    assert described(result) == [(1, "Lesion 1", "left")]
    assert dice(result.labels.voxels, TRUE.voxels == 2) > 0.9


def test_a_point_far_from_any_lesion_or_outside_the_scan(segment):
    assert "at that place" in segment(PAIR, (80, -10, 15)).findings.warnings[0]
    with pytest.raises(InputError, match="outside the scan"):
        segment(PAIR, (400, 0, 0))


def test_a_point_in_a_large_lesion_gives_all_of_it(segment):
    scan, true = breast_study([((-78, -50, 0), 28)], rises=(0, 3))
    assert dice(segment(scan, (-78, -72, 0)).labels.voxels, true.voxels) > 0.95


def test_a_cardiac_stack_is_refused(segment, heart):
    with pytest.raises(InputError, match="too thick"):
        segment(heart)
