"""The bundled abdomen model, on a CT of another hospital."""

from dataclasses import replace

import numpy as np
import pytest

from datsegment.errors import InputError
from datsegment.imaging.masks import grown
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.stack import in_plane_rotation
from samples import ARRANGEMENTS, CT_SCAN, dice, reoriented

AORTA, GALLBLADDER, LEFT_KIDNEY, RIGHT_KIDNEY, LIVER, PANCREAS, SPLEEN, STOMACH = range(1, 9)
KNOWN_MISS = pytest.mark.xfail(strict=True, reason="docs/abdomen.md lists it")
PEER_VALUES = {LEFT_KIDNEY: 3, RIGHT_KIDNEY: 2, LIVER: 5, SPLEEN: 1}


@pytest.fixture(scope="module")
def scan(data):
    return read_scan(data / CT_SCAN)


@pytest.fixture(scope="module")
def peer(data):
    return read_scan(data / "ct" / "ct_3mm_totalsegmentator.nii.gz").voxels


@pytest.fixture(scope="module")
def result(abdomen, scan):
    return abdomen.segment(scan)


def agreement(one, other, values=PEER_VALUES):
    return min(dice(one == value, other == value) for value in values)


def found(result):
    return {segment.label.value: segment for segment in result.findings.segments}


def test_it_agrees_with_totalsegmentator(result, scan, peer):
    for own, theirs in PEER_VALUES.items():
        assert dice(result.labels.voxels == own, peer == theirs) >= 0.90
    assert list(found(result)) == list(range(1, 9))
    liver = result.labels.voxels == LIVER
    assert found(result)[LIVER].volume_ml == pytest.approx(liver.sum() * 0.027)
    assert result.findings.measurements["liver_mean_hu"] == pytest.approx(scan.voxels[liver].mean())


def test_a_dicom_slab_is_served_with_a_warning(abdomen, data):
    result = abdomen.segment(read_scan(data / "ct" / "dicom"))
    assert found(result)[LIVER].cut_by_edge and found(result)[SPLEEN].cut_by_edge
    assert "slab" in result.findings.warnings[0]


@pytest.mark.parametrize(("order", "flips"), ARRANGEMENTS[5::9])
def test_the_order_of_the_axes_changes_nothing(abdomen, scan, result, order, flips):
    labels = abdomen.segment(reoriented(scan, order, flips)).labels
    assert np.array_equal(labels.voxels, reoriented(result.labels, order, flips).voxels)


@pytest.mark.parametrize("flips", [(3,), (2,)])
def test_a_header_that_mirrors_the_patient_is_refused(abdomen, scan, flips):
    with pytest.raises(InputError, match="left and right"):
        abdomen.segment(scan.with_voxels(np.flip(scan.voxels, flips)))


@pytest.mark.parametrize(
    "organs", [(RIGHT_KIDNEY, LIVER, SPLEEN), pytest.param((LEFT_KIDNEY,), marks=KNOWN_MISS)]
)
def test_thin_noisy_slices_give_the_same_organs(abdomen, scan, result, organs):
    noise = np.random.default_rng(0).normal(0, 40, (1, 6 * 112, 101, 122))
    thin = Scan(scan.voxels.repeat(6, 1) + noise, replace(scan.grid, spacing=(3, 3, 0.5)))
    labels = abdomen.segment(thin).labels.voxels[:, 2::6]
    assert agreement(labels, result.labels.voxels, organs) > 0.92


def test_a_slab_of_five(abdomen, scan, result):
    middle = int(np.nonzero(result.labels.voxels == LEFT_KIDNEY)[1].mean())
    part = np.s_[:, middle - 2 : middle + 3]
    slab = abdomen.segment(scan.with_voxels(scan.voxels[part]))
    kidneys = (LEFT_KIDNEY, RIGHT_KIDNEY)
    assert agreement(slab.labels.voxels, result.labels.voxels[part], kidneys) > 0.85
    assert "slab" in slab.findings.warnings[0]
    assert all(s.cut_by_edge and s.confidence <= 0.7 for s in slab.findings.segments)


@pytest.mark.parametrize("padded", [False, True])
def test_an_organ_that_the_field_of_view_cuts_is_flagged(abdomen, scan, result, padded):
    edge = int(np.nonzero(result.labels.voxels == RIGHT_KIDNEY)[3].mean())
    voxels = scan.voxels.copy()
    voxels[..., edge:] = -3024
    narrow = abdomen.segment(scan.with_voxels(voxels if padded else voxels[..., :edge]))
    assert found(narrow)[RIGHT_KIDNEY].cut_by_edge and not found(narrow)[LEFT_KIDNEY].cut_by_edge
    assert any(
        "lower bound" in text and "Right kidney" in text for text in narrow.findings.warnings
    )


@pytest.mark.parametrize(
    ("own", "theirs"),
    [pytest.param(GALLBLADDER, 4, marks=KNOWN_MISS), (LEFT_KIDNEY, 3), (SPLEEN, 1)],
)
def test_a_removed_organ_is_not_invented(abdomen, scan, peer, own, theirs):
    bed = grown(peer == theirs, (1, 2, 3))
    result = abdomen.segment(scan.with_voxels(np.where(bed, -100, scan.voxels)))
    assert own not in found(result) and LIVER in found(result)
    assert result.findings.warnings[0].startswith("Not found")


def head():
    z, y, x = np.ogrid[-20:20, -110:110, -110:110]
    radius = np.sqrt((z * 4 / 85) ** 2 + (y / 98) ** 2 + (x / 80) ** 2)
    layers = np.select([radius < 0.88, radius < 0.96, radius < 1], [32, 1100, 10], -1000)
    return Scan(
        (layers + np.random.default_rng(0).normal(0, 5, layers.shape))[None], Grid((1, 1, 4))
    )


def test_a_head_or_a_pelvis_gives_no_organs_and_says_so(abdomen, scan):
    for part in (head(), scan.with_voxels(scan.voxels[:, :25])):
        result = abdomen.segment(part)
        assert not result.labels.voxels.any() and not result.findings.segments
        assert "No organs" in result.findings.warnings[-1]


def test_a_small_plastic_phantom_is_a_ct_without_organs(abdomen):
    voxels = np.full((1, 20, 100, 100), -1000)
    voxels[:, :, 40:60, 40:60] = 400
    assert "No organs" in abdomen.segment(Scan(voxels, Grid((2, 2, 5)))).findings.warnings[0]


def test_a_long_scan_has_organs_in_the_abdomen_alone(abdomen, scan, result):
    legs = np.tile(scan.voxels[:, 9::-1], (1, 25, 1, 1))
    whole = abdomen.segment(scan.with_voxels(np.concatenate([legs, scan.voxels], 1))).labels.voxels
    assert not whole[:, :250].any()
    assert agreement(whole[:, 250:], result.labels.voxels) > 0.95


def test_a_soft_tissue_window_is_served(abdomen, scan, result):
    clipped = abdomen.segment(scan.with_voxels(scan.voxels.clip(-160, 240)))
    assert agreement(clipped.labels.voxels, result.labels.voxels) > 0.97


@pytest.mark.parametrize(
    "rescale",
    [
        lambda v: (v.clip(-125, 275) + 125) / 400,
        lambda v: ((v.clip(-1000, 1000) + 1000) * 0.1275).astype(np.uint8),
        lambda v: (v - v.mean()) / v.std(),
        lambda v: v + 1024,
    ],
)
def test_rescaled_values_are_refused(abdomen, scan, rescale):
    with pytest.raises(InputError, match="Hounsfield"):
        abdomen.segment(scan.with_voxels(rescale(scan.voxels)))


def test_an_mri_or_its_subtraction_is_refused(abdomen, data):
    pre, post = (read_scan(data / "dce" / f"duke153_{name}.nii.gz") for name in ("pre", "post1"))
    for mri in (post, post.with_voxels(post.voxels.astype(float) - pre.voxels)):
        with pytest.raises(InputError, match="Hounsfield"):
            abdomen.segment(mri)


@pytest.mark.parametrize(
    ("own", "theirs", "down", "turn_degrees", "scale"),
    [pytest.param(RIGHT_KIDNEY, 2, 20, 60, 1, marks=KNOWN_MISS), (SPLEEN, 1, 6, 0, 1.4)],
)
def test_a_low_turned_kidney_or_a_large_spleen_is_found(
    abdomen, scan, peer, own, theirs, down, turn_degrees, scale
):
    centre = np.argwhere(peer[0] == theirs).mean(axis=0)
    goal = np.add(centre, [-down, 0, 0.2 * (61 - centre[2])])
    back = np.eye(3)
    back[1:, 1:] = in_plane_rotation(np.radians(turn_degrees))
    places = (np.moveaxis(np.indices(peer.shape[1:]), 0, -1) - goal) @ back / scale + centre
    source = tuple(
        np.moveaxis(places.round().clip(0, np.subtract(peer.shape[1:], 1)), -1, 0).astype(int)
    )
    moved = (peer[0][source] == theirs) & (scan.voxels[0] < 150)
    emptied = np.where(grown(peer == theirs, (1, 2, 3)), -100, scan.voxels)
    result = abdomen.segment(scan.with_voxels(np.where(moved, scan.voxels[0][source], emptied)))
    assert dice(result.labels.voxels[0] == own, moved) > 0.8
