"""Cardiac function, from the volumes of the structures that carry these SNOMED codes."""

import math
import re
from collections.abc import Iterable

from datsegment.imaging.labels import Label
from datsegment.imaging.scan import Array

LV_CAVITY, RV_CAVITY, LV_MYOCARDIUM = "87878005", "53085002", "49848007"
MYOCARDIUM_G_PER_ML = 1.05


def coded(labels: Iterable[Label], code: str) -> Label | None:
    return next((label for label in labels if label.snomed.code == code), None)


def end_diastole(volumes: dict[Label, Array]) -> int:
    cavity = coded(volumes, LV_CAVITY)
    return int(volumes[cavity].argmax()) if cavity else 0


def ejection_fraction_percent(diastolic_ml: float, systolic_ml: float) -> float:
    return 100 * (1 - systolic_ml / diastolic_ml)


def cardiac_measurements(volumes: dict[Label, Array]) -> dict[str, float]:
    """Nothing is measured of a structure that a frame lacks: zero would pass for a finding."""
    found = {label: by_frame for label, by_frame in volumes.items() if by_frame.all()}
    measurements: dict[str, float] = {}
    for side, code in (("lv", LV_CAVITY), ("rv", RV_CAVITY)):
        if (cavity := coded(found, code)) and len(found[cavity]) > 1:
            largest, smallest = float(found[cavity].max()), float(found[cavity].min())
            measurements |= {
                f"{side}_edv_ml": largest,
                f"{side}_esv_ml": smallest,
                f"{side}_sv_ml": largest - smallest,
                f"{side}_ef_percent": ejection_fraction_percent(largest, smallest),
            }
            if code == LV_CAVITY:
                measurements["end_diastole_frame"] = float(found[cavity].argmax() + 1)
                measurements["end_systole_frame"] = float(found[cavity].argmin() + 1)
    if wall := coded(found, LV_MYOCARDIUM):
        measurements["lv_mass_g"] = float(found[wall][end_diastole(volumes)]) * MYOCARDIUM_G_PER_ML
    return measurements


def indexed_to_body(measurements: dict[str, float], height_m: float, kg: float) -> dict[str, float]:
    """By Mosteller's body surface area. Nothing for a body that cannot be, such as 0 or 175 m."""
    sizes = {n: v for n, v in measurements.items() if re.fullmatch(r"[lr]v_\w+_(ml|g)", n)}
    if not (sizes and 0.3 <= height_m <= 2.6 and 1 <= kg <= 400):
        return {}
    area_m2 = math.sqrt(100 * height_m * kg / 3600)
    return {"body_surface_m2": area_m2} | {f"{n}_per_m2": v / area_m2 for n, v in sizes.items()}
