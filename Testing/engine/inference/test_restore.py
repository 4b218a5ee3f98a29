import numpy as np

from datsegment.inference.cine.restore import only_largest_components


def test_each_structure_keeps_its_own_largest_piece():
    classes = np.array([[[1, 1, 0, 1, 0, 2, 0, 2, 2]]])
    cleaned = only_largest_components(np.moveaxis(np.eye(3)[classes[None]], -1, 0)).argmax(axis=0)
    assert cleaned.ravel().tolist() == [1, 1, 0, 0, 0, 0, 0, 2, 2]
