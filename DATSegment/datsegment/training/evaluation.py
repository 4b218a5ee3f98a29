"""A model's accuracy on labelled cases, through the same path that users run."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.labels import Label
from datsegment.inference.segmenter import Segmenter
from datsegment.measurements.accuracy import METRICS, compare_masks
from datsegment.measurements.cardiac import LV_CAVITY, coded, ejection_fraction_percent
from datsegment.progress import ProgressBar
from datsegment.training.case import Case

MEAN = "Mean"
Row = dict[str, Any]


@dataclass
class Evaluation:
    rows: list[Row] = field(default_factory=list)  # One for each case and structure.
    summary: dict[str, dict[str, Row]] = field(default_factory=dict)  # By structure, then metric.
    measurements: dict[str, Row] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def evaluate(segmenter: Segmenter, cases: list[Case]) -> Evaluation:
    evaluation, labels = Evaluation(), segmenter.card.labels
    cavity_ml: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with ProgressBar("Evaluating") as bar:
        for done, case in enumerate(cases):
            bar.show(done / len(cases))
            image, true = case.read(segmenter.card)
            try:
                result = segmenter.segment(image)
                found, warnings = result.labels, result.findings.warnings
            except InputError as error:
                found = true.with_voxels(np.zeros_like(true.voxels))
                warnings = (f"Refused, and counted as empty: {error}",)
            evaluation.warnings += [f"{case.name}: {warning}" for warning in warnings]
            if segmenter.card.counts_findings:
                found = found.with_voxels(found.voxels.clip(max=1))
            for frame, masks in enumerate(zip(found.voxels, true.voxels, strict=True)):
                name = f"{case.name} frame {frame + 1}" if true.is_cine else case.name
                for label in labels:
                    found_mask, true_mask = (mask == label.value for mask in masks)
                    metrics = compare_masks(found_mask, true_mask, true.grid.spacing)
                    evaluation.rows.append({"case": name, "structure": label.name, **metrics})
            if cavity := coded(labels, LV_CAVITY):
                by_frame = (
                    (s.voxels == cavity.value).sum((1, 2, 3)) * s.grid.voxel_ml
                    for s in (true, found)
                )
                cavity_ml[case.patient] += zip(*by_frame, strict=True)
    evaluation.summary = _summary(evaluation.rows, labels)
    if errors := [_ef_error(pairs) for pairs in cavity_ml.values() if len(pairs) > 1]:
        evaluation.measurements["lv_ef_error_percent"] = _spread(errors)
    return evaluation


def _summary(rows: list[Row], labels: tuple[Label, ...]) -> dict[str, dict[str, Row]]:
    """`MEAN` averages the structures within each case first, so that its SD is between cases."""
    groups: dict[str, list[Row]] = {label.name: [] for label in labels}
    by_case = defaultdict(list)
    for row in rows:
        groups[row["structure"]].append(row)
        by_case[row["case"]].append(row)
    groups[MEAN] = [
        {metric: _spread(row[metric] for row in case)["mean"] for metric in METRICS}
        for case in by_case.values()
    ]
    return {
        name: {metric: _spread(row[metric] for row in group) for metric in METRICS}
        for name, group in groups.items()
    }


def _ef_error(true_and_found: list[tuple[float, float]]) -> float | None:
    diastole, systole = max(true_and_found), min(true_and_found)
    if not diastole[0]:
        return None
    true = ejection_fraction_percent(diastole[0], systole[0])
    return abs(true - (ejection_fraction_percent(diastole[1], systole[1]) if diastole[1] else 0))


def _spread(values: Iterable[float | None]) -> Row:
    defined = [float(value) for value in values if value is not None]
    return {
        "mean": statistics.fmean(defined) if defined else None,
        "sd": statistics.stdev(defined) if len(defined) > 1 else None,
        "count": len(defined),
    }
