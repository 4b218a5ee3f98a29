"""What the network sees. Training and inference both come through here."""

import math

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.axial import GreyStack, grey_stack
from datsegment.imaging.scan import Array
from datsegment.imaging.stack import SliceStack, in_plane_rotation
from datsegment.imaging.window import Pair, Patch, Window, patch_around
from datsegment.inference.card import CineCard, CineInput, OrganInput

# Of the network's spacing: finer, so that cutting windows from the greys blurs little.
GREY_SPACING_SHARE = 0.8


def axial_greys(stack: SliceStack, settings: OrganInput) -> GreyStack:
    pixel_mm = GREY_SPACING_SHARE * settings.spacing_mm
    return grey_stack(stack, settings.hounsfield_range, pixel_mm, settings.thinnest_slice_mm)


def whole_slice_window(stack: SliceStack, settings: CineInput) -> Window:
    spacing_mm = settings.search.spacing_mm if settings.search else settings.spacing_mm
    return Window(stack.centre_mm, 0.0, spacing_mm, settings.size)


def aimed_window(points_mm: Array, classes: Array, card: CineCard) -> Window:
    """Centre on the labelled points [n, 2], and turn the model's `leftmost` label to the left."""
    assert card.input.search is not None
    left = points_mm[classes == card.class_values.index(card.input.search.leftmost or 0)]
    towards_right = points_mm.mean(axis=0) - left.mean(axis=0) if len(left) else (1.0, 0.0)
    angle = math.atan2(towards_right[1], towards_right[0])
    rotation = in_plane_rotation(angle)
    x, y = rotation @ np.percentile(points_mm @ rotation, [1, 99], axis=0).mean(axis=0)
    return Window((x, y), angle, card.input.spacing_mm, card.input.size)


def normalised_patch(
    slices: Array, pixel_mm: Pair, window: Window, reach_mm: float, settings: CineInput
) -> Patch:
    """Each volume around a window, scaled to 0..1 by percentiles of what lies in the window."""
    inside = patch_around(slices, pixel_mm, window, window.width_mm / 2).pixels[..., ::2, ::2]
    rows = inside.reshape(math.prod(slices.shape[:-3]), -1)
    low, high = arrays.percentiles(rows, settings.intensity_percentiles)
    limits = np.array([low, np.where(high > low, high - low, 1)], np.float32)
    low, span = arrays.beside(slices, limits.reshape(2, *slices.shape[:-3], 1, 1, 1))
    patch = patch_around(slices, pixel_mm, window, reach_mm)
    scaled = ((arrays.cast(patch.pixels, np.float32) - low) / span).clip(0, 1)
    return Patch(scaled, pixel_mm, patch.origin_mm).smoothed_for(window.spacing_mm)


def cut_window(slices: Array, pixel_mm: Pair, window: Window, settings: CineInput) -> Array:
    reach_mm = window.corner_mm + 2 * window.spacing_mm
    return normalised_patch(slices, pixel_mm, window, reach_mm, settings).cut(window)
