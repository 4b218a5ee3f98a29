"""From a labelled stack to the views that training samples from."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from datsegment.imaging.scan import Array, Scan
from datsegment.imaging.stack import SliceStack, stack_by_content
from datsegment.imaging.window import Window, patch_around
from datsegment.inference.card import CineCard
from datsegment.inference.prepare import aimed_window, normalised_patch, whole_slice_window
from datsegment.training.cache import View

# Kept around a window's centre, as a share of its width, so that it can turn and move.
REACH = 0.65


def cine_views(image: Scan, frames: Array, card: CineCard, is_validation: bool) -> Iterator[View]:
    stack, searches = stack_by_content(image), card.input.search is not None
    for slices, classes in zip(stack.voxels, stack.arrange(frames), strict=True):
        if not (searches and is_validation):
            whole = _view(slices, classes, stack, whole_slice_window(stack, card.input), card)
            yield replace(whole, is_search=searches, is_validation=is_validation)
        if searches:
            points_mm = np.argwhere(classes)[:, :0:-1] * stack.pixel_mm
            window = aimed_window(points_mm, classes[classes > 0], card)
            yield replace(_view(slices, classes, stack, window, card), is_validation=is_validation)


def _view(slices: Array, classes: Array, stack: SliceStack, window: Window, card: CineCard) -> View:
    reach_mm = REACH * window.width_mm
    image = normalised_patch(slices, stack.pixel_mm, window, reach_mm, card.input)
    labels = patch_around(classes, stack.pixel_mm, window, reach_mm)
    classes = labels.pixels
    if min(stack.pixel_mm) < 0.9 * window.spacing_mm:
        image = image.coarsened(window.spacing_mm)
        masks = ((classes == c).astype(np.uint8) for c in range(int(classes.max()) + 1))
        shares = [replace(labels, pixels=m).coarsened(window.spacing_mm).pixels for m in masks]
        classes = np.argmax(shares, axis=0)
    x, y = np.subtract(window.centre_mm, image.origin_mm)
    return View(
        pixels=np.rint(image.pixels * 255).astype(np.uint8),
        classes=classes.astype(np.uint8),
        pixel_mm=image.pixel_mm,
        centre_mm=(x, y),
        angle=window.angle,
        slice_mm=stack.slice_mm,
        is_search=False,
        is_validation=False,
    )
