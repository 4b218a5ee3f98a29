"""A breast model's accuracy on BreastDCEDL's crops, beside a tuned threshold.

python benchmarks/breast.py CROPS [--model breast] [--split test|validation] [--post-only]
"""

import argparse
import statistics
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from datsegment.imaging.masks import bounding_box
from datsegment.imaging.scan import Array
from datsegment.inference.card import LesionCard
from datsegment.inference.lesions import pipeline
from datsegment.inference.model import find_model
from datsegment.inference.request import Request
from datsegment.inference.runtime import Predict, Runtime
from datsegment.measurements.accuracy import compare_masks
from datsegment.training.lesions.boxed import validation_names
from datsegment.training.lesions.classes import TUMOUR
from datsegment.training.lesions.crops import CroppedPatient, find_patients
from datsegment.training.lesions.views import crop_view
from datsegment.training.recipe import LesionRecipe, find_recipe

SPARE_PIXELS = 64  # The crop lies anywhere in a blank slice that is this much wider.
THRESHOLDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55)  # Of the network's difference channel.
Figures = dict[str, list[float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crops", type=Path)
    parser.add_argument("--model", default="breast")
    parser.add_argument("--split", choices=("test", "validation"), default="test")
    parser.add_argument("--post-only", action="store_true")
    parser.add_argument("--threshold", action="store_true", help="measure the threshold instead")
    arguments = parser.parse_args()
    model, recipe = find_model(arguments.model), find_recipe("breast")
    card = model.card
    assert isinstance(card, LesionCard) and isinstance(recipe, LesionRecipe)
    patients = find_patients(arguments.crops)
    held_out = validation_names(patients, recipe)
    validation = [patient for patient in patients if patient.name in held_out]
    chosen = [p for p in patients if p.is_test] if arguments.split == "test" else validation
    predict: Predict = Runtime(model, "cpu")
    if arguments.threshold:
        level = max(THRESHOLDS, key=lambda t: _mean_dice(validation, card, by_threshold(t)))
        print(f"The best threshold on the validation split is {level}.")
        predict = by_threshold(level)
    for name, values in sorted(measure(chosen, card, predict, arguments.post_only).items()):
        spread = statistics.stdev(values) if len(values) > 1 else 0
        mean, median = statistics.fmean(values), statistics.median(values)
        print(f"{name:<44}{mean:6.1f} (SD {spread:4.1f}, median {median:5.1f}, n {len(values)})")


def by_threshold(level: float) -> Predict:
    """In the network's place, so that everything else is the same."""

    def predict(inputs: Array) -> Array:
        scores = 1 / (1 + np.exp(30 * (level - inputs[:, 2])))
        return np.stack([1 - scores, scores], axis=1)

    return predict


def measure(
    patients: Iterable[CroppedPatient], card: LesionCard, predict: Predict, post_only: bool = False
) -> Figures:
    figures: Figures = defaultdict(list)
    for patient in patients:
        lesions = segmented_off_centre(patient, card, predict, post_only)
        for name, value in _figures(patient, lesions, card).items():
            figures[name].append(value)
    return figures


def segmented_off_centre(
    patient: CroppedPatient, card: LesionCard, predict: Predict, post_only: bool
) -> Array:
    scan = patient.read()
    random = np.random.default_rng(zlib.crc32(patient.name.encode()))
    top, left = random.integers(0, SPARE_PIXELS + 1, 2)
    margins = ((0, 0), (0, 0), (top, SPARE_PIXELS - top), (left, SPARE_PIXELS - left))
    placed = scan.with_voxels(np.pad(scan.voxels[int(post_only) : 2], margins))
    labels = pipeline.segment(placed, card, predict, Request()).labels.voxels[0]
    return np.asarray(labels[:, top:, left:][:, : scan.voxels.shape[2], : scan.voxels.shape[3]])


def _figures(patient: CroppedPatient, lesions: Array, card: LesionCard) -> dict[str, float]:
    first, in_box = lesions == 1, patient.in_boxes(lesions.shape[1:])
    view = crop_view(patient, card, True, None)
    figures = {
        "all: first lesion mostly in the box %": 100.0 * (2 * first[in_box].sum() > first.sum()),
        "all: further lesions per 100 patients": 100.0 * max(0, int(lesions.max()) - 1),
    }
    if patient.areas_mm2 is None:
        overlap = _box_iou(first.any(axis=0), in_box.max(axis=0))
        return figures | {"Duke: box IoU of 0.5 or more %": 100.0 * (overlap >= 0.5)}
    largest = patient.areas_mm2.argmax()
    area_mm2 = first[largest].sum() * view.pixel_mm[0] ** 2
    overlap = _box_iou(first[largest], in_box[largest])
    figures["I-SPY: box IoU of 0.5 or more %"] = 100.0 * (overlap >= 0.5)
    figures["I-SPY: area error %"] = 100 * abs(area_mm2 / patient.areas_mm2[largest] - 1)
    truths = {"I-SPY, derived masks": view.classes == TUMOUR}
    masks = [f.parents[2] / "masks" / patient.name / f"{f.stem}.png" for f in patient.files]
    if masks[0].exists():
        truths["true masks"] = np.array([np.asarray(Image.open(mask)) > 0 for mask in masks])
    for kind, true in truths.items():
        for metric, value in compare_masks(lesions > 0, true, (1, 1, 1)).items():
            if metric != "hd95_mm":
                figures[f"{kind}: {metric}"] = value or 0.0
    return figures


def _mean_dice(patients: list[CroppedPatient], card: LesionCard, predict: Predict) -> float:
    with_areas = [patient for patient in patients if patient.areas_mm2 is not None]
    figures = measure(with_areas, card, predict)
    return statistics.fmean(figures["I-SPY, derived masks: dice_percent"])


def _box_iou(found: Array, true: Array) -> float:
    filled = np.zeros_like(found)
    if box := bounding_box(found):
        filled[box] = True
    return float((filled & true).sum() / max(1, (filled | true).sum()))


if __name__ == "__main__":
    main()
