from collections.abc import Sequence

import numpy as np

from datsegment.imaging.labels import Label
from datsegment.imaging.scan import Array, Scan


def volumes_ml(labels: Scan, meanings: Sequence[Label]) -> dict[Label, Array]:
    """Each structure's volume in each frame."""
    return {
        label: labels.grid.voxel_ml
        * np.array([np.count_nonzero(f == label.value) for f in labels.voxels])
        for label in meanings
    }
