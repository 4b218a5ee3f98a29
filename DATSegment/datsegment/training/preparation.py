"""From labelled scans to the views that training samples from."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.checks import usable_scan
from datsegment.imaging.scan import Array
from datsegment.imaging.stack import SliceStack, stack_by_content
from datsegment.imaging.window import Window, patch_around
from datsegment.inference.model import Card
from datsegment.inference.prepare import aimed_window, normalised_patch, whole_slice_window
from datsegment.progress import ProgressBar
from datsegment.training.cache import View
from datsegment.training.datasets import Case, find_cases, validation_cases
from datsegment.training.recipe import Recipe

# Kept around a window's centre, as a share of its width, so that it can turn and move.
REACH = 0.65


def prepare_views(recipe: Recipe, data: Path) -> list[View]:
    cases = find_cases(data)
    held_out = set(validation_cases(cases, recipe.validate_every_nth_patient))
    if len(held_out) == len(cases):
        raise InputError(
            "Training needs a patient to learn from and one to validate on; add scans."
        )
    views: list[View] = []
    with ProgressBar("Preparing") as bar:
        for done, case in enumerate(cases):
            bar.show(done / len(cases))
            views += case_views(case, recipe.model, case in held_out)
    return views


def case_views(case: Case, card: Card, is_validation: bool) -> Iterator[View]:
    image, labels = case.read(card)
    try:
        image = usable_scan(image)
    except InputError as error:
        raise InputError(f"{case.name}: {error}") from error
    stack = stack_by_content(image)
    class_of_value = np.zeros(256, np.uint8)
    class_of_value[card.class_values] = range(len(card.class_values))
    searches = card.input.search is not None
    for slices, classes in zip(
        stack.voxels, class_of_value[stack.arrange(labels.voxels)], strict=True
    ):
        if not classes.any():
            raise InputError(f"{case.name} has a volume without labels; label it or remove it.")
        if not (searches and is_validation):
            whole = _view(slices, classes, stack, whole_slice_window(stack, card.input), card)
            yield replace(whole, is_search=searches, is_validation=is_validation)
        if searches:
            points_mm = np.argwhere(classes)[:, :0:-1] * stack.pixel_mm
            window = aimed_window(points_mm, classes[classes > 0], card)
            yield replace(_view(slices, classes, stack, window, card), is_validation=is_validation)


def _view(slices: Array, classes: Array, stack: SliceStack, window: Window, card: Card) -> View:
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
