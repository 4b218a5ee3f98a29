import tarfile

import numpy as np
import pytest

from datsegment.errors import InputError
from datsegment.imaging.phantom import beating_heart
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Grid, Scan
from datsegment.training.datasets import find_cases, validation_cases
from datsegment.training.evaluation import MEAN, evaluate
from samples import ACDC_SCAN, ARRANGEMENTS, dice, rearranged


@pytest.fixture(scope="module")
def scan(data):
    return read_scan(data / ACDC_SCAN)


@pytest.fixture(scope="module")
def labels(segmenter, scan):
    return segmenter.segment(scan).labels


def agreement(one, other):
    return min(dice(one == value, other == value) for value in (1, 2, 3))


def test_validation_accuracy_is_what_the_card_says(data, model, segmenter):
    evaluation = evaluate(segmenter, validation_cases(find_cases(data / "acdc"), 5))
    measured = {name: row["dice_percent"]["mean"] for name, row in evaluation.summary.items()}
    assert measured == pytest.approx(model.card.accuracy.dice_percent, abs=0.05)
    assert measured[MEAN] >= 92.0
    assert evaluation.measurements["lv_ef_error_percent"]["mean"] <= 2.2


def test_another_sites_cine(data, segmenter, tmp_path):
    with tarfile.open(data / "cine" / "SCD0000101_dicom.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    result = segmenter.segment(read_scan(tmp_path))
    for frame, documented in ((8, 0.88), (19, 0.91)):
        true = read_scan(data / "cine" / f"SCD0000101_frame{frame:02d}_gt.nii.gz").voxels[0]
        assert dice(result.labels.voxels[frame] == 3, true == 3) >= documented - 0.01
    assert result.findings.measurements["lv_ef_percent"] == pytest.approx(26.1, abs=5)
    cavity = np.count_nonzero(result.labels.voxels == 3, axis=(1, 2, 3))
    assert np.abs(np.diff(cavity, append=cavity[0])).max() < 0.1 * cavity.max()  # No frame jumps.
    assert "check the base" in result.findings.warnings[0]  # One atrial slice is labelled.


@pytest.mark.parametrize(("order", "flips"), ARRANGEMENTS[1::7])
def test_the_order_of_the_axes_changes_nothing(segmenter, scan, labels, order, flips):
    result = segmenter.segment(rearranged(scan, order, flips))
    assert np.array_equal(result.labels.voxels, rearranged(labels, order, flips).voxels)


@pytest.mark.parametrize(("gain", "offset"), [(1e-4, 0), (3000.0, 0), (0.02, -1.5), (8, -1024)])
def test_the_intensity_scale_changes_nothing(segmenter, scan, labels, gain, offset):
    result = segmenter.segment(scan.with_voxels(scan.voxels * gain + offset))
    assert agreement(result.labels.voxels, labels.voxels) > 0.999


def test_nan_outside_the_body_changes_little(segmenter, scan, labels):
    result = segmenter.segment(scan.with_voxels(np.where(scan.voxels == 0, np.nan, scan.voxels)))
    assert agreement(result.labels.voxels, labels.voxels) > 0.98


def test_a_heart_far_from_the_middle_is_found(segmenter, scan, labels):
    padding = ((0, 0), (0, 0), (0, 130), (130, 0))
    result = segmenter.segment(scan.with_voxels(np.pad(scan.voxels, padding)))
    assert agreement(result.labels.voxels, np.pad(labels.voxels, padding)) > 0.96


def test_the_phantom_is_outlined_as_drawn(segmenter):
    cine, true = beating_heart(frames=2)
    result = segmenter.segment(cine)
    assert agreement(result.labels.voxels, true.voxels) > 0.8
    assert result.findings.warnings == ()


@pytest.mark.parametrize(
    ("part", "warning"), [(np.s_[:, :, :, :160], "edge"), (np.s_[:, 3:5], "whole stack")]
)
def test_part_of_a_heart_is_flagged(segmenter, scan, part, warning):
    findings = segmenter.segment(scan.with_voxels(scan.voxels[part])).findings
    assert any(warning in text for text in findings.warnings)
    assert all(segment.confidence <= 0.7 for segment in findings.segments)


def other_scan(name, data):
    if name == "noise":
        return Scan(np.random.default_rng(0).random((1, 8, 200, 200)), Grid((1.5, 1.5, 10)))
    scan = read_scan(data / name)
    step = round(10 / scan.grid.spacing[2])
    slab = np.clip(scan.voxels[:, ::step][:, -12:], -125, None) + 125
    return Scan(slab, Grid((*scan.grid.spacing[:2], 10)))


@pytest.mark.parametrize("name", ["noise", "dce/duke153_post1.nii.gz", "ct/ct_3mm.nii.gz"])
def test_no_confident_heart_in_other_scans(segmenter, data, name):
    findings = segmenter.segment(other_scan(name, data)).findings
    assert findings.warnings
    assert all(segment.confidence <= 0.5 for segment in findings.segments)


def test_a_ct_is_refused(segmenter, data):
    with pytest.raises(InputError, match="is a CT"):
        segmenter.segment(read_scan(data / "ct" / "ct_3mm.nii.gz"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda v: Scan(v * 0, Grid((1.5, 1.5, 10))), "blank"),
        (lambda v: Scan(v * np.nan, Grid((1.5, 1.5, 10))), "blank"),
        (lambda v: Scan(v[:, :1], Grid((1.5, 1.5, 10))), "single slice"),
        (lambda v: Scan(v, Grid((0.0015, 0.0015, 0.01))), "not plausible"),
        (lambda v: Scan(v, Grid((0.15, 0.15, 1))), "mm across"),
        (lambda v: Scan(np.tile(v, (1, 20, 1, 1)), Grid((1.5, 1.5, 10))), "fourth axis"),
    ],
)
def test_unusable_scans_are_refused(segmenter, heart, change, cause):
    with pytest.raises(InputError, match=cause):
        segmenter.segment(change(heart.voxels))
