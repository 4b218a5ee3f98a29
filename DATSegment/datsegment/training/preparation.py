"""From labelled scans to the views that training samples from."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.checks import usable_scan
from datsegment.imaging.scan import Scan
from datsegment.inference.card import Card
from datsegment.inference.model import Model
from datsegment.progress import ProgressBar
from datsegment.training.cache import View
from datsegment.training.cine.views import cine_views
from datsegment.training.datasets import find_cases, validation_cases
from datsegment.training.lesions.boxed import boxed_views
from datsegment.training.lesions.crops import crops_folder
from datsegment.training.lesions.views import lesion_views
from datsegment.training.organs.views import organ_views
from datsegment.training.recipe import LesionRecipe, Recipe

VIEWS: dict[str, Callable[..., Iterable[View]]] = {
    "cine": cine_views,
    "organs": organ_views,
    "lesions": lesion_views,
}


def prepare_views(recipe: Recipe, data: Path, start: Model | None = None) -> list[View]:
    if isinstance(recipe, LesionRecipe) and (crops := crops_folder(data)):
        return boxed_views(recipe, crops, start)
    cases = find_cases(data)
    held_out = set(
        validation_cases(cases, recipe.validate_every_nth_patient, recipe.validation_patients)
    )
    if len(held_out) == len(cases):
        raise InputError(
            "Training needs a patient to learn from and one to validate on; add scans."
        )
    views: list[View] = []
    with ProgressBar("Preparing") as bar:
        for done, case in enumerate(cases):
            bar.show(done / len(cases))
            views += views_of(case.name, *case.read(recipe.model), recipe.model, case in held_out)
    return views


def views_of(name: str, image: Scan, labels: Scan, card: Card, is_validation: bool) -> list[View]:
    class_of_value = np.zeros(256, np.uint8)
    class_of_value[card.class_values] = range(len(card.class_values))
    classes = class_of_value[labels.voxels]
    if not card.counts_findings and not all(frame.any() for frame in classes):
        raise InputError(f"{name} has a volume without labels; label it or remove it.")
    try:
        return list(VIEWS[card.task](usable_scan(image), classes, card, is_validation))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
