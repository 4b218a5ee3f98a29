"""Where the breasts are, by their outline alone."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from datsegment.imaging.scan import Array

Way = tuple[int, int]  # An axis, and 1 or -1: the direction from the nipples to the back.

TISSUE_SHARE = 0.25  # Of the step from air to bright tissue.
HEADER_TRUST = 2.0  # For its axis, and again for its direction.
CHEST_RADIUS_MM, CHEST_WALL_MM = 150.0, 22.0
NARROWEST_WITH_CHEST_MM, LOWEST_BREAST_MM = 130.0, 15.0


@dataclass(frozen=True)
class Tissue:
    """Masks on the coarse volume that they were found in."""

    breast: Array
    chest: Array
    backwards: Way
    breast_height_mm: float | None  # Above the chest; None where too little is in view.


def find_tissue(volume: Array, spacing_mm: Array, by_header: Way) -> Tissue:
    """The chest is what a wide, flat dome can fill of the body; the breasts stand out from it."""
    air, bright = np.percentile(volume, [5, 90])
    solid = volume > air + TISSUE_SHARE * (bright - air)
    ways = [(axis, sign) for axis in (1, 2) for sign in (1, -1)] if by_header[0] else [by_header]
    backwards = max(
        ways,
        key=lambda way: (
            _skin_contrast(_from_front(volume - air, way), _from_front(solid, way))
            * HEADER_TRUST ** ((way == by_header) + (way[0] == by_header[0])),
            way == by_header,
        ),
    )
    facing, step_mm = _from_front(solid, backwards), spacing_mm[backwards[0]]
    around = sliding_window_view(np.pad(_first(facing), 1, "edge"), (3, 3))
    skin_mm = np.median(around, axis=(2, 3)) * step_mm
    walls = [
        _dome_depth(skin_mm, axis, mm)
        for axis, mm in enumerate(np.delete(spacing_mm, backwards[0]))
        if mm * skin_mm.shape[axis] >= NARROWEST_WITH_CHEST_MM
    ]
    wall_mm, height_mm = np.full(skin_mm.shape, np.inf), None
    if walls:
        height_mm = float((np.max(walls, axis=0) - skin_mm).max())
        if height_mm >= LOWEST_BREAST_MM:
            wall_mm = np.max(walls, axis=0) + CHEST_WALL_MM
    depths_mm = np.arange(len(facing))[:, None, None] * step_mm
    breast, chest = np.empty_like(solid), np.empty_like(solid)
    _from_front(chest, backwards)[:] = depths_mm >= wall_mm
    _from_front(breast, backwards)[:] = (depths_mm >= skin_mm) & (depths_mm < wall_mm)
    return Tissue(breast if breast.any() else ~chest, chest, backwards, height_mm)


def _from_front(volume: Array, way: Way) -> Array:
    return np.moveaxis(volume, way[0], 0)[:: way[1]]


def _first(solid: Array) -> Array:
    return np.asarray(np.where(solid.any(axis=0), solid.argmax(axis=0), len(solid)))


def _skin_contrast(volume: Array, solid: Array) -> float:
    """The coil lies around the breasts: their skin is a bright edge, and the back fades out."""
    first = _first(solid)
    inside = np.take_along_axis(volume, np.minimum(first + 1, len(solid) - 1)[None], 0)[0]
    return float(np.mean(inside**2 * ((first > 1) & (first < len(solid)))))


def _dome_depth(skin_mm: Array, axis: int, step_mm: float) -> Array:
    """Beyond the field of view, the skin is taken to lie as deep as it does in that half."""
    depths = np.moveaxis(skin_mm, axis, 0)
    reach, middle = round(CHEST_RADIUS_MM / step_mm), len(depths) // 2
    left, right = (np.tile(h.max(axis=0), (reach, 1)) for h in (depths[:middle], depths[middle:]))
    dome = (np.arange(-reach, reach + 1) * step_mm) ** 2 / (2 * CHEST_RADIUS_MM)
    # A closing: how far forwards the dome's top gets at each place, then what the domes cover.
    padded = np.pad(np.concatenate([left, depths, right]), ((reach, reach), (0, 0)), "edge")
    tops = (sliding_window_view(padded, len(dome), axis=0) - dome).max(axis=2)
    filled = (sliding_window_view(tops, len(dome), axis=0) + dome).min(axis=2)
    return np.asarray(np.moveaxis(filled, 0, axis))
