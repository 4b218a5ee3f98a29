"""A synthetic DCE study: two breasts on a chest, a heart, and round lesions."""

import numpy as np
from scipy import ndimage

from datsegment.imaging.scan import Grid, Scan

GRID = Grid((1.5, 1.5, 2.5), (-165.0, -140.0, -30.0))
SHAPE = (24, 170, 220)
RIGHT, LEFT = ((-75, -75, 0), 11), ((80, -60, -5), 8)  # Middles in LPS, and radii, in mm.
DUKE_BOX = np.array([(-105.6, -118.8, -50.5), (-79.8, -92.3, -31.8)])


def breast_study(lesions=(RIGHT, LEFT), seed=0, rises=(0, 3.0, 2.8, 2.4)):
    """The phases, and the lesions by their number."""
    z, y, x = (
        origin + mm * np.arange(side).reshape([-1 if n == axis else 1 for n in range(3)])
        for axis, (origin, mm, side) in enumerate(
            zip(GRID.origin[::-1], GRID.spacing[::-1], SHAPE, strict=True)
        )
    )
    random, everywhere = np.random.default_rng(seed), np.ones(SHAPE, bool)
    breasts = everywhere & (((abs(x) - 80) / 55) ** 2 + ((y - 20) / 140) ** 2 < 1) & (y < 50)
    chest = everywhere & ((x / 155) ** 2 + ((y - 110) / 110) ** 2 < 1)
    heart = everywhere & (((x - 15) / 45) ** 2 + ((y - 68) / 32) ** 2 < 1)
    texture = ndimage.gaussian_filter(random.normal(size=SHAPE), (1, 1.5, 1.5))
    pre = (breasts | chest) * (100 + 25 * texture / texture.std()) * (1 - y.clip(0) / 200)
    labels = np.zeros(SHAPE, np.uint8)
    for number, ((at_x, at_y, at_z), radius) in enumerate(lesions, 1):
        labels[(x - at_x) ** 2 + (y - at_y) ** 2 + (z - at_z) ** 2 < radius**2] = number
    pre = np.where(labels, 130, pre)
    uptake = ndimage.gaussian_filter(130.0 * (labels > 0) + 110 * heart, (0, 0.5, 0.5))
    phases = [abs(pre + rise * uptake + random.normal(0, 5, SHAPE)) + 1 for rise in rises]
    return Scan(np.array(phases, np.int16), GRID), Scan(labels[None], GRID)


def by_enhancement(inputs):
    """In the network's place, for tests of everything around it."""
    scores = 1 / (1 + np.exp(40 * (0.43 - inputs[:, 2])))
    return np.stack([1 - scores, scores], axis=1)
