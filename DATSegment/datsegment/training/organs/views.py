"""From a labelled CT to the view that training samples from."""

import numpy as np
from PIL import Image

from datsegment.imaging.scan import Array, Scan
from datsegment.imaging.stack import stack_by_orientation
from datsegment.inference.card import OrganCard
from datsegment.inference.prepare import axial_greys
from datsegment.training.cache import View

# Kept around the organs' centre, as a share of the widest window, so that it can turn and move.
REACH = 0.56


def organ_views(image: Scan, classes: Array, card: OrganCard, is_validation: bool) -> list[View]:
    stack = stack_by_orientation(image)
    greys = axial_greys(stack, card.input)
    slices = stack.arrange(classes)[0]
    middles = (np.arange(len(greys.pixels)) * greys.merged + greys.merged // 2).clip(
        max=len(slices) - 1
    )
    size = greys.pixels.shape[:0:-1]
    pictures = (Image.fromarray(slices[index]) for index in middles)
    shrunk = np.stack([np.asarray(p.resize(size, Image.Resampling.NEAREST)) for p in pictures])
    points = np.argwhere(shrunk.any(axis=0))
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    reach_mm = np.multiply(card.input.shape, REACH * card.input.widest_spacing_mm)
    reach = reach_mm / greys.pixel_mm[::-1]
    start, end = (centre - reach).clip(min=0).astype(int), (centre + reach).astype(int)
    box = np.s_[:, start[0] : end[0], start[1] : end[1]]
    x, y = (centre - start)[::-1] * greys.pixel_mm
    view = View(
        pixels=greys.pixels[box].copy(),
        classes=shrunk[box].copy(),
        pixel_mm=greys.pixel_mm,
        centre_mm=(x, y),
        angle=0.0,
        slice_mm=greys.slice_mm,
        is_search=False,
        is_validation=is_validation,
    )
    return [view]
