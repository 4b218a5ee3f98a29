"""Each function of `arrays` against its twin for tensors."""

import numpy as np
import pytest
import torch

from datsegment.imaging import arrays
from datsegment.imaging.resampling import slab_means, smoothed
from datsegment.imaging.stack import in_plane_rotation
from datsegment.imaging.tensors import on_device

pytestmark = pytest.mark.parametrize("seed", range(6))
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def both(function, array, *others):
    on_host = function(array, *others)
    return on_host, arrays.on_host(function(on_device(array, DEVICE), *others))


def test_pieces_are_numbered_alike(seed):
    masks = np.random.default_rng(seed).random((3, 6, 20, 25)) < 0.04 * seed
    assert np.array_equal(*both(arrays.pieces, masks))
    assert np.array_equal(*both(arrays.pieces, masks[0]))


def test_a_long_winding_piece_is_one(seed):
    mask = np.zeros((1, 200 + seed, 5), bool)
    mask[0, ::2] = mask[0, 1::4, 0] = mask[0, 3::4, -1] = True
    assert np.array_equal(both(arrays.pieces, mask)[1], mask)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 0.02), (np.uint8, 1)])
def test_resampling_agrees(seed, dtype, tolerance):
    random = np.random.default_rng(seed)
    planes = random.integers(0, 256, (2, 3, 40, 50)).astype(dtype)
    shape = tuple(random.integers(10, 90, 2).tolist())
    steps = in_plane_rotation(random.uniform(-3, 3)) * random.uniform(0.5, 2, 2)
    for one, other in (
        both(arrays.resized, planes, shape),
        both(arrays.sampled, planes, steps, random.uniform(10, 30, 2), shape),
    ):
        assert one.dtype == other.dtype == dtype and one.any()
        assert np.abs(one.astype(float) - other).max() <= tolerance


def test_percentiles_agree(seed):
    rows = np.random.default_rng(seed).random((3, 1 + 50 * seed), np.float32)
    assert np.allclose(*both(arrays.percentiles, rows, (0.5, 99.7)))


def test_slabs_and_smoothing_reach_the_ends(seed):
    slices = np.random.default_rng(seed).random((1 + seed, 2, 2), np.float32)
    starts, kernel = np.arange(0, len(slices), 3), np.array([1, 2, 3, 2, 1])
    for means in both(slab_means, slices, starts, 3):
        assert np.allclose(means, [slices[start : start + 3].mean(axis=0) for start in starts])
    expected = np.convolve(np.pad(slices[:, 0, 0], 2, "edge"), kernel / 9, "valid")
    for values in both(smoothed, slices, 0, kernel):
        assert np.allclose(values[:, 0, 0], expected)
