"""A synthetic short-axis cine with known labels, for the demo and for tests."""

import numpy as np

from datsegment.imaging.scan import Array, Grid, Scan

RIGHT_VENTRICLE, MYOCARDIUM, LEFT_VENTRICLE = 1, 2, 3
GRID = Grid(spacing=(1.5, 1.5, 10.0))
SLICES, ROWS, COLUMNS = 9, 192, 224
BLOOD, MUSCLE, FAT, LUNG, LIVER = 620.0, 130.0, 760.0, 20.0, 210.0


def beating_heart(frames: int = 10, seed: int = 0) -> tuple[Scan, Scan]:
    """The image and its true labels. The first frame is end-diastole."""
    random = np.random.default_rng(seed)
    contractions = np.sin(np.pi * np.arange(frames) / frames) ** 2
    images, labels = zip(
        *(_frame(contraction, random) for contraction in contractions), strict=True
    )
    return Scan(np.stack(images), GRID), Scan(np.stack(labels), GRID)


def _frame(contraction: float, random: np.random.Generator) -> tuple[Array, Array]:
    z, y, x = np.ogrid[:SLICES, :ROWS, :COLUMNS]
    x_mm, y_mm = (x - COLUMNS / 2) * GRID.spacing[0], (y - ROWS / 2) * GRID.spacing[1]
    shape = (SLICES, ROWS, COLUMNS)

    def ellipse(
        at_x: float | Array, at_y: float | Array, wide: float | Array, high: float | Array
    ) -> Array:
        return np.broadcast_to(np.hypot((x_mm - at_x) / wide, (y_mm - at_y) / high) < 1, shape)

    taper = np.sqrt(1 - (z / (SLICES - 0.4)) ** 2)
    cavity_mm = 28 * taper * (1 - 0.33 * contraction)
    wall_mm = cavity_mm + 8 + 4 * contraction
    right = (-24 * taper, 4.0, (42 - 9 * contraction) * taper, (41 - 7 * contraction) * taper)
    right_cavity, left_wall = ellipse(*right), ellipse(0, 0, wall_mm, wall_mm)
    left_cavity = ellipse(0, 0, cavity_mm, cavity_mm)
    papillary_mm = 0.62 * cavity_mm
    papillary = ellipse(papillary_mm, papillary_mm * 0.7, 4, 4) | ellipse(
        papillary_mm, -papillary_mm * 0.7, 4, 4
    )
    painted = [
        (ellipse(20, 5, 135, 128), FAT),
        (ellipse(20, 5, 126, 119), MUSCLE),
        (ellipse(25, 0, 112, 106), LUNG),
        (ellipse(25, 0, 112, 106) & ellipse(0, 115, 125, 75), LIVER),
        (ellipse(-12 * taper, 2, wall_mm + 24 * taper, wall_mm + 12 * taper), 0.6 * FAT),
        (ellipse(right[0], right[1], right[2] + 3, right[3] + 3), MUSCLE),
        (right_cavity, 0.9 * BLOOD),
        (left_wall, MUSCLE),
        (left_cavity, BLOOD),
        (left_cavity & papillary & (z > 1) & (z < 6), MUSCLE),
    ]
    image = np.zeros(shape)
    for mask, brightness in painted:
        image[mask] = brightness
    for axis in (1, 2):
        image = (np.roll(image, 1, axis) + 2 * image + np.roll(image, -1, axis)) / 4
    image = np.abs(image * (1 - x_mm / 600) + random.normal(0, 14, shape))
    masks = [left_cavity, left_wall, right_cavity]
    labels = np.select(masks, [LEFT_VENTRICLE, MYOCARDIUM, RIGHT_VENTRICLE])
    return image.astype(np.int16), labels.astype(np.uint8)
