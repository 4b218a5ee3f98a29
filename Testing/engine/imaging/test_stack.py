import numpy as np
import pytest

from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.stack import neighbour_slices, stack_by_content
from samples import ARRANGEMENTS, rearranged


@pytest.mark.parametrize("spacing", [(1.2, 1.5, 8.0), (1.0, 1.0, 1.0)])
@pytest.mark.parametrize("seed", range(3))
def test_every_arrangement_gives_one_stack_and_comes_back(spacing, seed):
    scan = Scan(np.random.default_rng(seed).random((2, 7, 30, 30)), Grid(spacing))
    expected = stack_by_content(scan)
    assert expected.voxels.shape[1] == 7
    for order, flips in ARRANGEMENTS:
        stored = rearranged(scan, order, flips)
        stack = stack_by_content(stored)
        assert np.array_equal(stack.voxels, expected.voxels)
        assert (stack.slice_mm, stack.pixel_mm) == (expected.slice_mm, expected.pixel_mm)
        assert np.array_equal(stack.restore(stack.voxels), stored.voxels)


def test_neighbours_go_by_distance_and_repeat_at_the_ends():
    assert neighbour_slices(3, 20, (-8, 0, 8)).tolist() == [[0, 0, 1], [0, 1, 2], [1, 2, 2]]
    assert neighbour_slices(9, 2, (-8, 0, 8))[4].tolist() == [0, 4, 8]
