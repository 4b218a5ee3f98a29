import numpy as np
import pytest

from datsegment.imaging.scan import Scan
from datsegment.measurements.accuracy import compare_masks, hd95_mm
from datsegment.measurements.cardiac import cardiac_measurements
from datsegment.measurements.volumes import volumes_ml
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
    assert cardiac_measurements(
        volumes_ml(Scan(voxels, OBLIQUE), model.card.labels)
    ) == pytest.approx(
        {"lv_edv_ml": 2.25, "lv_esv_ml": 0.9, "lv_ef_percent": 60, "lv_mass_g": 2.25 * 1.05}
    )
