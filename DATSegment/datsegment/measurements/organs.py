"""Volume and mean attenuation of each organ."""

from collections.abc import Iterable

import numpy as np

from datsegment.imaging.labels import Label
from datsegment.imaging.scan import Scan


def organ_measurements(
    scan: Scan, labels: Scan, meanings: Iterable[Label]
) -> tuple[dict[Label, float], dict[str, float]]:
    """Each found organ's volume in mL, and its mean in Hounsfield units by name."""
    counts, sums = np.zeros(256), np.zeros(256)
    for values, pixels in zip(labels.voxels[0], scan.voxels[0], strict=True):
        if values.any():
            inside = values > 0
            found = values[inside].astype(np.intp)
            counts += np.bincount(found, minlength=256)
            sums += np.bincount(found, pixels[inside], minlength=256)
    present = [label for label in meanings if counts[label.value]]
    volumes = {label: float(counts[label.value]) * labels.grid.voxel_ml for label in present}
    means = {f"{lb.key}_mean_hu": float(sums[lb.value] / counts[lb.value]) for lb in present}
    return volumes, means
