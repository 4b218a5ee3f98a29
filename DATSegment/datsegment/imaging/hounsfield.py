"""Whether a volume's values are Hounsfield units."""

import numpy as np

from datsegment.imaging.scan import Array

SAMPLED_VOXELS = 100_000


def is_unclipped_ct(voxels: Array) -> bool:
    """Air near -1000, and tissue near 0."""
    sample = _sample(voxels)
    air, tissue = (sample > -1100) & (sample < -700), (sample > -150) & (sample < 150)
    between = (sample >= -600) & (sample <= -250)
    return bool(air.mean() > 0.02 and tissue.mean() > 0.05 and between.mean() < tissue.mean() / 2)


def is_in_hounsfield_units(voxels: Array) -> bool:
    sample = _sample(voxels)
    return _is_matter_in_air(sample) or _is_soft_tissue_window(sample)


def _is_matter_in_air(sample: Array) -> bool:
    """Little lies between the two, however small the part that was scanned."""
    air, between = (sample > -1100) & (sample < -900), (sample > -800) & (sample < -250)
    return bool(air.mean() > 0.02 and between.mean() < (sample > -200).mean())


def _is_soft_tissue_window(sample: Array) -> bool:
    """Fat or air below 0 and soft tissue just above, even if all else is clipped away."""
    body, lean = sample[sample > max(-200, sample.min())], sample[sample > -20]
    if (sample < -35).mean() < 0.005 or not (len(lean) and len(body)):
        return False
    return bool(10 < np.median(lean) < 200 and (body < 250).mean() > 0.6)


def _sample(voxels: Array) -> Array:
    step = max(1, round((voxels.size / SAMPLED_VOXELS) ** (1 / 3)))
    return np.asarray(voxels[(slice(None, None, step),) * 3], np.float32)
