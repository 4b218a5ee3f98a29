"""The views of a data folder that holds crops with boxes, in place of labelled studies."""

from pathlib import Path

from datsegment.errors import InputError
from datsegment.imaging.reading import read_source
from datsegment.imaging.source import WANTED
from datsegment.inference.model import Model
from datsegment.inference.runtime import Runtime
from datsegment.progress import ProgressBar
from datsegment.training.cache import View
from datsegment.training.datasets import held_out_patients
from datsegment.training.lesions.crops import CroppedPatient, find_patients
from datsegment.training.lesions.views import boxed_study_view, crop_view
from datsegment.training.recipe import LesionRecipe


def boxed_views(recipe: LesionRecipe, crops: Path, teacher: Model | None) -> list[View]:
    """The teacher's scores refine the masks: that is the self-training."""
    views = []
    for boxed in recipe.boxed_studies:
        if not (crops.parent / boxed.path).exists():
            raise InputError(
                f"The recipe takes its tumour-free slices from '{boxed.path}'; put that study "
                f"beside '{crops.name}'."
            )
        scan = read_source(crops.parent / boxed.path, WANTED["lesions"]).scan
        views.append(boxed_study_view(scan, boxed, recipe.model))
    patients = [patient for patient in find_patients(crops) if not patient.is_test]
    held_out = validation_names(patients, recipe)
    predict = Runtime(teacher, "cpu") if teacher else None
    with ProgressBar("Preparing") as bar:
        for done, patient in enumerate(patients):
            bar.show(done / len(patients))
            views.append(crop_view(patient, recipe.model, patient.name in held_out, predict))
    return views


def validation_names(patients: list[CroppedPatient], recipe: LesionRecipe) -> set[str]:
    names = [patient.name for patient in patients if not patient.is_test]
    return held_out_patients(names, recipe.validate_every_nth_patient, recipe.validation_patients)
