import numpy as np
import pytest

from datsegment.imaging.outline import outline_of, outlines_in
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Grid, Scan
from datsegment.measurements.accuracy import compare_masks, hd95_mm
from datsegment.measurements.by_task import measure
from datsegment.measurements.cardiac import indexed_to_body
from samples import OBLIQUE


def test_overlap_metrics():
    found, true = np.zeros((2, 1, 1, 10), bool)
    found[..., :4], true[..., 1:7] = True, True
    metrics = compare_masks(found, true, (1, 1, 1))
    del metrics["hd95_mm"]
    assert list(metrics.values()) == pytest.approx([60, 75, 50, 300 / 7])


def test_a_missed_structure_scores_zero_and_has_no_distance():
    true = np.ones((2, 2, 2), bool)
    assert list(compare_masks(~true, true, (1, 1, 1)).values()) == [0, None, None, 0, 0]
    assert set(compare_masks(~true, ~true, (1, 1, 1)).values()) == {None}


@pytest.mark.parametrize("seed", range(5))
def test_hd95_against_all_pairs_of_surface_voxels(seed):
    random, spacing = np.random.default_rng(seed), (0.7, 1.3, 5.0)
    masks = [
        np.linalg.norm(np.indices((7, 9, 11)).T - random.uniform(1, 6, 3), axis=-1).T < 3.5
        for _ in range(2)
    ]

    def surface_mm(mask):
        inside = set(map(tuple, np.argwhere(mask)))
        steps = [*np.eye(3, dtype=int), *-np.eye(3, dtype=int)]
        outer = [at for at in inside if any(tuple(at + step) not in inside for step in steps)]
        return np.array(outer) * spacing[::-1]

    distances = np.linalg.norm(surface_mm(masks[0])[:, None] - surface_mm(masks[1]), axis=2)
    expected = np.percentile([*distances.min(0), *distances.min(1)], 95)
    assert hd95_mm(*masks, spacing) == pytest.approx(expected, rel=1e-5)


def test_cardiac_function_leaves_out_a_structure_that_a_frame_lacks(model):
    voxels = np.zeros((2, 3, 10, 10), np.uint8)
    voxels[0, 0, :4], voxels[1, 0], voxels[:, 1], voxels[0, 2] = 3, 3, 2, 1
    frames = [outlines_in(frame, model.card.labels) for frame in voxels]
    assert measure("cine", Scan(voxels, OBLIQUE), frames) == pytest.approx(
        {"lv_edv_ml": 2.25, "lv_esv_ml": 0.9, "lv_sv_ml": 1.35, "lv_ef_percent": 60}
        | {"lv_mass_g": 2.25 * 1.05, "end_diastole_frame": 2, "end_systole_frame": 1}
    )


def test_body_surface_by_mosteller_and_only_for_a_possible_body():
    measured = {"lv_edv_ml": 150.0, "lv_ef_percent": 60.0, "lv_mass_g": 100.0}
    assert indexed_to_body(measured, 1.8, 80) == pytest.approx(
        {"body_surface_m2": 2, "lv_edv_ml_per_m2": 75, "lv_mass_g_per_m2": 50}
    )
    assert indexed_to_body(measured, 180, 80) == indexed_to_body(measured, 1.8, 0) == {}


@pytest.mark.parametrize("half_axes_mm", [(20, 8, 6), (4, 15, 0.4)])
def test_an_ellipsoids_size_and_kinetics(breast, half_axes_mm):
    grid = Grid((0.5, 0.7, 1.0), direction=OBLIQUE.direction)
    places_mm = (np.indices((15, 61, 101)).T - (7, 30, 50))[..., ::-1] * grid.spacing
    mask = (np.linalg.norm(places_mm / half_axes_mm, axis=-1) <= 1).T
    late = np.select([places_mm[..., 0].T < 0, places_mm[..., 0].T > 0], [200, 300], 250)
    scan = Scan(np.array([late * 0 + 100, late * 0 + 250, late]), grid)
    measured = measure("lesions", scan, [[outline_of(breast.card.labels[0], mask)]], (0, 1, 2))
    middle = 100 * mask[..., 50].sum() / mask.sum()
    assert measured.pop("lesion_longest_diameter_mm") == pytest.approx(
        2 * max(half_axes_mm), abs=0.7
    )
    assert list(measured.values()) == pytest.approx(
        [150, 150, 50 - middle / 2, middle, 50 - middle / 2]
    )


def test_the_experts_volumes_of_the_other_sites_cine(data, model):
    masks = [read_scan(path) for path in sorted((data / "cine").glob("*_gt.nii.gz"))]
    frames = [
        [outline_of(model.card.labels[2], mask.voxels[0] == mask.voxels.max())] for mask in masks
    ]
    measured = measure("cine", masks[0], frames)
    assert (measured["lv_esv_ml"], measured["lv_edv_ml"]) == pytest.approx((144.0, 194.8), abs=0.1)
